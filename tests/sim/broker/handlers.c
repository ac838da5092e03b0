/* Workers that succeed, fail, find an outage and take their time, in any order. */
#include "runtime/base/bounds.h"
#include "tests/sim/broker/state.h"
#include "tests/support/plain_consumer.h"

#include <inttypes.h>

#define ROOM 6
#define RESULT(name) TWOHOP__WORKER__OUTCOME__RESULT__##name

static hop_room room(void *argument, size_t destination) {
    const sim_broker *broker = ((const simulation *)argument)->broker;
    size_t count = 0;
    for (size_t index = 0; index < broker->delivery_count; index++)
        count += broker->deliveries[index].destination == destination;
    return (hop_room){ROOM - hop_min(ROOM, count), SIZE_MAX};
}

static void check_id(simulation *self, const hop_delivery *delivery, sim_tag tag) {
    sim_publication *publication = &self->broker->publications[tag];
    bool has_run = publication->id.number != 0;
    if (has_run && !publication->has_twin && !publication->may_be_double)
        sim_require(&self->journal,
                    delivery->redelivered && publication->id.number == delivery->id_number &&
                        publication->id.run == delivery->id_run,
                    "m%" PRIu32 " runs again as if it were new", tag);
    publication->id = (hop_id){delivery->id_run, delivery->id_number};
}

static void deliver(void *argument, const hop_delivery *delivery) {
    simulation *self = argument;
    sim_tag tag = sim_tag_of(delivery->payload, &self->arena);
    sim_trace(&self->journal, "m%" PRIu32 " goes to a worker", tag);
    if (self->broker->publications[tag].stored_count == 0)
        sim_note(&self->journal, SIM_BYPASS, "of m%" PRIu32, tag);
    hop_delivery kept = *delivery;
    kept.payload = sim_job_of(self, tag);
    HOP_PUSH(&self->arena, self->broker->deliveries, self->broker->delivery_count, kept);
}

static void end_delivery(simulation *self, size_t index, Twohop__Worker__Outcome__Result result) {
    sim_broker *broker = self->broker;
    hop_delivery delivery = broker->deliveries[index];
    broker->deliveries[index] = broker->deliveries[--broker->delivery_count];
    sim_tag tag = sim_tag_of(delivery.payload, &self->arena);
    sim_trace(&self->journal, "m%" PRIu32 " ends with the result %d", tag, (int)result);
    if (result != RESULT(NOT_BEGUN))
        check_id(self, &delivery, tag);

    hop_engine_report(self->engine, sim_plain_outcome(self, &delivery, result));
    self->turn_due_ms = 0;
}

static void recall(void *argument, size_t destination, uint64_t token) {
    (void)token;
    simulation *self = argument;
    for (size_t index = self->broker->delivery_count; index-- > 0;)
        if (self->broker->deliveries[index].destination == destination && sim_mishap(self, 70))
            end_delivery(self, index, RESULT(NOT_BEGUN));
}

hop_consumer sim_broker_workers_start(simulation *self) {
    static const hop_consumer_operations operations = {.room = room,
                                                       .deliver = deliver,
                                                       .recall = recall,
                                                       .respond = ignore_response,
                                                       .obstacle = no_obstacle,
                                                       .worker_count = one_worker};
    self->broker->delivery_count = 0;
    return (hop_consumer){&operations, self};
}

void sim_broker_work(simulation *self) {
    if (self->broker->delivery_count > 0)
        end_delivery(self, sim_below(self, self->broker->delivery_count),
                     sim_mishap(self, 25) ? RESULT(FAILED) : RESULT(DONE));
}

/* What goes back with no id is a stranger when it comes again. */
void sim_broker_workers_stop(simulation *self) {
    while (self->broker->delivery_count > 0) {
        sim_tag tag = sim_tag_of(self->broker->deliveries[0].payload, &self->arena);
        if (sim_mishap(self, 40)) {
            sim_broker_work(self);
            continue;
        }
        end_delivery(self, 0, sim_mishap(self, 50) ? RESULT(INTERRUPTED) : RESULT(NOT_BEGUN));
        if (!self->broker->publications[tag].has_id)
            self->broker->publications[tag].id = (hop_id){0};
    }
}
