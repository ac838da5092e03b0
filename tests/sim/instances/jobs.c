/* Handlers that change their state, set and cancel timers, send, complete, fail and abort. */
#include <inttypes.h>

#include "probe.pb-c.h"
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "tests/sim/instances/state.h"
#include "tests/support/plain_consumer.h"

#define LARGE_STATE 1100
#define LONGEST_TIMER_MS 600

static bool is_running(const sim_job *job) {
    return job != NULL && !job->is_reported;
}

size_t sim_running_job_count(const simulation *self) {
    size_t count = 0;
    for (size_t index = 0; index < HOP_COUNT(self->instances->jobs); index++)
        count += is_running(self->instances->jobs[index]);
    return count;
}

static hop_room room(void *argument, size_t destination) {
    (void)destination;
    const simulation *self = argument;
    size_t capacity = self->instances->capacity;
    return (hop_room){capacity - hop_min(capacity, sim_running_job_count(self)), SIZE_MAX};
}

static void check_delivery(simulation *self, const sim_item *item, const hop_delivery *delivery) {
    const sim_line *line = item->line;
    sim_require(&self->journal,
                delivery->destination == line->component && delivery->has_key &&
                    hop_bytes_compare(delivery->key, hop_bytes_of_text(line->key)) == 0 &&
                    hop_text_equals(delivery->operation, roster_operation_name(item->operation)),
                "m%" PRIu32 " goes to the wrong handler or key", item->tag);
    sim_require(&self->journal,
                roster_instance_for_first(line) == NULL
                    ? !delivery->has_instance
                    : delivery->has_instance &&
                          hop_bytes_compare(delivery->state, line->instance->state) == 0,
                "m%" PRIu32 " gets the wrong state", item->tag);
}

static void deliver(void *argument, const hop_delivery *delivery) {
    simulation *self = argument;
    sim_instances *world = self->instances;
    sim_review(self);
    sim_item *item =
        stock_identify(&world->roster, delivery->id_number, delivery->payload, &self->arena);
    sim_line *line = item->line;
    sim_note(&self->journal, item->is_timer ? SIM_TIMER : SIM_DELIVERY_IN_TURN, "m%" PRIu32,
             item->tag);
    if (!line->is_reserved || item != roster_first(line))
        roster_take(&world->roster, item);
    line->is_reserved = false;
    check_delivery(self, item, delivery);

    sim_job *job = HOP_NEW(&self->arena, sim_job);
    *job = (sim_job){.item = item, .token = delivery->token};
    world->jobs[line - world->roster.lines] = job;
}

/* ---- Outcomes */

static hop_outcome *new_outcome(simulation *self, uint64_t token) {
    hop_outcome *outcome = hop_arena_message(&self->arena, &twohop__worker__outcome__descriptor);
    outcome->token = token;
    outcome->step = hop_arena_message(&self->arena, &twohop__worker__step__descriptor);
    return outcome;
}

static void report(simulation *self, sim_job *job, const hop_outcome *outcome) {
    static const char *const verbs[] = {"succeeds", "throws",         "rejects",
                                        "aborts",   "is unavailable", "is stopped"};
    sim_instances *world = self->instances;
    sim_trace(&self->journal, "m%" PRIu32 " %s", job->item->tag, verbs[job->ending]);
    job->is_reported = true;
    HOP_PUSH(&self->arena, world->spent_tokens, world->spent_count, job->token);
    hop_engine_report(self->engine, outcome);
    self->turn_due_ms = 0;
}

static void give_back(simulation *self, sim_job *job, Twohop__Worker__Outcome__Result result) {
    hop_outcome *outcome = new_outcome(self, job->token);
    outcome->result = result;
    job->ending = SIM_STOPS;
    report(self, job, outcome);
}

static void recall(void *argument, size_t destination, uint64_t token) {
    simulation *self = argument;
    for (size_t index = 0; index < HOP_COUNT(self->instances->jobs); index++) {
        sim_job *job = self->instances->jobs[index];
        if (is_running(job) && job->item->line->component == destination &&
            (token == HOP_EVERY_TOKEN || token == job->token) && sim_mishap(self, 50))
            give_back(self, job, TWOHOP__WORKER__OUTCOME__RESULT__NOT_BEGUN);
    }
}

hop_consumer sim_jobs_start(simulation *self) {
    static const hop_consumer_operations operations = {.room = room,
                                                       .deliver = deliver,
                                                       .recall = recall,
                                                       .respond = ignore_response,
                                                       .obstacle = no_obstacle,
                                                       .worker_count = one_worker};
    self->instances->capacity = 1 + sim_below(self, 8);
    self->instances->spent_count = 0;
    return (hop_consumer){&operations, self};
}

/* The others have not begun, and are not reported. */
void sim_jobs_stop(simulation *self) {
    for (size_t index = 0; index < HOP_COUNT(self->instances->jobs); index++)
        if (is_running(self->instances->jobs[index]) && sim_mishap(self, 50))
            give_back(self, self->instances->jobs[index],
                      TWOHOP__WORKER__OUTCOME__RESULT__INTERRUPTED);
}

static void add_send(simulation *self, sim_job *job, hop_outcome *outcome, sim_item *item) {
    Twohop__Worker__Send *send = hop_arena_message(&self->arena, &twohop__worker__send__descriptor);
    send->target = item->line->component;
    send->operation = (char *)roster_operation_name(item->operation);
    send->payload = hop_field_of_bytes(sim_payload_of(self, item));
    send->delay_ms = item->delay_ms;
    send->name = (char *)item->name;
    HOP_PUSH(&self->arena, outcome->sends, outcome->n_sends, send);
    HOP_PUSH(&self->arena, job->effects.sends, job->effects.send_count, item);
}

static const char *pick_timer_name(simulation *self) {
    return sim_mishap(self, 50) ? "alarm" : "reminder";
}

static sim_item *new_timer(simulation *self, sim_line *line) {
    sim_item *timer =
        roster_add(&self->instances->roster, line, sim_mishap(self, 30) ? SIM_GO : SIM_WAKE);
    timer->is_timer = true;
    timer->name = sim_mishap(self, 70) ? pick_timer_name(self) : "";
    timer->delay_ms = 1 + sim_below(self, sim_mishap(self, 50) ? LONGEST_TIMER_MS : 30);
    return timer;
}

static hop_bytes new_state(simulation *self, const sim_item *item) {
    Probe__Memory memory = PROBE__MEMORY__INIT;
    int width = sim_mishap(self, 15) ? LARGE_STATE : 0;
    if (!sim_mishap(self, 10))
        memory.notes = hop_arena_printf(&self->arena, "%*" PRIu32, width, item->tag);
    return hop_arena_pack(&self->arena, &memory.base);
}

static void change_instance(simulation *self, sim_job *job, hop_outcome *outcome) {
    sim_effects *effects = &job->effects;
    Twohop__Worker__Step *step = outcome->step;
    effects->sets_state = !sim_mishap(self, 20);
    step->sets_state = effects->sets_state;
    effects->state = new_state(self, job->item);
    step->state = hop_field_of_bytes(effects->state);
    effects->completes = sim_mishap(self, 15);
    step->completes = effects->completes;
    if (sim_mishap(self, 25)) {
        effects->cancelled = pick_timer_name(self);
        HOP_PUSH(&self->arena, step->cancelled, step->n_cancelled, (char *)effects->cancelled);
    }
    while (sim_mishap(self, 35))
        add_send(self, job, outcome, new_timer(self, job->item->line));
}

static sim_ending choose_ending(simulation *self, const sim_job *job) {
    if (sim_mishap(self, job->item->failures > 0 ? 55 : 20))
        return SIM_THROWS;
    if (sim_mishap(self, 8))
        return SIM_REJECTS;
    if (roster_instance_for_first(job->item->line) != NULL && sim_mishap(self, 3))
        return SIM_ABORTS;
    if (sim_mishap(self, 2))
        return SIM_IS_UNAVAILABLE;
    return sim_mishap(self, 3) ? SIM_STOPS : SIM_SUCCEEDS;
}

static void fail(simulation *self, sim_ending ending, hop_outcome *outcome) {
    Twohop__Worker__Failure *failure =
        hop_arena_message(&self->arena, &twohop__worker__failure__descriptor);
    failure->reason = sim_mishap(self, 20) ? TWOHOP__REASON__CRASH : TWOHOP__REASON__EXCEPTION;
    if (ending == SIM_REJECTS)
        failure->reason = TWOHOP__REASON__REJECTED;
    failure->aborts = ending == SIM_ABORTS;
    failure->is_unavailable = ending == SIM_IS_UNAVAILABLE;
    outcome->failure = failure;
    outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__FAILED;
}

static sim_job *pick_job(simulation *self) {
    sim_job **jobs = self->instances->jobs;
    size_t count = HOP_COUNT(self->instances->jobs);
    size_t start = sim_below(self, count);
    for (size_t index = start; index < start + count; index++)
        if (is_running(jobs[index % count]))
            return jobs[index % count];
    return NULL;
}

/* A failure reports effects too, which must come to nothing. */
void sim_end_job(simulation *self) {
    sim_job *job = pick_job(self);
    if (job == NULL)
        return;
    hop_outcome *outcome = new_outcome(self, job->token);
    if (roster_instance_for_first(job->item->line) != NULL)
        change_instance(self, job, outcome);
    while (sim_mishap(self, 15))
        add_send(self, job, outcome, sim_new_item(self));

    job->ending = choose_ending(self, job);
    if (job->ending == SIM_STOPS)
        outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__INTERRUPTED;
    else if (job->ending != SIM_SUCCEEDS)
        fail(self, job->ending, outcome);
    report(self, job, outcome);
}

void sim_repeat_outcome(simulation *self) {
    const sim_instances *world = self->instances;
    if (world->spent_count == 0)
        return;
    size_t age = sim_below(self, hop_min(world->spent_count, 8));
    hop_outcome *outcome = new_outcome(self, world->spent_tokens[world->spent_count - 1 - age]);
    sim_note(&self->journal, SIM_STALE_OUTCOME, "for token %" PRIx64, outcome->token);
    outcome->step->sets_state = true;
    outcome->step->completes = true;
    hop_engine_report(self->engine, outcome);
    self->turn_due_ms = 0;
}
