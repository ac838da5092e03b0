#include "runtime/engine/handover.h"

#include "runtime/engine/suspects.h"
#include "runtime/engine/undeliverable.h"
#include "runtime/schema/wire_headers.h"

#define MOST_DELIVERIES_PER_FRAME 1024

typedef Twohop__Wire__Deliveries__Delivery wire_delivery;

static Twohop__Wire__Message *describe_message(hop_turn *turn, const hop_listener *listener,
                                               const hop_message *message, hop_bytes payload) {
    Twohop__Wire__Message *sent =
        hop_arena_message(turn->arena, &twohop__wire__message__descriptor);
    sent->export_name = (char *)listener->destination->name;
    sent->operation = message->operation;
    sent->payload = hop_field_of_bytes(payload);
    sent->headers =
        hop_headers_to_wire(hop_bytes_of_field(message->headers), &sent->n_headers, turn->arena);
    sent->terms = message->terms;
    if (message->expiry_tick != 0) {
        sent->terms = hop_terms_copy(message->terms, turn->arena);
        sent->terms->expires_ms = message->expiry_tick - turn->now.tick;
    }
    return sent;
}

static wire_delivery *describe(hop_turn *turn, const hop_listener *listener,
                               const hop_message *message, hop_bytes payload) {
    wire_delivery *delivery =
        hop_arena_message(turn->arena, &twohop__wire__deliveries__delivery__descriptor);
    delivery->id = hop_turn_id_of(turn, message);
    delivery->message = describe_message(turn, listener, message, payload);
    delivery->type = (char *)hop_message_type(message, listener->target->service);
    delivery->attempt = message->attempts - message->earlier_attempts + 1;
    delivery->redelivered = message->attempts > 0 || message->interrupted;
    delivery->sent_at_ms = message->sent_at_ms;
    return delivery;
}

void hop_handover_add(hop_turn *turn, hop_listener *listener, hop_slot slot, hop_message *message,
                      hop_bytes payload) {
    uint64_t turn_number = turn->engine->turn_number;
    hop_lease *lease = hop_consumers_choose(&listener->consumers, turn_number);
    hop_handover handover = {
        .dispatch = {.destination = listener->index,
                     .slot = slot,
                     .id_number = message->id_number,
                     .lease = lease->id,
                     .lease_number = hop_lease_plan(lease, turn_number, payload.size),
                     .payload_is_apart = message->payload_is_apart,
                     .resubmitted = message->resubmitted},
        .lease = lease,
        .delivery = describe(turn, listener, message, payload)};
    HOP_PUSH(turn->arena, turn->handovers, turn->handover_count, handover);
    if (!lease->never_acknowledges) {
        hop_suspect_note_delivery(turn, listener->queue, slot, message);
        return;
    }
    hop_queue_remove(listener->queue, turn->transaction, slot);
    hop_queue_amend(listener->queue)->completed++;
    hop_message_forget(turn, message, HOP_STATE(RESOLVED));
}

static void flush(hop_lease *lease) {
    if (lease->frame == NULL)
        return;
    Twohop__Wire__Reply reply = TWOHOP__WIRE__REPLY__INIT;
    reply.kind_case = TWOHOP__WIRE__REPLY__KIND_DELIVERIES;
    reply.deliveries = lease->frame;
    hop_outlet_send(lease->outlet, &reply);
    lease->frame = NULL;
}

static void add_to_frame(hop_lease *lease, wire_delivery *delivery, hop_arena *arena) {
    if (lease->frame == NULL) {
        lease->frame = hop_arena_message(arena, &twohop__wire__deliveries__descriptor);
        lease->frame->lease = lease->id;
        lease->frame->first_number = lease->sent.count + 1;
    }
    HOP_PUSH(arena, lease->frame->deliveries, lease->frame->n_deliveries, delivery);
    lease->sent.count++;
    lease->sent.size += delivery->message->payload.len;
    if (lease->frame->n_deliveries == MOST_DELIVERIES_PER_FRAME)
        flush(lease);
}

static void dispatch(hop_engine *engine, const hop_handover *handover) {
    hop_listener *listener = &engine->listeners[handover->dispatch.destination];
    if (handover->lease->never_acknowledges) {
        listener->meter.successes++;
        return;
    }
    handover->delivery->token = hop_dispatches_add(&engine->dispatches, handover->dispatch);
    handover->lease->out_count++;
    listener->in_flight++;
}

void hop_handovers_send(const hop_turn *turn) {
    for (size_t index = 0; index < turn->handover_count; index++) {
        const hop_handover *handover = &turn->handovers[index];
        dispatch(turn->engine, handover);
        add_to_frame(handover->lease, handover->delivery, turn->arena);
    }
    for (size_t index = 0; index < turn->handover_count; index++)
        flush(turn->handovers[index].lease);
}
