/* The engine's starts, turns and ends, and what the machine under it does. */
#include "runtime/base/bounds.h"
#include "tests/sim/state.h"

#include <inttypes.h>

#define HOUR_MS (UINT64_C(3600) * 1000)
#define IDLE_MS 500
#define MOST_IDLE_TURNS 150
#define IMMORTAL UINT64_MAX

static bool refuses_commit(void *argument, size_t size) {
    simulation *self = argument;
    if (self->commits_to_live == 0)
        return true;
    bool fails = sim_mishap(self, self->failing_commit_percent) ||
                 (!self->is_calm && size > self->largest_commit);
    if (fails)
        sim_note(&self->journal, SIM_FAILED_COMMIT, "of %zu bytes", size);
    return fails;
}

/* A turn has many reads, so each fails more seldom than a commit. */
static bool loses_read(void *argument) {
    simulation *self = argument;
    bool fails = sim_mishap(self, self->failing_commit_percent) && sim_below(self, 10) == 0;
    if (fails)
        sim_note(&self->journal, SIM_FAILED_COMMIT, "at a read");
    return fails;
}

static void check_commit(void *argument) {
    simulation *self = argument;
    self->commits_to_live -= self->commits_to_live != IMMORTAL;
    self->journal.report->commit_count++;
    sim_trace(&self->journal, "commit");
    self->scenario->see_commit(self);
}

static void trace_log_line(void *argument, const hop_log_line *line) {
    simulation *self = argument;
    sim_trace(&self->journal, "log %s %s: %s", line->event,
              line->message_id == NULL ? "-" : line->message_id, line->text);
}

static void mend_disk(simulation *self) {
    self->failing_commit_percent = 0;
    self->largest_commit = SIZE_MAX;
    self->commits_to_live = IMMORTAL;
}

static bool try_to_open(simulation *self, const hop_assembly *assembly, hop_error *error) {
    hop_engine_options options = {.store = self->store,
                                  .assembly = assembly,
                                  .clock = fake_clock_interface(&self->clock),
                                  .logger = {.write = trace_log_line, .self = self},
                                  .seed = hop_random_next(&self->random)};
    self->engine = hop_engine_open(options, error);
    return self->engine != NULL;
}

void sim_boot(simulation *self) {
    if (self->store == NULL) {
        self->watch = (store_watch){.refuses = refuses_commit,
                                    .loses_read = loses_read,
                                    .has_committed = check_commit,
                                    .self = self};
        self->store = watched_store_open(&self->watch);
        mend_disk(self);
    }
    if (self->assembly == NULL || sim_mishap(self, 25))
        self->assembly = sim_pick_assembly(self);

    /* A start may be cut short as well, with another descriptor at the next one. */
    self->commits_to_live = sim_mishap(self, 10) ? sim_below(self, 3) : IMMORTAL;
    hop_error error;
    if (!try_to_open(self, self->assembly, &error)) {
        sim_trace(&self->journal, "the start fails: %s", error.text);
        mend_disk(self);
        if (sim_mishap(self, 25))
            self->assembly = sim_pick_assembly(self);
        sim_require(&self->journal, try_to_open(self, self->assembly, &error), "no start: %s",
                    error.text);
    }
    self->commits_to_live = IMMORTAL;
    self->turn_due_ms = 0;
    if (self->engine != NULL)
        hop_engine_attach(self->engine, self->scenario->start_workers(self));
}

bool sim_open_stopped(simulation *self) {
    sim_note(&self->journal, SIM_STOPPED_MODULE, "begins");
    self->commits_to_live = IMMORTAL;
    hop_error ignored;
    return try_to_open(self, NULL, &ignored);
}

void sim_turn(simulation *self) {
    if (self->turn_due_ms > self->clock.steady_ms)
        return;
    uint64_t wait_ms = hop_engine_turn(self->engine);
    self->turn_due_ms = wait_ms == HOP_NEVER ? HOP_NEVER : self->clock.steady_ms + wait_ms;
    if (self->scenario->see_turn != NULL)
        self->scenario->see_turn(self);
}

/* With no input the engine soon runs out of work, so it can neither spin nor poll unseen. */
void sim_idle(simulation *self) {
    uint64_t end_ms = self->clock.steady_ms + IDLE_MS;
    for (size_t count = 0; self->turn_due_ms < end_ms; count++) {
        if (!sim_require(&self->journal, count < MOST_IDLE_TURNS, "the engine spins"))
            return;
        fake_clock_advance(&self->clock,
                           self->turn_due_ms - hop_min(self->turn_due_ms, self->clock.steady_ms));
        sim_turn(self);
    }
}

static void restart(simulation *self, bool was_crash) {
    if (self->scenario->see_stop != NULL)
        self->scenario->see_stop(self);
    hop_engine_close(self->engine);
    self->scenario->see_restart(self, was_crash);
    sim_network_restart(self);
    fake_clock_advance(&self->clock, sim_below(self, 3000));
    sim_boot(self);
}

void sim_crash(simulation *self) {
    self->commits_to_live = sim_mishap(self, 50) ? sim_below(self, 3) : 0;
    sim_note(&self->journal, SIM_CRASH, "after at most %" PRIu64 " more commits",
             self->commits_to_live);
    hop_engine_turn(self->engine);
    restart(self, true);
}

void sim_stop_in_order(simulation *self) {
    sim_note(&self->journal, SIM_ORDERLY_STOP, "begins");
    hop_engine_drain(self->engine);
    self->scenario->stop_workers(self);
    hop_error error;
    restart(self, !hop_engine_stop(self->engine, &error));
}

void sim_change_disk(simulation *self) {
    static const unsigned percents[] = {0, 0, 0, 0, 10, 50, 100};
    static const size_t sizes[] = {SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, 6000, 1500};
    self->failing_commit_percent = percents[sim_below(self, HOP_COUNT(percents))];
    self->largest_commit = sizes[sim_below(self, HOP_COUNT(sizes))];
    sim_trace(&self->journal, "%u%% of commits fail, and all above %zd bytes",
              self->failing_commit_percent, (ssize_t)self->largest_commit);
}

void sim_pass_time(simulation *self) {
    uint64_t longest_ms = sim_mishap(self, 20) ? 10000 : 100;
    fake_clock_advance(&self->clock,
                       sim_mishap(self, 1) ? 26 * HOUR_MS : sim_below(self, longest_ms));
}

void sim_step_clock(simulation *self) {
    int64_t step_ms = (int64_t)sim_below(self, 2000 * HOUR_MS) - (int64_t)(1000 * HOUR_MS);
    sim_note(&self->journal, SIM_CLOCK_STEP, "of %" PRId64 " ms", step_ms);
    self->clock.wall_ms += step_ms;
    model_step_clock(self->model);
}
