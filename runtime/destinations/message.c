#include "runtime/destinations/message.h"

#include "runtime/schema/service.h"
#include "runtime/store/record.h"

#include <assert.h>

/* With its envelope, a payload up to this size shares a page of LMDB with others. */
#define LARGEST_INLINE_PAYLOAD 1536
#define FIRST_ATTEMPTS_KEPT 5
#define LAST_ATTEMPTS_KEPT 20

/* A tag and a varint of the greatest size, for each field of a PlainMessage. */
#define PLAIN_ENVELOPE_SIZE ((size_t)7 * 11)

static_assert(offsetof(hop_message, arrived_at_ms) ==
                  offsetof(Twohop__Store__PlainMessage, arrived_at_ms),
              "a Message starts with the fields of a PlainMessage");

/* Whether all that follows the fields of a PlainMessage is as in a new message. */
static bool is_plain(const hop_message *message) {
    static const hop_message untouched = TWOHOP__STORE__MESSAGE__INIT;
    size_t start = offsetof(hop_message, arrived_at_ms) + sizeof message->arrived_at_ms;
    return message->base.n_unknown_fields == 0 &&
           memcmp((const char *)message + start, (const char *)&untouched + start,
                  sizeof untouched - start) == 0;
}

void hop_message_put(hop_transaction *transaction, hop_store_key key, const hop_message *message) {
    if (!is_plain(message)) {
        hop_record_put(transaction, key, &message->base);
        return;
    }
    Twohop__Store__PlainMessage plain = TWOHOP__STORE__PLAIN_MESSAGE__INIT;
    plain.id_run = message->id_run;
    plain.id_number = message->id_number;
    plain.operation = message->operation;
    plain.payload = message->payload;
    plain.payload_is_apart = message->payload_is_apart;
    plain.sent_at_ms = message->sent_at_ms;
    plain.arrived_at_ms = message->arrived_at_ms;
    hop_record_put_within(transaction, key, &plain.base,
                          PLAIN_ENVELOPE_SIZE + strlen(plain.operation) + plain.payload.len);
}

hop_bytes hop_message_payload(hop_transaction *transaction, const hop_message *message) {
    if (!message->payload_is_apart)
        return hop_bytes_of_field(message->payload);

    hop_bytes payload = {0};
    bool is_there =
        hop_record_get_bytes(transaction, HOP_KEY(HOP_KEY_PAYLOAD, message->id_number), &payload);
    return is_there ? payload : (hop_bytes){0};
}

const char *hop_message_damage(const hop_message *message, hop_bytes payload, hop_arena *arena) {
    hop_store_key key = HOP_KEY(HOP_KEY_PAYLOAD, message->id_number);
    if (message->payload_is_apart && payload.size == 0)
        return hop_arena_printf(
            arena, "its payload, record %s, was damaged in the store and has been set aside",
            hop_key_format(hop_key_bytes(&key)).text);
    return *message->damaged_record == '\0' ? NULL
                                            : hop_describe_stand_in(message->damaged_record, arena);
}

char *hop_describe_stand_in(const char *record, hop_arena *arena) {
    return hop_arena_printf(
        arena,
        "this stands in for record %s, which was damaged in the store and has been set aside",
        record);
}

void hop_message_set_payload(hop_transaction *transaction, hop_message *message,
                             hop_bytes payload) {
    bool is_apart = payload.size > LARGEST_INLINE_PAYLOAD;
    if (is_apart)
        hop_record_put_bytes(transaction, HOP_KEY(HOP_KEY_PAYLOAD, message->id_number), payload);
    else if (message->payload_is_apart)
        hop_message_remove_payload(transaction, message->id_number);
    message->payload_is_apart = is_apart;
    message->payload = hop_field_of_bytes(is_apart ? (hop_bytes){0} : payload);
}

void hop_message_remove_payload(hop_transaction *transaction, uint64_t id_number) {
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_PAYLOAD, id_number));
}

void hop_message_add_attempt(hop_message *message, Twohop__Attempt *attempt, hop_arena *arena) {
    message->failures++;
    message->attempts++;
    attempt->number = message->attempts;

    Twohop__Attempt **history = NULL;
    size_t count = 0;
    for (size_t index = 0; index < message->n_history; index++)
        if (index < FIRST_ATTEMPTS_KEPT || message->n_history - index < LAST_ATTEMPTS_KEPT)
            HOP_PUSH(arena, history, count, message->history[index]);
    HOP_PUSH(arena, history, count, attempt);
    message->history = history;
    message->n_history = count;
}

void hop_message_arrive(hop_message *message, int64_t wall_ms) {
    message->arrived_at_ms = wall_ms;
    message->failures = 0;
    message->retry_tick = 0;
    message->out_in_start = 0;
    message->is_doomed = false;
    message->lined_tick = 0;
}

void hop_message_begin_again(hop_message *message, int64_t wall_ms) {
    hop_message_arrive(message, wall_ms);
    message->earlier_attempts = message->attempts;
    /* After an attempt the message counts as redelivered anyway, and the flag would reroute it. */
    message->interrupted &= message->attempts == 0;
    message->unclean_stops = 0;
    message->failed_in_epoch = 0;
    message->is_aborted = false;
    message->timer = 0;
}

void hop_message_unbind(hop_message *message) {
    message->key = (char *)protobuf_c_empty_string;
    message->is_bound = false;
    message->instance = 0;
    message->is_fallback = false;
}

static const hop_operation_type *operation_of(const hop_message *message,
                                              const hop_service_type *service) {
    hop_error ignored;
    return service == NULL || service->operation_count == 0
               ? NULL
               : hop_service_find(service, message->operation, &ignored);
}

static void set_type(hop_message *message, const char *type, hop_arena *arena) {
    hop_terms *terms = hop_terms_copy(message->terms, arena);
    terms->type = (char *)type;
    message->terms = hop_terms_if_any(terms);
}

void hop_message_fit(hop_message *message, const hop_service_type *service, hop_arena *arena) {
    const hop_operation_type *operation = operation_of(message, service);
    bool is_answered = operation != NULL && !operation->is_one_way &&
                       *hop_message_terms(message)->reply_to != '\0';
    message->reply_type =
        (char *)(is_answered ? hop_type_layout(operation->output)->name : protobuf_c_empty_string);
    if (service != NULL && *service->name != '\0')
        set_type(message, "", arena);
}

const char *hop_message_type(const hop_message *message, const hop_service_type *service) {
    const char *own = hop_message_terms(message)->type;
    const hop_operation_type *operation = *own == '\0' ? operation_of(message, service) : NULL;
    return operation == NULL ? own : hop_type_layout(operation->input)->name;
}

void hop_message_keep_type(hop_message *message, const hop_service_type *service,
                           hop_arena *arena) {
    const char *type = hop_message_type(message, service);
    set_type(message, *type == '\0' && hop_service_is_sensitive(service) ? HOP_WITHHELD_TYPE : type,
             arena);
    message->reply_type = (char *)protobuf_c_empty_string;
}

const char *hop_reason_name(Twohop__Reason reason) {
    static const char *const names[] = {
        [TWOHOP__REASON__EXCEPTION] = "exception", [TWOHOP__REASON__REJECTED] = "rejected",
        [TWOHOP__REASON__CRASH] = "crash",         [TWOHOP__REASON__TIMEOUT] = "timeout",
        [TWOHOP__REASON__DECODE] = "decode",       [TWOHOP__REASON__SELECTOR] = "selector",
        [TWOHOP__REASON__REMOVED] = "removed",     [TWOHOP__REASON__EXPIRED] = "expired",
        [TWOHOP__REASON__UNROUTED] = "unrouted",
    };
    return (size_t)reason < HOP_COUNT(names) ? names[reason] : "unknown";
}
