#include "runtime/recovery/failed_events.h"

#include "runtime/base/headers.h"
#include "runtime/destinations/requests.h"
#include "runtime/store/counter.h"
#include "runtime/store/record.h"

static void save(hop_transaction *transaction, const hop_event *event) {
    hop_record_put(transaction, HOP_KEY(HOP_KEY_EVENT, event->message->id_number), &event->base);
}

void hop_events_add(hop_transaction *transaction, const hop_event *event) {
    save(transaction, event);
    hop_counter_add(transaction, HOP_COUNTER_OPEN_EVENTS, 1);
}

void hop_events_resolve(hop_transaction *transaction, uint64_t id_number) {
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_EVENT, id_number));
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_ORIGINAL, id_number));
}

uint64_t hop_events_open_count(hop_transaction *transaction) {
    return hop_counter_get(transaction, HOP_COUNTER_OPEN_EVENTS);
}

/* A stand-in becomes an open event with an empty message, so that an operator sees the loss. */
static hop_event *complete(hop_transaction *transaction, hop_event *event, uint64_t id_number) {
    if (event == NULL)
        return NULL;

    hop_arena *arena = hop_transaction_arena(transaction);
    if (event->message == NULL) {
        event->message = hop_arena_message(arena, &twohop__store__message__descriptor);
        event->reason = TWOHOP__REASON__DECODE;
        event->error = hop_describe_stand_in(event->damaged_record, arena);
    }
    event->message->id_number = id_number;
    return event;
}

hop_event *hop_events_next(hop_transaction *transaction, uint64_t from) {
    hop_store_key key = HOP_KEY(HOP_KEY_EVENT, from);
    hop_event *event =
        hop_record_seek(transaction, &key, 0, &twohop__store__failed_event__descriptor);
    return complete(transaction, event, hop_key_number(hop_key_bytes(&key), 0));
}

hop_event *hop_events_find(hop_transaction *transaction, const char *id, hop_error *error) {
    hop_id wanted = {0};
    hop_event *event = NULL;
    if (hop_id_parse(id, &wanted))
        event = hop_record_get(transaction, HOP_KEY(HOP_KEY_EVENT, wanted.number),
                               &twohop__store__failed_event__descriptor);
    event = complete(transaction, event, wanted.number);
    if (event != NULL && event->message->id_run == wanted.run)
        return event;
    hop_error_set(error, HOP_INVALID,
                  "there is no failed event \"%.64s\". It may already have been resubmitted with "
                  "success, or discarded; \"twohop failed list\" shows the open ones",
                  id);
    return NULL;
}

hop_event *hop_events_find_open(hop_transaction *transaction, const char *id, hop_error *error) {
    hop_event *event = hop_events_find(transaction, id, error);
    if (event == NULL || event->state == TWOHOP__STORE__FAILED_EVENT__STATE__OPEN)
        return event;
    hop_error_set(error, HOP_CONFLICT,
                  "%s has already been resubmitted. It opens again if it fails again", id);
    return NULL;
}

bool hop_event_can_return(const hop_event *event, const hop_directory *directory,
                          hop_error *error) {
    const hop_queue *queue = hop_directory_resolve(directory, event->destination);
    return (queue != NULL && !hop_queue_record_of(queue)->retired) ||
           hop_error_set(error, HOP_CONFLICT,
                         "%s cannot return to %s, which has been removed. Put that back in the "
                         "descriptor, or name it in renamed_from, and run the module",
                         hop_id_format(hop_message_id_of(event->message)).text,
                         queue == NULL ? "its destination" : hop_queue_record_of(queue)->name);
}

void hop_event_resubmit(hop_transaction *transaction, hop_event *event,
                        const hop_directory *directory, int64_t wall_ms) {
    hop_message *message = event->message;
    event->state = TWOHOP__STORE__FAILED_EVENT__STATE__RESUBMITTED;
    save(transaction, event);
    hop_counter_add(transaction, HOP_COUNTER_OPEN_EVENTS, -1);

    hop_message_arrive(message, wall_ms);
    message->earlier_attempts = message->attempts;
    /* After an attempt the message counts as redelivered anyway, and the flag would reroute it. */
    message->interrupted &= message->attempts == 0;
    message->resubmitted = true;
    message->unclean_stops = 0;
    message->failed_in_epoch = 0;
    hop_queue_append(hop_directory_resolve(directory, event->destination), transaction, message);
}

void hop_event_discard(hop_transaction *transaction, const hop_event *event) {
    hop_events_resolve(transaction, event->message->id_number);
    hop_requests_release(transaction, event->message->id_number);
    if (event->message->payload_is_apart)
        hop_message_remove_payload(transaction, event->message->id_number);
    hop_counter_add(transaction, HOP_COUNTER_OPEN_EVENTS, -1);
}

void hop_event_replace_payload(hop_transaction *transaction, hop_event *event, hop_bytes payload) {
    hop_bytes original = {0};
    if (!hop_event_original_payload(transaction, event, &original))
        hop_record_put_bytes(transaction, HOP_KEY(HOP_KEY_ORIGINAL, event->message->id_number),
                             hop_message_payload(transaction, event->message));
    hop_message_set_payload(transaction, event->message, payload);
    event->message->headers = hop_field_of_bytes(
        hop_headers_without(hop_bytes_of_field(event->message->headers), HOP_REQUEST_KEY_HEADER,
                            hop_transaction_arena(transaction)));
    save(transaction, event);
}

bool hop_event_original_payload(hop_transaction *transaction, const hop_event *event,
                                hop_bytes *payload) {
    return hop_record_get_bytes(transaction, HOP_KEY(HOP_KEY_ORIGINAL, event->message->id_number),
                                payload);
}
