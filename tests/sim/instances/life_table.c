/* The states of an instance, and the table of what operators may do in each. */
#include "runtime/base/text.h"
#include "tests/sim/instances/roster.h"

static const sim_phase table[SIM_PHASE_COUNT][SIM_STEER_COUNT] = {
    [SIM_READY] = {[SIM_SUSPEND] = SIM_SUSPENDED, [SIM_TERMINATE] = SIM_TERMINATED},
    [SIM_SCHEDULED] = {[SIM_SUSPEND] = SIM_SUSPENDED, [SIM_TERMINATE] = SIM_TERMINATED},
    [SIM_DEHYDRATED] = {[SIM_SUSPEND] = SIM_SUSPENDED, [SIM_TERMINATE] = SIM_TERMINATED},
    [SIM_ACTIVE] = {[SIM_SUSPEND] = SIM_SUSPENDING, [SIM_TERMINATE] = SIM_TERMINATING},
    [SIM_IN_BREAKPOINT] = {[SIM_SUSPEND] = SIM_SUSPENDED,
                           [SIM_CONTINUE] = SIM_READY,
                           [SIM_ATTACH] = SIM_IN_BREAKPOINT,
                           [SIM_TERMINATE] = SIM_TERMINATED},
    [SIM_SUSPENDED] = {[SIM_RESUME] = SIM_READY,
                       [SIM_RESUME_IN_BREAKPOINT] = SIM_IN_BREAKPOINT,
                       [SIM_TERMINATE] = SIM_TERMINATED},
    [SIM_NOT_RESUMABLE] = {[SIM_TERMINATE] = SIM_TERMINATED},
    [SIM_ZOMBIE] = {[SIM_TERMINATE] = SIM_TERMINATED},
};

static sim_phase phase_of(const sim_instance *instance) {
    if (instance->phase != SIM_READY)
        return instance->phase;
    if (instance->pending != SIM_NO_PHASE)
        return instance->pending == SIM_SUSPENDED ? SIM_SUSPENDING : SIM_TERMINATING;
    if (instance->line->is_out)
        return SIM_ACTIVE;
    return instance->line->waiting_count == 0 ? SIM_DEHYDRATED : SIM_READY;
}

/* The waits for a retry are drawn at random, so a message that has been out may be either. */
sim_phase roster_check_phase(sim_roster *self, const sim_instance *instance, const char *state,
                             const char *pending) {
    const char *told =
        *pending == '\0' ? state : hop_arena_printf(self->arena, "%s, to %s", state, pending);
    sim_phase phase = phase_of(instance);
    if (phase == SIM_READY && roster_first(instance->line)->has_been_out &&
        hop_text_equals(told, sim_phase_name(SIM_SCHEDULED)))
        return SIM_SCHEDULED;
    return sim_require(self->journal, hop_text_equals(told, sim_phase_name(phase)),
                       "%s is said to be %s, but is %s", instance->line->key, told,
                       sim_phase_name(phase))
               ? phase
               : SIM_NO_PHASE;
}

bool roster_steer(sim_roster *self, sim_instance *instance, sim_phase phase, sim_steer steer) {
    sim_line *line = instance->line;
    sim_phase next = table[phase][steer];
    self->journal->report->cells[phase][steer]++;
    sim_trace(self->journal, "%s of %s, which is %s", sim_steer_name(steer), line->key,
              sim_phase_name(phase));
    if (next == SIM_NO_PHASE)
        return false;

    if (next == SIM_SUSPENDING || next == SIM_TERMINATING) {
        instance->pending = next == SIM_SUSPENDING ? SIM_SUSPENDED : SIM_TERMINATED;
    } else if (next == SIM_TERMINATED) {
        roster_terminate(self, instance);
    } else {
        if (line->holder != NULL)
            roster_resubmit(line->holder);
        if (steer == SIM_CONTINUE)
            instance->passed = roster_first(line);
        line->is_resumed = steer == SIM_RESUME;
        instance->phase = next;
    }
    return true;
}
