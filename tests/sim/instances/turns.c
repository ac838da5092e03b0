/* What the engine may do, in its own time, to the first message of a line. */
#include <inttypes.h>

#include "tests/sim/instances/roster.h"

bool roster_is_unknown(const sim_line *line) {
    const sim_item *first = roster_first(line);
    if (first->owner != NULL)
        return first->owner != line->instance;
    return line->component == SIM_FLOW && line->instance == NULL && !first->is_fallback;
}

sim_instance *roster_instance_for_first(const sim_line *line) {
    const sim_item *first = roster_first(line);
    return first != NULL && first->is_fallback && first->operation != SIM_BEGIN ? NULL
                                                                                : line->instance;
}

static bool meets_breakpoint(const sim_roster *self, const sim_line *line) {
    const sim_item *first = roster_first(line);
    if (roster_instance_for_first(line) == NULL || line->instance->passed == first)
        return false;
    const bool *of_any = self->breakpoints[SIM_ANY_OPERATION];
    const bool *of_its_own = self->breakpoints[first->operation];
    return of_any[0] || of_any[line->key_number] || of_its_own[0] || of_its_own[line->key_number];
}

void roster_check_turn(sim_roster *self, const sim_item *item) {
    const sim_line *line = item->line;
    sim_journal *journal = self->journal;
    sim_require(journal, item->fate == SIM_LINED, "m%" PRIu32 " is taken, though it does not wait",
                item->tag);
    sim_require(journal, !line->is_out, "m%" PRIu32 " is taken while its key is out", item->tag);
    sim_require(journal, item == roster_first(line), "m%" PRIu32 " is taken out of turn",
                item->tag);
    sim_require(journal, !roster_is_stopped(line), "m%" PRIu32 " is taken from a stopped line",
                item->tag);
    sim_require(journal, !self->is_paused[line->component] || line->is_resumed,
                "m%" PRIu32 " is taken during a pause", item->tag);
}

void roster_take(sim_roster *self, sim_item *item) {
    sim_line *line = item->line;
    roster_check_turn(self, item);
    if (self->journal->is_violated)
        return;
    sim_require(self->journal, !roster_is_unknown(line), "m%" PRIu32 " runs without its instance",
                item->tag);
    sim_require(self->journal, !meets_breakpoint(self, line), "m%" PRIu32 " runs past a breakpoint",
                item->tag);
    item->has_been_out = true;
    line->is_out = true;
    line->is_resumed = false;
}

void roster_follow_on_unknown(sim_roster *self, sim_line *line) {
    static const sim_happening happenings[] = {[SIM_UNKNOWN_FAILS] = SIM_UNKNOWN_EVENT,
                                               [SIM_UNKNOWN_IS_DISCARDED] = SIM_UNKNOWN_DISCARD,
                                               [SIM_UNKNOWN_CALLS] = SIM_UNKNOWN_CALL};
    sim_item *first = roster_first(line);
    sim_on_unknown choice = self->policy->on_unknown;
    sim_note(self->journal, happenings[choice], "m%" PRIu32, first->tag);
    roster_check_turn(self, first);
    sim_require(self->journal,
                first->owner != NULL ||
                    first->joined_ms + ROSTER_UNKNOWN_WAIT_MS <= self->journal->clock->steady_ms,
                "m%" PRIu32 " has not waited for its instance", first->tag);

    if (choice == SIM_UNKNOWN_CALLS) {
        first->owner = NULL;
        first->is_fallback = true;
        first->operation = self->policy->fallback;
        return;
    }
    first->attempts += choice == SIM_UNKNOWN_FAILS;
    roster_pass_over(self, line, choice == SIM_UNKNOWN_FAILS ? SIM_EVENT : SIM_DISCARDED);
}

void roster_stop_at_breakpoint(sim_roster *self, sim_line *line) {
    if (!sim_require(self->journal, line->waiting_count > 0 && meets_breakpoint(self, line),
                     "%s stops where there is no breakpoint", line->key))
        return;
    sim_note(self->journal, SIM_BREAKPOINT, "before m%" PRIu32, roster_first(line)->tag);
    roster_check_turn(self, roster_first(line));
    line->instance->phase = SIM_IN_BREAKPOINT;
}
