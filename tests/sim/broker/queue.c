/* The broker's queue, its producers, and the connection between it and the engine. */
#include "tests/sim/broker/state.h"

#include <inttypes.h>
#include <stdlib.h>

const hop_destination_model *sim_broker_export(const simulation *self) {
    return &self->assembly->destinations[self->assembly->first_export];
}

hop_inlet *sim_broker_inlet(const simulation *self) {
    return hop_engine_inlet(self->engine, self->assembly->first_export);
}

size_t sim_copies_at(const simulation *self, sim_whereabouts place) {
    size_t count = 0;
    for (size_t index = 0; index < self->broker->copy_count; index++)
        count += self->broker->copies[index].place == place;
    return count;
}

static void add_copy(simulation *self, sim_copy copy) {
    copy.rank = ++self->broker->last_rank;
    HOP_PUSH(&self->arena, self->broker->copies, self->broker->copy_count, copy);
}

void sim_publish(simulation *self) {
    sim_broker *broker = self->broker;
    if (broker->last_tag == SIM_MOST_TAGS)
        return;
    sim_publication *publication = &broker->publications[++broker->last_tag];
    publication->has_id = !sim_mishap(self, 20);
    publication->is_misnamed = sim_mishap(self, 8);
    publication->has_twin = publication->has_id && sim_mishap(self, 10);
    sim_trace(&self->journal, "m%" PRIu32 " is published", broker->last_tag);
    for (int count = 0; count <= publication->has_twin; count++)
        add_copy(self, (sim_copy){.tag = broker->last_tag});
}

hop_arrival *sim_arrival_of(simulation *self, size_t index, uint64_t connection) {
    const sim_copy *copy = &self->broker->copies[index];
    const sim_publication *publication = &self->broker->publications[copy->tag];
    hop_header_field *headers = NULL;
    hop_envelope envelope = {
        .connection = connection,
        .tag = index,
        .is_redelivered = copy->is_redelivered,
        .is_backed_out = copy->origin.size > 0,
        .id = hop_bytes_at(&copy->tag, publication->has_id ? sizeof copy->tag : 0),
        .type = publication->is_misnamed ? "Rum" : "",
        .content_type = "",
        .content_encoding = "",
        .reply_to = "",
        .body = sim_job_of(self, copy->tag)};
    hop_bytes rest = copy->origin;
    for (hop_header_field header; hop_headers_next(&rest, &header);)
        HOP_PUSH(&self->arena, headers, envelope.header_count, header);
    envelope.headers = headers;
    return hop_arrival_read(self->assembly, sim_broker_export(self), &envelope, &self->arena);
}

void sim_reconnect(simulation *self) {
    if (self->broker->connection != 0)
        return;
    self->broker->connection = ++self->broker->last_connection;
    hop_inlet_connect(sim_broker_inlet(self), self->broker->connection);
    self->turn_due_ms = 0;
}

/* Returns SIZE_MAX if the queue is empty. */
static size_t find_first(const sim_broker *broker) {
    size_t first = SIZE_MAX;
    for (size_t index = 0; index < broker->copy_count; index++)
        if (broker->copies[index].place == SIM_ON_QUEUE &&
            (first == SIZE_MAX || broker->copies[index].rank < broker->copies[first].rank))
            first = index;
    return first;
}

void sim_deliver_from_broker(simulation *self) {
    sim_broker *broker = self->broker;
    uint64_t prefetch = hop_inlet_wishes_of(sim_broker_inlet(self)).prefetch;
    hop_arrivals arrivals = {0};
    for (uint64_t left = 1 + sim_below(self, 8); left > 0 && broker->connection != 0; left--) {
        size_t index = find_first(broker);
        if (index == SIZE_MAX || sim_copies_at(self, SIM_DELIVERED) >= prefetch)
            break;
        sim_copy *copy = &broker->copies[index];
        sim_publication *publication = &broker->publications[copy->tag];
        sim_trace(&self->journal, "the broker delivers m%" PRIu32 "%s", copy->tag,
                  copy->is_redelivered ? " again" : "");
        if (copy->is_redelivered && publication->stored_count > 0)
            sim_note(&self->journal, SIM_REPEAT, "m%" PRIu32, copy->tag);
        copy->place = SIM_DELIVERED;
        hop_arrivals_push(&arrivals, sim_arrival_of(self, index, broker->connection));
        self->turn_due_ms = 0;
    }
    hop_inlet_add(sim_broker_inlet(self), &arrivals);
}

/* A broker puts it at the front or at the back, by the kind of its queue. */
static void put_back(simulation *self, sim_copy *copy) {
    copy->place = SIM_ON_QUEUE;
    copy->is_redelivered = true;
    if (sim_mishap(self, 50))
        copy->rank = ++self->broker->last_rank;
}

void sim_let_go(simulation *self, sim_copy *copy) {
    copy->place = SIM_SETTLED;
    bool has_other = false;
    for (size_t index = 0; index < self->broker->copy_count; index++)
        has_other |= self->broker->copies[index].tag == copy->tag &&
                     self->broker->copies[index].place != SIM_SETTLED;
    sim_require(&self->journal, has_other || self->broker->publications[copy->tag].stored_count > 0,
                "m%" PRIu32 " is acknowledged, and is not in the store", copy->tag);
}

static void back_out(simulation *self, const hop_arrival *arrival, sim_tag tag) {
    sim_publication *publication = &self->broker->publications[tag];
    sim_note(&self->journal, SIM_BACKOUT, "of m%" PRIu32, tag);
    sim_require(&self->journal, publication->is_misnamed, "m%" PRIu32 " is sound", tag);
    publication->may_be_double |= ++publication->backout_count > 1;
    hop_bytes origin =
        hop_arrival_origin(arrival, self->assembly, sim_broker_export(self), &self->arena);
    add_copy(self, (sim_copy){.tag = tag, .place = SIM_BACKED_OUT, .origin = origin});
}

static void carry_out(simulation *self, const hop_arrival *arrival) {
    sim_tag tag = self->broker->copies[arrival->tag].tag;
    if (arrival->fate == HOP_FATE_BACK_OUT)
        back_out(self, arrival, tag);
    sim_copy *copy = &self->broker->copies[arrival->tag];
    sim_require(&self->journal, copy->place == SIM_DELIVERED, "m%" PRIu32 " is settled twice", tag);
    if (arrival->fate != HOP_FATE_RETURN) {
        sim_trace(&self->journal, "m%" PRIu32 " is acknowledged", tag);
        sim_let_go(self, copy);
        return;
    }
    sim_note(&self->journal, SIM_RETURN, "of m%" PRIu32, tag);
    sim_require(&self->journal,
                !copy->is_redelivered || self->broker->publications[tag].is_misnamed,
                "m%" PRIu32 " is returned a second time", tag);
    put_back(self, copy);
}

void sim_hear_fates(simulation *self) {
    hop_arrivals *decided = hop_inlet_decided(sim_broker_inlet(self));
    for (const hop_arrival *arrival = decided->first; arrival != NULL; arrival = arrival->next)
        if (arrival->connection == self->broker->connection)
            carry_out(self, arrival);
    hop_arrivals_free(decided);
}

void sim_count_messages(simulation *self) {
    sim_serve_shelf(self); /* In life it has let go long before the next count. */
    hop_broker_counts counts = {.ready = sim_copies_at(self, SIM_ON_QUEUE),
                                .backed_out = sim_copies_at(self, SIM_BACKED_OUT),
                                .has_unsettled = sim_copies_at(self, SIM_DELIVERED) > 0};
    if (self->broker->connection != 0)
        hop_inlet_note_counts(sim_broker_inlet(self), counts);
}

/* One that has no id may then run again. */
void sim_requeue(simulation *self) {
    sim_broker *broker = self->broker;
    broker->connection = 0;
    for (sim_copy *copy = broker->copies; copy < broker->copies + broker->copy_count; copy++) {
        if (copy->place != SIM_DELIVERED)
            continue;
        sim_publication *publication = &broker->publications[copy->tag];
        if (publication->stored_count > 0)
            sim_note(&self->journal, SIM_LOST_ACKNOWLEDGEMENT, "of m%" PRIu32, copy->tag);
        publication->may_be_double |= !publication->has_id;
        put_back(self, copy);
    }
}

void sim_cut(simulation *self) {
    sim_trace(&self->journal, "the connection ends");
    sim_requeue(self);
    hop_inlet_disconnect(sim_broker_inlet(self), "it is cut");
    self->turn_due_ms = 0;
}
