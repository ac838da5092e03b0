#include "runtime/engine/publishing.h"

#include "runtime/base/headers.h"
#include "runtime/engine/undeliverable.h"
#include "runtime/filter/selector.h"

static bool subscribes(const hop_listener *listener, const hop_listener *topic) {
    return listener->destination->kind == HOP_DESTINATION_SUBSCRIPTION &&
           listener->destination->topic == topic->index && !hop_has_ended(listener);
}

static void add_copy(hop_turn *turn, const hop_listener *subscription, const hop_message *message,
                     hop_bytes payload) {
    hop_parcel parcel = {.operation = message->operation,
                         .payload = payload,
                         .headers = hop_bytes_of_field(message->headers)};
    hop_message copy = hop_turn_make_message(turn, &parcel);
    copy.sent_at_ms = message->sent_at_ms;
    copy.terms = message->terms;
    copy.expiry_tick = message->expiry_tick;
    if (*message->reply_type != '\0')
        copy.reply_type = message->reply_type;
    hop_queue_append(subscription->queue, turn->transaction, &copy);
}

/* Returns how many it has made. */
static size_t add_copies(hop_turn *turn, const hop_listener *topic, const hop_message *message,
                         hop_candidate *candidate) {
    const hop_engine *engine = turn->engine;
    size_t count = 0;
    for (size_t index = engine->assembly->component_count; index < engine->listener_count;
         index++) {
        const hop_listener *listener = &engine->listeners[index];
        if (!subscribes(listener, topic) ||
            !hop_selector_takes(listener->destination->selector, candidate))
            continue;
        add_copy(turn, listener, message, candidate->payload);
        count++;
    }
    return count;
}

/* The replies to all the copies are to name the one message that was sent. */
static void pin_correlation(hop_turn *turn, hop_message *message) {
    hop_bytes headers = hop_bytes_of_field(message->headers);
    if (*hop_message_terms(message)->reply_to == '\0' ||
        hop_headers_find(headers, HOP_CORRELATION_HEADER) != NULL)
        return;
    hop_header_field correlation = {HOP_CORRELATION_HEADER, hop_turn_id_of(turn, message)};
    message->headers = hop_field_of_bytes(hop_headers_with(headers, correlation, turn->arena));
}

static void end_unrouted(hop_turn *turn, const hop_listener *topic, hop_message *message) {
    const char *error = "no subscription takes it";
    if (topic->destination->fails_unrouted)
        hop_undeliverable_as_event(
            turn, topic, message,
            (hop_downfall){topic->target->name, TWOHOP__REASON__UNROUTED, error, error});
    else
        hop_message_discard(turn, topic->queue, message, error);
}

void hop_publish(hop_turn *turn, const hop_listener *topic, hop_slot slot, hop_message *message,
                 const hop_operation_type *operation, hop_bytes payload) {
    hop_queue_remove(topic->queue, turn->transaction, slot);
    pin_correlation(turn, message);
    hop_candidate candidate = {.operation = operation,
                               .headers = hop_bytes_of_field(message->headers),
                               .payload = payload};
    size_t count = add_copies(turn, topic, message, &candidate);
    hop_candidate_finish(&candidate);
    if (count == 0) {
        end_unrouted(turn, topic, message);
        return;
    }
    hop_queue_amend(topic->queue)->completed++;
    hop_message_forget(turn, message, HOP_STATE(RESOLVED));
}
