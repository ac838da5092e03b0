/* The module's own handlers, which fail, answer, and send to queues, topics and the link. */
#include "runtime/base/bounds.h"
#include "tests/sim/messaging/state.h"
#include "tests/support/plain_consumer.h"

#define CAPACITY 4

static hop_room room(void *argument, size_t destination) {
    (void)destination;
    const simulation *self = argument;
    return (hop_room){.count = CAPACITY - hop_min(CAPACITY, self->messaging->job_count),
                      .bytes = 8 * HOP_KIB};
}

static void deliver(void *argument, const hop_delivery *delivery) {
    simulation *self = argument;
    sim_messaging *messaging = self->messaging;
    sim_handout *job = HOP_NEW(&self->arena, sim_handout);
    *job =
        (sim_handout){.find = survey_identify(delivery->headers, delivery->payload, &self->arena),
                      .source = self->assembly->destinations[delivery->destination].name,
                      .token = delivery->token,
                      .is_flagged = delivery->redelivered};
    job->find.id = delivery->id_number;
    ledger_hand_out(&messaging->ledger, job);
    if (sim_require(&self->journal, messaging->job_count < SIM_MOST_JOBS,
                    "the workers are given more than they have room for"))
        messaging->jobs[messaging->job_count++] = job;
}

static hop_outcome *take_job(simulation *self, size_t index) {
    sim_messaging *messaging = self->messaging;
    hop_outcome *outcome = hop_arena_message(&self->arena, &twohop__worker__outcome__descriptor);
    outcome->token = messaging->jobs[index]->token;
    messaging->jobs[index] = messaging->jobs[--messaging->job_count];
    self->turn_due_ms = 0;
    return outcome;
}

static void give_back(simulation *self, size_t index) {
    self->messaging->jobs[index]->is_given_back = true;
    hop_outcome *outcome = take_job(self, index);
    outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__NOT_BEGUN;
    hop_engine_report(self->engine, outcome);
}

static void recall(void *argument, size_t destination, uint64_t token) {
    simulation *self = argument;
    for (size_t index = self->messaging->job_count; index-- > 0;) {
        const sim_handout *job = self->messaging->jobs[index];
        if (job->source == self->assembly->destinations[destination].name &&
            (token == HOP_EVERY_TOKEN || token == job->token))
            give_back(self, index);
    }
}

hop_consumer sim_handlers_start(simulation *self) {
    static const hop_consumer_operations operations = {.room = room,
                                                       .deliver = deliver,
                                                       .recall = recall,
                                                       .respond = ignore_response,
                                                       .obstacle = no_obstacle,
                                                       .worker_count = one_worker};
    self->messaging->job_count = 0;
    return (hop_consumer){&operations, self};
}

void sim_handlers_stop(simulation *self) {
    while (self->messaging->job_count > 0)
        give_back(self, 0);
}

static void succeed(simulation *self, sim_handout *job, hop_outcome *outcome) {
    job->has_succeeded = true;
    outcome->answer = hop_answer_new(&self->arena);
    while (sim_mishap(self, 30)) {
        sim_letter *letter = NULL;
        Twohop__Worker__Send *send = sim_write_send(self, &letter);
        HOP_PUSH(&self->arena, outcome->sends, outcome->n_sends, send);
        HOP_PUSH(&self->arena, job->sends, job->send_count, letter);
    }
}

static void fail(simulation *self, sim_handout *job, hop_outcome *outcome) {
    job->is_given_back = true;
    job->may_be_charged = true;
    job->must_be_charged = true;
    outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__FAILED;
    outcome->failure = hop_arena_message(&self->arena, &twohop__worker__failure__descriptor);
}

void sim_handle(simulation *self) {
    if (self->messaging->job_count == 0 || self->journal.is_violated)
        return;
    size_t index = sim_below(self, self->messaging->job_count);
    sim_handout *job = self->messaging->jobs[index];
    hop_outcome *outcome = take_job(self, index);
    job->strand->has_begun = true;
    bool fails = sim_mishap(self, 45);
    (fails ? fail : succeed)(self, job, outcome);
    sim_note(&self->journal, fails ? SIM_FAILURE : SIM_SUCCESS, "m%" PRIu32 " (id %" PRIu64 ")",
             job->find.tag, job->find.id);
    hop_engine_report(self->engine, outcome);
}
