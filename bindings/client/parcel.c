#include "bindings/client/parcel.h"

#include "components/container/send_options.h"
#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
#include "runtime/schema/wire_headers.h"

bool hop_is_client_name(const char *name) {
    return name != NULL && strlen(name) <= HOP_MAX_NAME_LENGTH &&
           hop_is_text(hop_bytes_of_text(name));
}

static bool is_for_queue(const hop_parcel_draft *parcel) {
    return parcel->destination != NULL &&
           hop_text_starts_with(parcel->destination, HOP_QUEUE_PREFIX);
}

static bool check_call_options(const hop_send_options *options, hop_error *error) {
    if (options->delay_ms != 0)
        return hop_error_set(error, HOP_INVALID, "a call cannot have a delay");
    return !hop_send_options_have_terms(options) ||
           hop_error_set(error, HOP_INVALID,
                         "a call cannot have expires_ms, best_effort, report, discard or "
                         "reply_to. They are for a send");
}

static bool check_key(const hop_parcel_draft *parcel, hop_error *error) {
    const char *key = parcel->options.idempotency_key;
    return key == NULL || (parcel->is_call && hop_is_text(hop_bytes_of_text(key))) ||
           hop_error_set(error, HOP_INVALID,
                         "an idempotency_key is UTF-8, and only for a call. A send is stored "
                         "once without");
}

/* A queue with no service tells its consumers, and any other queue or topic holds it to its own. */
static bool add_type(hop_parcel_draft *parcel, hop_arena *arena, hop_error *error) {
    const char *type =
        parcel->message != NULL ? parcel->message->descriptor->name : parcel->options.type;
    if (type == NULL ||
        !(is_for_queue(parcel) || hop_text_starts_with(parcel->destination, HOP_TOPIC_PREFIX)) ||
        parcel->is_call)
        return true;
    parcel->terms = hop_terms_copy(parcel->terms, arena);
    parcel->terms->type = (char *)type;
    return hop_terms_check(parcel->terms, parcel->options.delay_ms, error);
}

bool hop_parcel_check(hop_parcel_draft *parcel, uint64_t max_message_size, hop_arena *arena,
                      hop_error *error) {
    if (parcel->operation == NULL && is_for_queue(parcel))
        parcel->operation = "";
    if (parcel->operation == NULL && parcel->destination != NULL)
        return hop_error_set(error, HOP_INVALID,
                             "the operation is NULL, which only a queue with no service takes");
    if (!hop_is_client_name(parcel->destination) || !hop_is_client_name(parcel->operation))
        return hop_error_set(error, HOP_INVALID,
                             "the names of an export and an operation are UTF-8, within the limit "
                             "of %d bytes",
                             HOP_MAX_NAME_LENGTH);
    if (parcel->size > max_message_size)
        return hop_error_set(error, HOP_INVALID,
                             "a message of %zu bytes is past the max_message_size of %s",
                             parcel->size, hop_format_size(max_message_size).text);
    if (parcel->message == NULL && parcel->bytes == NULL && parcel->size > 0)
        return hop_error_set(error, HOP_INVALID, "the bytes are NULL, but their size is not 0");
    if (parcel->options.name != NULL)
        return hop_error_set(error, HOP_INVALID, "a name is only for the timer of an instance");
    return (!parcel->is_call || check_call_options(&parcel->options, error)) &&
           check_key(parcel, error) &&
           hop_read_send_options(&parcel->options, arena, &parcel->headers, &parcel->terms,
                                 error) &&
           add_type(parcel, arena, error);
}

void hop_parcel_write_payload(const hop_parcel_draft *parcel, uint8_t *target) {
    if (parcel->message != NULL)
        protobuf_c_message_pack(parcel->message, target);
    else
        hop_bytes_write(target, hop_bytes_at(parcel->bytes, parcel->size));
}

static char *copy_text(const char *text, hop_arena *arena) {
    return hop_arena_text(arena, hop_bytes_of_text(text));
}

Twohop__Wire__Message *hop_parcel_to_envelope(const hop_parcel_draft *parcel, hop_arena *arena) {
    Twohop__Wire__Message *message = hop_arena_message(arena, &twohop__wire__message__descriptor);
    message->export_name = copy_text(parcel->destination, arena);
    message->operation = copy_text(parcel->operation, arena);
    message->delay_ms = parcel->options.delay_ms;
    if (parcel->terms != NULL) {
        message->terms = hop_terms_copy(parcel->terms, arena);
        message->terms->reply_to = copy_text(parcel->terms->reply_to, arena);
        message->terms->type = copy_text(parcel->terms->type, arena);
    }
    if (parcel->headers.size > 0)
        message->headers =
            hop_headers_to_wire(hop_arena_copy(arena, parcel->headers), &message->n_headers, arena);
    return message;
}

Twohop__Wire__Message *hop_parcel_to_wire(const hop_parcel_draft *parcel, hop_arena *arena) {
    Twohop__Wire__Message *message = hop_parcel_to_envelope(parcel, arena);
    message->payload.data = hop_arena_take(arena, parcel->size);
    message->payload.len = parcel->size;
    hop_parcel_write_payload(parcel, message->payload.data);
    return message;
}
