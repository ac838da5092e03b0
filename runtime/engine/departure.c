#include "runtime/engine/departure.h"

#include "runtime/base/bounds.h"
#include "runtime/destinations/links.h"
#include "runtime/engine/forwarder.h"
#include "runtime/engine/monitoring.h"
#include "runtime/engine/questions.h"
#include "runtime/engine/steps.h"
#include "runtime/engine/suspects.h"
#include "runtime/engine/transactions/coordinator.h"
#include "runtime/engine/urgency.h"

static hop_delivery *describe(hop_turn *turn, const hop_listener *listener,
                              const hop_message *message, hop_bytes payload) {
    hop_delivery *delivery = hop_arena_take(turn->arena, sizeof *delivery);
    *delivery = (hop_delivery){
        .destination = (uint32_t)listener->index,
        .id_run = message->id_run,
        .id_number = message->id_number,
        .attempt = message->attempts - message->earlier_attempts + 1,
        .sent_at_ms = message->sent_at_ms,
        .wants_answer = hop_message_wants_answer(message),
        .redelivered = message->attempts > 0 || message->interrupted,
        .operation = message->operation,
        .headers = hop_bytes_of_field(message->headers),
        .payload = payload,
    };
    if (hop_message_brings_answer(message))
        delivery->callback = hop_arena_pack(turn->arena, &message->callback->base);
    hop_monitor_prepare(turn, delivery);
    return delivery;
}

void hop_departure_add(hop_turn *turn, const hop_listener *listener, hop_slot slot,
                       hop_message *message, hop_bytes payload, uint32_t awaited_level) {
    uint8_t nesting = (uint8_t)hop_min(message->level, HOP_MAX_NESTED_WAITS);
    hop_delivery *delivery = describe(turn, listener, message, payload);
    delivery->is_extra = awaited_level > 0;
    hop_departure departure = {
        .dispatch = {.destination = listener->index,
                     .slot = slot,
                     .id_number = message->id_number,
                     .nesting = nesting,
                     .wants_answer = delivery->wants_answer,
                     .may_have_asked = delivery->redelivered,
                     .payload_is_apart = message->payload_is_apart,
                     .resubmitted = message->resubmitted},
        .delivery = delivery,
        .message = message,
    };
    uint32_t level = hop_max(nesting, awaited_level);
    if (hop_message_is_in_line(message)) {
        hop_step_prepare(turn, listener, &departure);
        level = hop_max(level, hop_urgency_of(turn->engine, &departure.dispatch));
    }
    delivery->level = (uint8_t)level;
    departure.dispatch.level = delivery->level;
    if (hop_is_forwarded(listener, message)) {
        uint64_t link = hop_forwarder_link(listener->forwarder);
        hop_link_number(listener->queue, turn->transaction, link, slot, message);
        departure.dispatch.link_number = message->link_number;
        departure.link_floor = hop_link_floor(turn->transaction, link);
    } else {
        hop_suspect_note_delivery(turn, listener->queue, slot, message);
    }
    HOP_PUSH(turn->arena, turn->departures, turn->departure_count, departure);
}

void hop_depart(hop_engine *engine, const hop_departure *departure) {
    hop_listener *listener = &engine->listeners[departure->dispatch.destination];
    departure->delivery->token = hop_dispatches_add(&engine->dispatches, departure->dispatch);
    listener->in_flight++;
    if (departure->dispatch.link_number != 0)
        hop_forwarder_add(listener->forwarder, departure->delivery, departure->message,
                          departure->link_floor);
    else
        engine->consumer.operations->deliver(engine->consumer.self, departure->delivery);
}

void hop_dispatch_end(hop_engine *engine, const hop_outcome *outcome) {
    uint64_t token = outcome->token;
    const hop_dispatch *dispatch = hop_dispatches_find(&engine->dispatches, token);
    if (dispatch->is_asking)
        hop_inquiry_cancel(engine, token);
    if (dispatch->is_decided)
        hop_coordinator_remove(engine->coordinator, token);
    hop_listener *listener = &engine->listeners[dispatch->destination];
    listener->in_flight--;
    hop_meter_count(&listener->meter, outcome);
    hop_dispatches_remove(&engine->dispatches, token);
}
