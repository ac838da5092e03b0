#include "runtime/recovery/failed_events.h"

#include "runtime/base/headers.h"
#include "runtime/recovery/groups.h"
#include "runtime/store/counter.h"
#include "runtime/store/record.h"

const char *hop_event_state_name(hop_event_state state) {
    static const char *const names[] = {[HOP_STATE(OPEN)] = "open",
                                        [HOP_STATE(RESUBMITTED)] = "resubmitted",
                                        [HOP_STATE(RESOLVED)] = "resolved",
                                        [HOP_STATE(DISCARDED)] = "discarded"};
    return (size_t)state < HOP_COUNT(names) ? names[state] : "unknown";
}

/* ---- Reading */

/* A stand-in knows neither its state nor its group, but the index of the groups has every open
 * event, once any upgrade is over. */
static void place_stand_in(hop_transaction *transaction, hop_event *event, uint64_t id_number) {
    event->group = hop_group_holding(transaction, id_number);
    if (event->group == 0 && hop_counter_get(transaction, HOP_COUNTER_UNINDEXED_FROM) == 0)
        event->state = HOP_STATE(RESUBMITTED);
}

/* A stand-in becomes an event with an empty message, so that an operator sees the loss. */
static hop_event *complete(hop_transaction *transaction, hop_event *event, hop_store_key key) {
    if (event == NULL)
        return NULL;

    hop_arena *arena = hop_transaction_arena(transaction);
    if (event->message == NULL) {
        event->message = hop_arena_message(arena, &twohop__store__message__descriptor);
        event->reason = TWOHOP__REASON__DECODE;
        event->error = hop_describe_stand_in(event->damaged_record, arena);
        place_stand_in(transaction, event, hop_key_number(hop_key_bytes(&key), 0));
    }
    if (key.data[0] == HOP_KEY_CLOSED && event->state != HOP_STATE(RESOLVED))
        event->state = HOP_STATE(DISCARDED);
    event->message->id_number = hop_key_number(hop_key_bytes(&key), 0);
    return event;
}

static hop_event *get(hop_transaction *transaction, hop_store_key key) {
    return complete(transaction,
                    hop_record_get(transaction, key, &twohop__store__failed_event__descriptor),
                    key);
}

hop_event *hop_events_get(hop_transaction *transaction, uint64_t id_number) {
    hop_event *event = get(transaction, HOP_KEY(HOP_KEY_EVENT, id_number));
    return event != NULL ? event : get(transaction, HOP_KEY(HOP_KEY_CLOSED, id_number));
}

hop_event *hop_events_next(hop_transaction *transaction, bool is_closed, uint64_t from) {
    hop_store_key key = HOP_KEY(is_closed ? HOP_KEY_CLOSED : HOP_KEY_EVENT, from);
    hop_event *event =
        hop_record_seek(transaction, &key, 0, &twohop__store__failed_event__descriptor);
    return complete(transaction, event, key);
}

uint64_t hop_events_next_in_trace(hop_transaction *transaction, hop_trace_id trace, uint64_t from) {
    return hop_index_next(transaction, HOP_KEY(HOP_KEY_TRACED_EVENT, trace.high, trace.low, from));
}

uint64_t hop_events_open_count(hop_transaction *transaction) {
    return hop_counter_get(transaction, HOP_COUNTER_OPEN_EVENTS);
}

hop_event *hop_events_find(hop_transaction *transaction, const char *id, hop_error *error) {
    hop_id wanted = {0};
    hop_event *event =
        hop_id_parse(id, &wanted) ? hop_events_get(transaction, wanted.number) : NULL;
    if (event != NULL && event->message->id_run == wanted.run)
        return event;
    if (hop_group_parse(id) != 0) {
        hop_error_set(error, HOP_INVALID, "%s is no event's id. For a group, write --group %s", id,
                      id);
        return NULL;
    }
    hop_error_set(error, HOP_INVALID,
                  "there is no failed event \"%.64s\". It may have been closed, and have expired "
                  "since; \"twohop failed list\" shows the open ones",
                  id);
    return NULL;
}

hop_event *hop_events_find_open(hop_transaction *transaction, const char *id, hop_error *error) {
    hop_event *event = hop_events_find(transaction, id, error);
    if (event == NULL || event->state == HOP_STATE(OPEN))
        return event;
    const char *by = *event->changed_by == '\0' ? "" : " by ";
    if (event->state == HOP_STATE(DISCARDED))
        hop_error_set(error, HOP_CONFLICT, "%s has been discarded%s%s", id, by, event->changed_by);
    else
        hop_error_set(error, HOP_CONFLICT, "%s has already been resubmitted%s%s%s", id, by,
                      event->changed_by,
                      event->state == HOP_STATE(RESOLVED) ? ", and is resolved"
                                                          : ". It opens again if it fails again");
    return NULL;
}

bool hop_event_original_payload(hop_transaction *transaction, const hop_event *event,
                                hop_bytes *payload) {
    return hop_record_get_bytes(transaction, HOP_KEY(HOP_KEY_ORIGINAL, event->message->id_number),
                                payload);
}

/* ---- Writing */

static hop_store_key traced_key(const hop_event *event) {
    hop_trace_id trace = hop_message_trace(event->message);
    return HOP_KEY(HOP_KEY_TRACED_EVENT, trace.high, trace.low, event->message->id_number);
}

void hop_event_save(hop_transaction *transaction, hop_event *event) {
    event->revision = hop_counter_add(transaction, HOP_COUNTER_REVISIONS, 1);
    hop_record_put(transaction, HOP_KEY(HOP_KEY_EVENT, event->message->id_number), &event->base);
}

void hop_event_index(hop_transaction *transaction, hop_event *event, const char *cause) {
    if (event->state == HOP_STATE(OPEN))
        event->group = hop_group_join(transaction, event, cause);
    hop_record_put_bytes(transaction, traced_key(event), (hop_bytes){0});
}

bool hop_events_add(hop_transaction *transaction, hop_event *event, const char *cause) {
    const hop_event *earlier =
        event->message->resubmitted ? hop_events_get(transaction, event->message->id_number) : NULL;
    if (earlier != NULL) {
        event->changed_by = earlier->changed_by;
        event->batch = earlier->batch;
        event->original_type = earlier->original_type;
    }
    hop_event_index(transaction, event, cause);
    hop_event_save(transaction, event);
    hop_counter_add(transaction, HOP_COUNTER_OPEN_EVENTS, 1);
    return !event->message->resubmitted;
}

static void move_to_state(hop_transaction *transaction, hop_event *event, hop_event_state state) {
    if (event->state == HOP_STATE(OPEN)) {
        hop_group_leave(transaction, event->group, event->message->id_number);
        hop_counter_add(transaction, HOP_COUNTER_OPEN_EVENTS, -1);
    }
    event->state = state;
}

void hop_event_resubmit(hop_transaction *transaction, hop_event *event, hop_queue *queue,
                        hop_moment now, uint64_t due_tick) {
    move_to_state(transaction, event, HOP_STATE(RESUBMITTED));
    hop_event_save(transaction, event);

    hop_message *message = event->message;
    hop_message_begin_again(message, now.wall_ms);
    message->resubmitted = true;
    if (due_tick == 0)
        hop_queue_append(queue, transaction, message);
    else
        hop_queue_schedule(queue, transaction, message, due_tick);
}

static void forget(hop_transaction *transaction, const hop_event *event) {
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_ORIGINAL, event->message->id_number));
    hop_record_remove(transaction, traced_key(event));
}

void hop_event_close(hop_transaction *transaction, hop_event *event, hop_event_state state,
                     hop_moment now, bool is_kept) {
    hop_message *message = event->message;
    move_to_state(transaction, event, state);
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_EVENT, message->id_number));
    if (is_kept)
        message->payload = hop_field_of_bytes(hop_message_payload(transaction, message));
    if (message->payload_is_apart)
        hop_message_remove_payload(transaction, message->id_number);
    if (!is_kept) {
        forget(transaction, event);
        return;
    }
    message->payload_is_apart = false;
    event->closed_at_ms = now.wall_ms;
    hop_record_put(transaction, HOP_KEY(HOP_KEY_CLOSED, message->id_number), &event->base);
    hop_record_put_bytes(transaction, HOP_KEY(HOP_KEY_CLOSING, now.tick, message->id_number),
                         (hop_bytes){0});
}

uint64_t hop_events_oldest_closing(hop_transaction *transaction) {
    hop_store_key key = HOP_KEY(HOP_KEY_CLOSING, 0, 0);
    return hop_record_seek_key(transaction, &key, 0) ? hop_key_number(hop_key_bytes(&key), 0)
                                                     : HOP_NEVER;
}

void hop_events_expire_oldest(hop_transaction *transaction) {
    hop_store_key closing = HOP_KEY(HOP_KEY_CLOSING, 0, 0);
    if (!hop_record_seek_key(transaction, &closing, 0))
        return;
    hop_store_key key = HOP_KEY(HOP_KEY_CLOSED, hop_key_number(hop_key_bytes(&closing), 1));
    const hop_event *event = get(transaction, key);
    if (event != NULL)
        forget(transaction, event);
    hop_record_remove(transaction, key);
    hop_record_remove(transaction, closing);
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
}
