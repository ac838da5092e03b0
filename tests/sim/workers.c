/* Workers that finish in any order, wait, fail, die, report garbage and report twice. */
#include "runtime/base/bounds.h"
#include "tests/sim/backups.h"
#include "tests/sim/hours.h"
#include "tests/sim/state.h"
#include "tests/support/plain_consumer.h"

#include <inttypes.h>

#define MOST_HELD 256
#define DEEPEST_ASKER 2

typedef struct {
    uint64_t token;
    sim_tag tag;
    size_t destination;
    uint8_t level;
    bool is_watched;
    bool has_begun;
    bool is_asking;
    sim_tag offered_request;
} job;

struct sim_workers {
    size_t capacity;
    job held[MOST_HELD];
    size_t held_count;
    uint64_t *spent_tokens; /* Of this life of the engine. */
    size_t spent_count;
    hop_outcome **decisions; /* Those of the failure handler that are yet to be reported. */
    size_t decision_count;
};

sim_workers *sim_workers_new(simulation *self) {
    return HOP_NEW(&self->arena, sim_workers);
}

/* Every destination is told of the same room, so the workers may get that much from each. */
static hop_room room(void *argument, size_t destination) {
    (void)destination;
    const sim_workers *workers = ((const simulation *)argument)->workers;
    return (hop_room){.count = workers->capacity - hop_min(workers->capacity, workers->held_count),
                      .bytes = 8 * HOP_KIB};
}

static void deliver(void *argument, const hop_delivery *delivery) {
    simulation *self = argument;
    if (sim_is_triage(self, self->assembly->destinations[delivery->destination].component)) {
        sim_workers *workers = self->workers;
        HOP_PUSH(&self->arena, workers->decisions, workers->decision_count,
                 sim_decide(self, delivery));
        return;
    }
    const char *destination = self->assembly->destinations[delivery->destination].name;
    sim_tag tag = sim_tag_of_delivery(delivery, sim_outlet_of(destination), &self->arena);
    hop_id id = {delivery->id_run, delivery->id_number};
    sim_trace(&self->journal, "m%" PRIu32 " (%s) is delivered from %s", tag, hop_id_format(id).text,
              destination);
    sim_require_open(self, delivery->destination);
    model_deliver(self->model, tag, id, delivery->redelivered);

    sim_workers *workers = self->workers;
    if (sim_require(&self->journal, workers->held_count < MOST_HELD,
                    "the workers are given more than they have room for"))
        workers->held[workers->held_count++] = (job){.token = delivery->token,
                                                     .tag = tag,
                                                     .destination = delivery->destination,
                                                     .level = delivery->level,
                                                     .is_watched = delivery->levels.size > 0};
}

static hop_outcome *new_outcome(simulation *self, uint64_t token) {
    hop_outcome *outcome = hop_arena_message(&self->arena, &twohop__worker__outcome__descriptor);
    outcome->token = token;
    return outcome;
}

static void report(simulation *self, const hop_outcome *outcome) {
    HOP_PUSH(&self->arena, self->workers->spent_tokens, self->workers->spent_count, outcome->token);
    hop_engine_report(self->engine, outcome);
    self->turn_due_ms = 0;
}

/* Reports the end of a job, and gives its place to another. */
static void end_job(simulation *self, job *ended, const hop_outcome *outcome, sim_delivery ending) {
    model_end_delivery(self->model, ended->tag, ending);
    *ended = self->workers->held[--self->workers->held_count];
    report(self, outcome);
}

static void end_blameless(simulation *self, job *ended) {
    hop_outcome *outcome = new_outcome(self, ended->token);
    outcome->result = ended->has_begun ? TWOHOP__WORKER__OUTCOME__RESULT__INTERRUPTED
                                       : TWOHOP__WORKER__OUTCOME__RESULT__NOT_BEGUN;
    end_job(self, ended, outcome, SIM_INTERRUPTED);
}

static void recall(void *argument, size_t destination, uint64_t token) {
    simulation *self = argument;
    for (size_t index = self->workers->held_count; index-- > 0;) {
        job *held = &self->workers->held[index];
        if (held->has_begun || held->destination != destination ||
            (token != HOP_EVERY_TOKEN && token != held->token))
            continue;
        sim_note(&self->journal, SIM_RECALL, "m%" PRIu32, held->tag);
        end_blameless(self, held);
    }
}

static void take_response(simulation *self, job *asker, const hop_answer *answer) {
    asker->is_asking = false;
    if (answer->kind == HOP_ANSWER(UNAVAILABLE)) /* A commit has failed, or the target is held. */
        return;
    sim_tag request = sim_tag_of(hop_bytes_of_field(answer->payload), &self->arena);
    if (answer->kind == HOP_ANSWER(TIMEOUT))
        sim_note(&self->journal, SIM_WAIT_TIMEOUT, "m%" PRIu32, asker->tag);
    if (request != 0)
        sim_note(&self->journal,
                 request == asker->offered_request ? SIM_ANSWER : SIM_REPLAYED_ANSWER,
                 "of m%" PRIu32 " to m%" PRIu32, request, asker->tag);
    model_respond(self->model, asker->tag, request);
}

static void respond(void *argument, uint64_t token, const hop_answer *answer) {
    simulation *self = argument;
    job *asker = NULL;
    for (size_t index = 0; index < self->workers->held_count; index++)
        if (self->workers->held[index].token == token && self->workers->held[index].is_asking)
            asker = &self->workers->held[index];
    if (asker != NULL)
        take_response(self, asker, answer);
    sim_require(&self->journal, asker != NULL, "a response goes to a delivery that awaits none");
}

hop_consumer sim_workers_start(simulation *self) {
    static const hop_consumer_operations operations = {.room = room,
                                                       .deliver = deliver,
                                                       .recall = recall,
                                                       .respond = respond,
                                                       .obstacle = no_obstacle,
                                                       .worker_count = one_worker};
    *self->workers = (sim_workers){.capacity = 1 + sim_below(self, 8)};
    return (hop_consumer){&operations, self};
}

bool sim_workers_are_busy(const simulation *self) {
    for (size_t index = 0; index < self->workers->held_count; index++)
        if (!self->workers->held[index].is_asking)
            return true;
    return self->workers->decision_count > 0;
}

static void fail(simulation *self, hop_outcome *outcome, Twohop__Reason reason) {
    outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__FAILED;
    outcome->failure = hop_arena_message(&self->arena, &twohop__worker__failure__descriptor);
    outcome->failure->reason = reason;
    sim_add_sends(self, outcome, 0, sim_below(self, 2));
}

static sim_delivery choose_ending(simulation *self, hop_outcome *outcome, sim_tag tag) {
    if (sim_mishap(self, 25)) {
        sim_note(&self->journal, SIM_FAILURE, "m%" PRIu32, tag);
        fail(self, outcome,
             sim_mishap(self, 20) ? TWOHOP__REASON__REJECTED : TWOHOP__REASON__EXCEPTION);
        return SIM_THREW;
    }
    if (sim_mishap(self, 6)) {
        sim_note(&self->journal, SIM_OUTAGE, "m%" PRIu32, tag);
        fail(self, outcome, TWOHOP__REASON__EXCEPTION);
        outcome->failure->is_unavailable = true;
        return SIM_UNAVAILABLE;
    }
    if (sim_mishap(self, 8)) {
        sim_note(&self->journal, SIM_WORKER_DEATH, "m%" PRIu32, tag);
        fail(self, outcome, sim_mishap(self, 50) ? TWOHOP__REASON__TIMEOUT : TWOHOP__REASON__CRASH);
        return SIM_THREW;
    }
    if (sim_mishap(self, 2)) {
        sim_note(&self->journal, SIM_WORKER_DEATH, "m%" PRIu32 ", after it has reported garbage",
                 tag);
        sim_add_sends(self, outcome, 0, 2);
        outcome->sends[1]->target = UINT32_MAX;
        return SIM_THREW;
    }
    if (sim_mishap(self, 3)) {
        outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__INTERRUPTED;
        return SIM_INTERRUPTED;
    }
    sim_add_sends(self, outcome, tag, sim_mishap(self, 35) ? 1 + sim_below(self, 3) : 0);
    outcome->answer = hop_answer_new(&self->arena);
    outcome->answer->payload = hop_field_of_bytes(sim_job_of(self, tag));
    sim_note(&self->journal, SIM_SUCCESS, "m%" PRIu32 " sends %zu", tag, outcome->n_sends);
    return SIM_SUCCEEDED;
}

static void observe(simulation *self, const job *running) {
    hop_id id = self->model->messages[running->tag]->id;
    Twohop__Monitoring__Observation *entry =
        hop_arena_message(&self->arena, &twohop__monitoring__observation__descriptor);
    entry->depth = 1;
    entry->message_id = hop_arena_printf(&self->arena, "%s", hop_id_format(id).text);
    entry->trace = hop_arena_printf(&self->arena, "%032" PRIx64, 1 + sim_below(self, 4));
    sim_note(&self->journal, SIM_OBSERVATION, "of m%" PRIu32, running->tag);
    hop_engine_observe(self->engine, entry);
}

static void begin(simulation *self, job *chosen) {
    if (chosen->is_watched)
        observe(self, chosen);
    chosen->has_begun = true;
    self->model->messages[chosen->tag]->has_begun = true;
}

/* One that has asked before mostly does so again, as a real handler would. */
static bool ask(simulation *self, job *running) {
    bool has_asked_before = self->model->messages[running->tag]->patient_until_ms != 0;
    if (running->level > DEEPEST_ASKER || !sim_mishap(self, has_asked_before ? 90 : 20))
        return false;
    const hop_question *question =
        sim_new_question(self, running->tag, running->token, &running->offered_request);
    if (question == NULL)
        return false;
    sim_trace(&self->journal, "m%" PRIu32 " asks for m%" PRIu32, running->tag,
              running->offered_request);
    running->is_asking = true;
    hop_engine_ask(self->engine, question);
    self->turn_due_ms = 0;
    return true;
}

static void die_waiting(simulation *self, job *waiting) {
    sim_note(&self->journal, SIM_WORKER_DEATH, "m%" PRIu32 ", as it waits", waiting->tag);
    hop_outcome *outcome = new_outcome(self, waiting->token);
    fail(self, outcome, TWOHOP__REASON__CRASH);
    end_job(self, waiting, outcome, SIM_THREW);
}

static void report_decisions(simulation *self) {
    while (self->workers->decision_count > 0)
        report(self, self->workers->decisions[--self->workers->decision_count]);
}

void sim_work(simulation *self) {
    report_decisions(self);
    if (self->workers->held_count == 0)
        return;
    job *running = &self->workers->held[sim_below(self, self->workers->held_count)];
    if (running->is_asking) {
        if (sim_mishap(self, 2))
            die_waiting(self, running);
        return;
    }
    bool is_new = !running->has_begun;
    begin(self, running);
    if (self->model->messages[running->tag]->kills_engine && !self->is_calm) {
        sim_trace(&self->journal, "m%" PRIu32 " gets the engine killed", running->tag);
        sim_crash(self);
    } else if (!is_new || !ask(self, running)) {
        hop_outcome *outcome = new_outcome(self, running->token);
        end_job(self, running, outcome, choose_ending(self, outcome, running->tag));
    }
}

/* Some are cut off as they run. The others have not begun, and are not reported. */
void sim_workers_stop(simulation *self) {
    report_decisions(self);
    for (size_t index = self->workers->held_count; index-- > 0;) {
        job *held = &self->workers->held[index];
        if (sim_mishap(self, 30))
            begin(self, held);
        if (held->has_begun)
            end_blameless(self, held);
    }
}

void sim_report_stale(simulation *self) {
    const sim_workers *workers = self->workers;
    if (workers->spent_count == 0)
        return;
    size_t age = sim_below(self, hop_min(workers->spent_count, 8));
    hop_outcome *outcome = new_outcome(self, workers->spent_tokens[workers->spent_count - 1 - age]);
    sim_note(&self->journal, SIM_STALE_OUTCOME, "for token %" PRIx64, outcome->token);
    sim_add_sends(self, outcome, 0, 1);
    report(self, outcome);
}
