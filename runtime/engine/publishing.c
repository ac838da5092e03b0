#include "runtime/engine/publishing.h"

#include "runtime/base/bounds.h"
#include "runtime/base/headers.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
#include "runtime/engine/settlement.h"
#include "runtime/engine/undeliverable.h"
#include "runtime/filter/selector.h"

#define REST_MS 250
/* A full store still passes on this much at a time, or a topic's own backlog could never drain. */
#define LARGEST_TRICKLE_SIZE HOP_MIB

/* The subscriptions that take one message. */
typedef struct {
    const hop_listener **listeners;
    size_t count;
    bool are_all_empty;
} audience;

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

static audience find_audience(hop_turn *turn, const hop_listener *topic, hop_candidate *candidate) {
    const hop_engine *engine = turn->engine;
    audience found = {.are_all_empty = true};
    for (size_t index = engine->assembly->component_count; index < engine->listener_count;
         index++) {
        const hop_listener *listener = &engine->listeners[index];
        if (!subscribes(listener, topic) ||
            !hop_selector_takes(listener->destination->selector, candidate))
            continue;
        HOP_PUSH(turn->arena, found.listeners, found.count, listener);
        found.are_all_empty &= hop_queue_record_of(listener->queue)->depth == 0;
    }
    hop_candidate_finish(candidate);
    return found;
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

static bool check_size(const hop_turn *turn, audience found, size_t size, hop_error *error) {
    size_t total_size = found.count * size;
    bool fits = total_size <= HOP_MAX_UNIT_SENDS_SIZE
                    ? hop_room_check_size(turn->engine->assembly, total_size, error)
                    : hop_error_set(error, HOP_INVALID, "together they are past the limit of %s",
                                    hop_format_size(HOP_MAX_UNIT_SENDS_SIZE).text);
    return fits || found.count == 1 ||
           hop_error_prefix(error, "its %zu copies cannot be made", found.count);
}

/* The first copy takes the place of the original. */
static bool take_room(hop_shift *work, audience found, size_t size) {
    if (work->store_room.cause == NULL)
        work->store_room = hop_room_with_reserve(work->turn);
    for (size_t index = 1; index < found.count; index++)
        if (hop_room_take(&work->store_room, size) != NULL)
            return found.are_all_empty && found.count * size <= LARGEST_TRICKLE_SIZE;
    return true;
}

static void hand_out(hop_turn *turn, const hop_listener *topic, hop_message *message,
                     audience found, hop_bytes payload) {
    for (size_t index = 0; index < found.count; index++)
        add_copy(turn, found.listeners[index], message, payload);
    hop_queue_amend(topic->queue)->completed++;
    hop_message_forget(turn, message, HOP_STATE(RESOLVED));
}

void hop_publish(hop_shift *work, hop_slot slot, hop_message *message,
                 const hop_operation_type *operation, hop_bytes payload) {
    hop_turn *turn = work->turn;
    hop_listener *topic = work->listener;
    pin_correlation(turn, message);
    hop_candidate candidate = {.operation = operation,
                               .headers = hop_bytes_of_field(message->headers),
                               .payload = payload};
    audience found = find_audience(turn, topic, &candidate);
    size_t size = payload.size + message->headers.len;
    hop_error error;
    if (!check_size(turn, found, size, &error)) {
        hop_settle_for_good(turn, topic, slot, message, TWOHOP__REASON__REJECTED,
                            hop_text_keep(turn->arena, error.text));
        return;
    }
    if (!take_room(work, found, size)) {
        hop_queue_postpone(topic->queue, turn->transaction, slot, message, turn->now.tick + 1);
        topic->publishing_tick = turn->now.tick + REST_MS;
        return;
    }
    hop_queue_remove(topic->queue, turn->transaction, slot);
    if (found.count == 0)
        end_unrouted(turn, topic, message);
    else
        hand_out(turn, topic, message, found, payload);
}
