/* The scenario of instances: order by key, state, timers and the life cycle. Its wall clock never
 * steps, so that the roster knows to the millisecond when a timer falls due. */
#include <inttypes.h>

#include "runtime/base/bounds.h"
#include "runtime/engine/splitting.h"
#include "tests/sim/instances/state.h"

#define MOST_CALM_STEPS 3000
#define CALM_STEP_MS 60
#define ROUNDS_AT_THE_END 8
#define MONTH_MS (UINT64_C(31) * 24 * 3600 * 1000)

#define COMPONENT(name, former, rest) "  " name ": {renamed_from: [" former "], " rest "}\n"
#define FLOW(name, former, on_failure, on_unknown)                                                 \
    COMPONENT(name, former,                                                                        \
              "implementation: flow, references: {self: " name "}, on_failure: " on_failure        \
              ", key: {Begin: label, Go: label}, "                                                 \
              "instance: {starts: [Begin], on_unknown: " on_unknown "}")
#define KEYED(name, former, on_failure)                                                            \
    COMPONENT(name, former, "implementation: leaf, key: label, on_failure: " on_failure)
#define ORDERED(name, former, on_failure)                                                          \
    COMPONENT(name, former, "implementation: leaf, ordered: true, on_failure: " on_failure)
#define MODULE(flow, keyed, ordered, components)                                                   \
    "retry: {max_failed_deliveries: 3, delay: 50ms, max_delay: 100ms}\n"                           \
    "exports: {flows: {target: " flow "}, keys: {target: " keyed "}, queue: {target: " ordered     \
    "}}\ncomponents:\n" components

/* Between them each component is renamed, and back. */
static const char *const descriptors[] = {
    MODULE("f", "k", "o",
           FLOW("f", "g", "hold", "fail") KEYED("k", "l", "hold") ORDERED("o", "p", "hold")),
    MODULE("g", "l", "o",
           FLOW("g", "f", "hold", "discard") KEYED("l", "k", "skip") ORDERED("o", "p", "hold")),
    MODULE("f", "l", "p",
           FLOW("f", "g", "skip", "Stray") KEYED("l", "k", "hold") ORDERED("p", "o", "skip")),
    MODULE("g", "k", "p",
           FLOW("g", "f", "hold", "Wake") KEYED("k", "l", "hold") ORDERED("p", "o", "hold")),
    MODULE("g", "k", "o",
           FLOW("g", "f", "skip", "fail") KEYED("k", "l", "skip") ORDERED("o", "p", "skip")),
};

static const sim_policy policies[HOP_COUNT(descriptors)] = {
    {{"f", "k", "o"}, {false, false, false}, SIM_UNKNOWN_FAILS, SIM_ANY_OPERATION},
    {{"g", "l", "o"}, {false, true, false}, SIM_UNKNOWN_IS_DISCARDED, SIM_ANY_OPERATION},
    {{"f", "l", "p"}, {true, false, true}, SIM_UNKNOWN_CALLS, SIM_STRAY},
    {{"g", "k", "p"}, {false, false, false}, SIM_UNKNOWN_CALLS, SIM_WAKE},
    {{"g", "k", "o"}, {true, true, true}, SIM_UNKNOWN_FAILS, SIM_ANY_OPERATION},
};

static void pass_time(simulation *self) {
    fake_clock_advance(&self->clock, sim_below(self, sim_mishap(self, 10) ? 500 : 30));
}

static bool is_hindered(const simulation *self) {
    return self->failing_commit_percent > 0 || self->largest_commit != SIZE_MAX ||
           hop_trouble_obstacle(self->engine) != NULL ||
           self->engine->suspect.state != HOP_SUSPECT_NONE ||
           sim_running_job_count(self) >= self->instances->capacity;
}

/* Left alone for longer than any retry, the engine has each key out that nothing stops. */
static void check_progress(simulation *self) {
    const sim_roster *roster = &self->instances->roster;
    if (is_hindered(self))
        return;
    sim_idle(self);
    for (size_t index = 0; index < HOP_COUNT(roster->lines) && !is_hindered(self); index++) {
        const sim_line *line = &roster->lines[index];
        const hop_queue *queue = self->engine->listeners[line->component].queue;
        if (line->waiting_count > 0 && !line->is_out && !roster_is_stopped(line) &&
            !roster->is_paused[line->component] && hop_queue_record_of(queue)->held_tick == 0)
            sim_require(&self->journal, false, "m%" PRIu32 " waits for nothing",
                        roster_first(line)->tag);
    }
}

static const sim_step steps[] = {
    {sim_turn, 300, false},         {sim_end_job, 220, false},  {sim_send_items, 50, false},
    {pass_time, 100, false},        {sim_steer_any, 50, true},  {sim_tend_event, 30, true},
    {sim_delete_item, 5, true},     {sim_pause_lines, 9, true}, {sim_change_breakpoints, 8, true},
    {sim_repeat_outcome, 10, true}, {sim_change_disk, 6, true}, {sim_crash, 8, true},
    {sim_stop_in_order, 5, true},   {check_progress, 8, false}, {sim_check_status, 15, false},
};

static void begin(simulation *self) {
    self->instances = HOP_NEW(&self->arena, sim_instances);
    self->instances->is_starting = true;
    roster_begin(&self->instances->roster, &self->journal, &self->arena);
}

static void see_commit(simulation *self) {
    sim_instances *world = self->instances;
    sim_review(self);
    stock_take(&world->stock, self->watch.memory, &world->roster);
    world->is_reviewed = false;
    if (self->is_calm) /* Which begins by resuming all. */
        memset(world->roster.is_paused, 0, sizeof world->roster.is_paused);
}

static void see_start(simulation *self) {
    self->instances->is_starting = false;
    sim_review(self);
}

/* As the command does when no engine runs. */
static void steer_stopped_module(simulation *self) {
    static void (*const acts[])(simulation *) = {sim_steer_any,   sim_steer_any,
                                                 sim_tend_event,  sim_change_breakpoints,
                                                 sim_delete_item, sim_check_status};
    if (!sim_open_stopped(self))
        return;
    see_start(self);
    do {
        acts[sim_below(self, HOP_COUNT(acts))](self);
        hop_engine_turn(self->engine);
        sim_review(self);
    } while (sim_mishap(self, 70));
    hop_engine_close(self->engine);
    self->instances->is_starting = true;
}

static void see_restart(simulation *self, bool was_crash) {
    sim_instances *world = self->instances;
    world->is_starting = true;
    memset((void *)world->jobs, 0, sizeof world->jobs);
    roster_restart(&world->roster, was_crash);
    if (!self->journal.is_violated && sim_mishap(self, 40))
        steer_stopped_module(self);
}

static hop_consumer start_workers(simulation *self) {
    self->instances->roster.policy = &policies[self->descriptor_index];
    see_start(self);
    return sim_jobs_start(self);
}

/* ---- The calm */

static const sim_item *find_unfinished(const sim_roster *roster) {
    for (size_t tag = 1; tag < roster->item_count; tag++)
        if (roster->items[tag]->fate >= SIM_ARRIVING && roster->items[tag]->fate <= SIM_EVENT)
            return roster->items[tag];
    return NULL;
}

static void take_calm_step(simulation *self) {
    static const sim_steer cures[SIM_PHASE_COUNT] = {[SIM_IN_BREAKPOINT] = SIM_CONTINUE,
                                                     [SIM_SUSPENDED] = SIM_RESUME,
                                                     [SIM_NOT_RESUMABLE] = SIM_TERMINATE};
    for (size_t key = 0; key < ROSTER_KEY_COUNT; key++) {
        sim_instance *instance = self->instances->roster.lines[key].instance;
        if (instance != NULL && instance->phase != SIM_READY)
            sim_steer_instance(self, instance, cures[instance->phase]);
    }
    sim_tend_event(self);
    while (sim_running_job_count(self) > 0)
        sim_end_job(self);
    sim_turn(self);
    fake_clock_advance(&self->clock, CALM_STEP_MS);
}

static void end_all_instances(simulation *self) {
    sim_instances *world = self->instances;
    for (size_t index = 0; index < world->roster.instance_count; index++)
        if (world->roster.instances[index]->phase <= SIM_ZOMBIE)
            sim_steer_instance(self, world->roster.instances[index], SIM_TERMINATE);
    sim_check_status(self);
    sim_turn(self);

    world->has_closed_its_books = true;
    for (size_t round = 0; round < ROUNDS_AT_THE_END; round++) {
        fake_clock_advance(&self->clock, MONTH_MS);
        sim_idle(self);
    }
    sim_require(&self->journal, world->stock.record_count == 0,
                "%zu records outlive their messages and instances", world->stock.record_count);
}

static void drain(simulation *self) {
    const sim_roster *roster = &self->instances->roster;
    sim_clear_breakpoints(self);
    sim_turn(self);
    const sim_item *item = NULL;
    for (size_t count = 0; (item = find_unfinished(roster)) != NULL; count++) {
        if (!sim_require(&self->journal, count < MOST_CALM_STEPS, "m%" PRIu32 " never drains",
                         item->tag) ||
            self->journal.is_violated)
            return;
        take_calm_step(self);
    }
    end_all_instances(self);
}

static void end(simulation *self) {
    hop_arena_free(&self->instances->stock.arena);
}

const sim_scenario sim_instances_scenario = {
    .descriptors = descriptors,
    .descriptor_count = HOP_COUNT(descriptors),
    .steps = steps,
    .step_count = HOP_COUNT(steps),
    .begin = begin,
    .see_commit = see_commit,
    .see_turn = sim_review,
    .see_stop = sim_review,
    .see_restart = see_restart,
    .start_workers = start_workers,
    .stop_workers = sim_jobs_stop,
    .drain = drain,
    .end = end,
};
