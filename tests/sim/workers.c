/* Workers that finish in any order, fail, die, report garbage and report twice. */
#include "runtime/base/bounds.h"
#include "tests/sim/state.h"
#include "tests/support/plain_consumer.h"

#include <inttypes.h>

#define MOST_HELD 64

typedef struct {
    uint64_t token;
    sim_tag tag;
} job;

struct sim_workers {
    size_t capacity;
    job held[MOST_HELD];
    size_t held_count;
    uint64_t *spent_tokens; /* Of this life of the engine. */
    size_t spent_count;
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
    sim_tag tag = sim_tag_of(delivery->payload, &self->arena);
    hop_id id = {delivery->id_run, delivery->id_number};
    sim_trace(&self->journal, "m%" PRIu32 " (%s) is delivered from %s", tag, hop_id_format(id).text,
              self->assembly->destinations[delivery->destination].name);
    model_deliver(self->model, tag, id, delivery->redelivered);

    sim_workers *workers = self->workers;
    if (sim_require(&self->journal, workers->held_count < MOST_HELD,
                    "the workers are given more than they have room for"))
        workers->held[workers->held_count++] = (job){delivery->token, tag};
}

hop_consumer sim_workers_start(simulation *self) {
    static const hop_consumer_operations operations = {
        .room = room, .deliver = deliver, .obstacle = no_obstacle, .worker_count = one_worker};
    *self->workers = (sim_workers){.capacity = 1 + sim_below(self, 8)};
    return (hop_consumer){&operations, self};
}

bool sim_workers_are_busy(const simulation *self) {
    return self->workers->held_count > 0;
}

static hop_outcome *new_outcome(simulation *self, uint64_t token) {
    hop_outcome *outcome = hop_arena_message(&self->arena, &twohop__worker__outcome__descriptor);
    outcome->token = token;
    return outcome;
}

/* With a `parent` of 0 the model knows that they must never be stored. */
static void add_sends(simulation *self, hop_outcome *outcome, sim_tag parent, uint64_t count) {
    for (; count > 0; count--) {
        Twohop__Worker__Send *send =
            hop_arena_message(&self->arena, &twohop__worker__send__descriptor);
        hop_bytes payload = {0};
        sim_tag tag = sim_new_message(self, &payload, &send->delay_ms);
        self->model->messages[tag]->parent = parent;
        send->payload = hop_field_of_bytes(payload);
        send->operation = "Run";
        send->target = (uint32_t)sim_below(self, self->assembly->component_count);
        HOP_PUSH(&self->arena, outcome->sends, outcome->n_sends, send);
    }
}

static void fail(simulation *self, hop_outcome *outcome, Twohop__Reason reason) {
    outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__FAILED;
    outcome->failure = hop_arena_message(&self->arena, &twohop__worker__failure__descriptor);
    outcome->failure->reason = reason;
    add_sends(self, outcome, 0, sim_below(self, 2));
}

static sim_delivery choose_ending(simulation *self, hop_outcome *outcome, sim_tag tag) {
    if (sim_mishap(self, 25)) {
        sim_note(&self->journal, SIM_FAILURE, "m%" PRIu32, tag);
        fail(self, outcome,
             sim_mishap(self, 20) ? TWOHOP__REASON__REJECTED : TWOHOP__REASON__EXCEPTION);
        return SIM_THREW;
    }
    if (sim_mishap(self, 8)) {
        sim_note(&self->journal, SIM_WORKER_DEATH, "m%" PRIu32, tag);
        fail(self, outcome, sim_mishap(self, 50) ? TWOHOP__REASON__TIMEOUT : TWOHOP__REASON__CRASH);
        return SIM_THREW;
    }
    if (sim_mishap(self, 2)) {
        sim_note(&self->journal, SIM_WORKER_DEATH, "m%" PRIu32 ", after it has reported garbage",
                 tag);
        add_sends(self, outcome, 0, 2);
        outcome->sends[1]->target = UINT32_MAX;
        return SIM_THREW;
    }
    if (sim_mishap(self, 3)) {
        outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__INTERRUPTED;
        return SIM_INTERRUPTED;
    }
    add_sends(self, outcome, tag, sim_mishap(self, 35) ? 1 + sim_below(self, 3) : 0);
    sim_note(&self->journal, SIM_SUCCESS, "m%" PRIu32 " sends %zu", tag, outcome->n_sends);
    return SIM_SUCCEEDED;
}

static void report(simulation *self, const hop_outcome *outcome) {
    HOP_PUSH(&self->arena, self->workers->spent_tokens, self->workers->spent_count, outcome->token);
    hop_engine_report(self->engine, outcome);
    self->turn_due_ms = 0;
}

static job begin_any(simulation *self) {
    sim_workers *workers = self->workers;
    job *place = &workers->held[sim_below(self, workers->held_count)];
    job chosen = *place;
    *place = workers->held[--workers->held_count];
    self->model->messages[chosen.tag]->has_begun = true;
    return chosen;
}

void sim_work(simulation *self) {
    if (!sim_workers_are_busy(self))
        return;
    job running = begin_any(self);
    sim_message *message = self->model->messages[running.tag];
    if (message->kills_engine && !self->is_calm) {
        sim_trace(&self->journal, "m%" PRIu32 " gets the engine killed", running.tag);
        sim_crash(self);
        return;
    }
    hop_outcome *outcome = new_outcome(self, running.token);
    message->delivery = choose_ending(self, outcome, running.tag);
    report(self, outcome);
}

/* Some are cut off as they run. The others have not begun, and are not reported. */
void sim_workers_stop(simulation *self) {
    while (sim_workers_are_busy(self) && sim_mishap(self, 50)) {
        job running = begin_any(self);
        hop_outcome *outcome = new_outcome(self, running.token);
        outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__INTERRUPTED;
        self->model->messages[running.tag]->delivery = SIM_INTERRUPTED;
        report(self, outcome);
    }
}

void sim_report_stale(simulation *self) {
    const sim_workers *workers = self->workers;
    if (workers->spent_count == 0)
        return;
    size_t age = sim_below(self, hop_min(workers->spent_count, 8));
    hop_outcome *outcome = new_outcome(self, workers->spent_tokens[workers->spent_count - 1 - age]);
    sim_note(&self->journal, SIM_STALE_OUTCOME, "for token %" PRIx64, outcome->token);
    add_sends(self, outcome, 0, 1);
    report(self, outcome);
}
