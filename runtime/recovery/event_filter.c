#include "runtime/recovery/event_filter.h"

#include "runtime/base/headers.h"
#include "runtime/recovery/groups.h"

static const hop_filter *parse(const char *text, hop_event_names names, bool *is_sensitive,
                               hop_error *error) {
    const hop_filter *filter = hop_filter_parse(
        text, hop_event_vocabulary(&names), hop_transaction_arena(names.types->transaction), error);
    *is_sensitive = names.has_sensitive;
    return filter;
}

const hop_filter *hop_event_filter_parse(const char *text, const hop_event_types *types,
                                         bool *is_sensitive, hop_error *error) {
    return parse(text, (hop_event_names){.types = types}, is_sensitive, error);
}

const hop_filter *hop_message_filter_parse(const char *text, const hop_event_types *types,
                                           bool *is_sensitive, hop_error *error) {
    return parse(text, (hop_event_names){.types = types, .is_of_messages = true}, is_sensitive,
                 error);
}

hop_message_facts hop_message_facts_of(const hop_event_types *types, const hop_queue *queue,
                                       hop_message *message, hop_message_state state) {
    hop_bytes headers = hop_bytes_of_field(message->headers);
    hop_message_facts facts = {.event = TWOHOP__STORE__FAILED_EVENT__INIT,
                               .state = state,
                               .attempts = message->attempts - message->earlier_attempts,
                               .reason = hop_headers_find(headers, HOP_ORIGIN_REASON_HEADER),
                               .error = hop_headers_find(headers, HOP_ORIGIN_ERROR_HEADER)};
    facts.event.message = message;
    facts.event.destination = hop_queue_record_of(queue)->number;
    if (facts.reason == NULL && facts.attempts > 0 && message->n_history > 0) {
        const Twohop__Attempt *last = message->history[message->n_history - 1];
        facts.reason = hop_reason_name(last->reason);
        facts.error = last->error;
    }
    hop_error ignored;
    const char *own_type = hop_message_terms(message)->type;
    const hop_type *type = *own_type == '\0' ? hop_event_type(types, &facts.event, &ignored) : NULL;
    if (type != NULL || *own_type != '\0')
        facts.type = type != NULL ? hop_type_layout(type)->name : own_type;
    return facts;
}

typedef struct {
    const hop_event *event;
    const hop_message_facts *facts; /* NULL for a failed event. */
    const hop_event_types *types;
    int64_t wall_ms;
    hop_id_text id;
    hop_group_text group;
    hop_trace_text trace;
    bool has_tried_to_decode;
    hop_decoded *payload; /* May be NULL even then. */
} event_subject;

static hop_value text_or_null(const char *text) {
    return text == NULL ? (hop_value){0} : hop_text_value(hop_bytes_of_text(text));
}

static hop_value value_of(event_subject *self, const hop_event_key *key) {
    const hop_event *event = self->event;
    const hop_message *message = event->message;
    const hop_queue *queue = hop_directory_resolve(self->types->directory, event->destination);
    switch (key->from) {
    case HOP_EVENT_ID:
        self->id = hop_id_format(hop_message_id_of(message));
        return text_or_null(self->id.text);
    case HOP_EVENT_TIME:
        return hop_number_value(event->failed_at_ms);
    case HOP_EVENT_AGE:
        return hop_number_value((long double)self->wall_ms - event->failed_at_ms);
    case HOP_EVENT_DESTINATION:
        return text_or_null(queue == NULL ? NULL : hop_queue_record_of(queue)->name);
    case HOP_EVENT_COMPONENT:
        return text_or_null(event->component);
    case HOP_EVENT_OPERATION:
        return text_or_null(message->operation);
    case HOP_EVENT_REASON:
        return text_or_null(hop_reason_name(event->reason));
    case HOP_EVENT_ERROR:
        return text_or_null(event->error);
    case HOP_EVENT_ATTEMPTS:
        return hop_number_value(message->attempts);
    case HOP_EVENT_RESUMABLE:
        return hop_boolean_value(hop_message_is_resumable(message));
    case HOP_EVENT_KEY:
        return text_or_null(*message->key == '\0' ? NULL : message->key);
    case HOP_EVENT_BUILD:
        return text_or_null(
            message->n_history == 0 ? NULL : message->history[message->n_history - 1]->build);
    case HOP_EVENT_GROUP:
        self->group = hop_group_format(event->group);
        return text_or_null(self->group.text);
    case HOP_EVENT_TRACE:
        self->trace = hop_trace_format(hop_message_trace(message));
        return text_or_null(self->trace.text);
    default:
        return text_or_null(hop_headers_find(hop_bytes_of_field(message->headers), key->name));
    }
}

static hop_value value_of_message(event_subject *self, const hop_event_key *key) {
    const hop_message_facts *facts = self->facts;
    const hop_message *message = facts->event.message;
    switch (key->from) {
    case HOP_EVENT_TIME:
        return hop_number_value(message->arrived_at_ms);
    case HOP_EVENT_AGE:
        return hop_number_value((long double)self->wall_ms - message->arrived_at_ms);
    case HOP_EVENT_REASON:
        return text_or_null(facts->reason);
    case HOP_EVENT_ERROR:
        return text_or_null(facts->error);
    case HOP_EVENT_ATTEMPTS:
        return hop_number_value(facts->attempts);
    case HOP_EVENT_STATE:
        return text_or_null(hop_message_state_name(facts->state));
    case HOP_EVENT_TYPE:
        return text_or_null(facts->type);
    case HOP_EVENT_ORIGIN:
        return text_or_null(
            hop_headers_find(hop_bytes_of_field(message->headers), HOP_ORIGIN_HEADER));
    default:
        return value_of(self, key);
    }
}

static const hop_decoded *payload_of(event_subject *self) {
    if (self->has_tried_to_decode)
        return self->payload;
    self->has_tried_to_decode = true;
    hop_error ignored;
    const hop_type *type = hop_event_type(self->types, self->event, &ignored);
    if (type != NULL)
        self->payload = hop_decoded_new(
            type, hop_message_payload(self->types->transaction, self->event->message));
    return self->payload;
}

static void read_values(void *self, const void *argument, hop_value_taker taker) {
    const hop_event_key *key = argument;
    const event_subject *subject = self;
    if (key->from != HOP_EVENT_FIELD)
        taker.take(taker.self, (subject->facts == NULL ? value_of : value_of_message)(self, key));
    else if (payload_of(self) != NULL)
        hop_decoded_read(payload_of(self), key->name, taker);
}

static bool matches(event_subject subject, const hop_filter *filter) {
    bool is_match = hop_filter_matches(filter, (hop_subject){read_values, &subject});
    hop_decoded_free(subject.payload);
    return is_match;
}

bool hop_event_matches(const hop_event *event, const hop_filter *filter,
                       const hop_event_types *types, int64_t wall_ms) {
    return matches((event_subject){.event = event, .types = types, .wall_ms = wall_ms}, filter);
}

bool hop_message_matches(const hop_message_facts *facts, const hop_filter *filter,
                         const hop_event_types *types, int64_t wall_ms) {
    return matches(
        (event_subject){.event = &facts->event, .facts = facts, .types = types, .wall_ms = wall_ms},
        filter);
}
