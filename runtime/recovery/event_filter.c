#include "runtime/recovery/event_filter.h"

#include "runtime/base/headers.h"
#include "runtime/base/hint.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"

#include <strings.h>

typedef enum {
    ID,
    TIME,
    AGE,
    DESTINATION,
    COMPONENT,
    OPERATION,
    REASON,
    ERROR,
    ATTEMPTS,
    RESUMABLE,
    BUILD,
    HEADER,
    FIELD
} source;

typedef struct {
    source from;
    const char *name; /* Of a header; or a field's path. */
} event_key;

/* ---- Names */

static bool read_time(const char *text, hop_value *value, hop_error *error) {
    int64_t wall_ms = 0;
    bool is_time = hop_parse_time(text, &wall_ms, error);
    *value = hop_number_value(wall_ms);
    return is_time;
}

static bool read_duration(const char *text, hop_value *value, hop_error *error) {
    uint64_t duration_ms = 0;
    bool is_duration = hop_parse_duration(text, &duration_ms, error);
    *value = hop_number_value(duration_ms);
    return is_duration;
}

static bool read_reason(const char *text, hop_value *value, hop_error *error) {
    hop_hint hint = {.wanted = text};
    for (size_t index = 0; index < twohop__reason__descriptor.n_values; index++) {
        const char *name = hop_reason_name(twohop__reason__descriptor.values[index].value);
        *value = hop_text_value(hop_bytes_of_text(name));
        if (strcasecmp(name, text) == 0)
            return true;
        hop_hint_offer(&hint, name);
    }
    return hop_error_set(error, HOP_INVALID, "\"%.64s\" is no reason. %s", text,
                         hop_hint_sentence(&hint));
}

static const struct {
    const char *name;
    hop_meaning meaning;
} attributes[] = {
    [ID] = {"id", {.kind = HOP_VALUE_TEXT}},
    [TIME] = {"time", {.kind = HOP_VALUE_NUMBER, .read_text = read_time}},
    [AGE] = {"age", {.kind = HOP_VALUE_NUMBER, .read_text = read_duration}},
    [DESTINATION] = {"destination", {.kind = HOP_VALUE_TEXT}},
    [COMPONENT] = {"component", {.kind = HOP_VALUE_TEXT}},
    [OPERATION] = {"operation", {.kind = HOP_VALUE_TEXT}},
    [REASON] = {"reason", {.kind = HOP_VALUE_TEXT, .read_text = read_reason}},
    [ERROR] = {"error", {.kind = HOP_VALUE_TEXT}},
    [ATTEMPTS] = {"attempts", {.kind = HOP_VALUE_NUMBER}},
    [RESUMABLE] = {"resumable", {.kind = HOP_VALUE_BOOLEAN}},
    [BUILD] = {"build", {.kind = HOP_VALUE_TEXT}},
};

typedef struct {
    const char *path;
    hop_hint first_names; /* Of every type that has been tried. */
    bool has_first_name;  /* Some type does, and `error` says what is wrong after it. */
    hop_error error;
} path_search;

static bool leads_into(path_search *search, const hop_type *type) {
    hop_error error;
    if (hop_type_check_path(type, search->path, &error))
        return true;
    const ProtobufCMessageDescriptor *layout = hop_type_layout(type);
    for (size_t index = 0; index < layout->n_fields; index++) {
        hop_hint_offer(&search->first_names, layout->fields[index].name);
        if (hop_text_equals(layout->fields[index].name, search->first_names.wanted)) {
            search->has_first_name = true;
            search->error = error;
        }
    }
    return false;
}

/* An answer or a fault is a payload too, when it comes to a callback. */
static bool leads_into_operation(path_search *search, const hop_operation_type *operation) {
    bool is_found = leads_into(search, operation->input) || leads_into(search, operation->output);
    for (size_t index = 0; !is_found && index < operation->fault_count; index++)
        is_found = leads_into(search, operation->faults[index]);
    return is_found;
}

static bool leads_into_any(path_search *search, hop_event_types *types) {
    for (size_t index = 0; index < types->directory->count; index++) {
        const hop_service_type *service =
            hop_event_types_service(types, types->directory->queues[index]);
        for (size_t each = 0; service != NULL && each < service->operation_count; each++)
            if (leads_into_operation(search, &service->operations[each]))
                return true;
    }
    return false;
}

static bool check_path(hop_event_types *types, const char *path, hop_error *error) {
    const char *first_name = hop_arena_text(hop_transaction_arena(types->transaction),
                                            hop_bytes_at(path, strcspn(path, ".[")));
    path_search search = {.path = path, .first_names = {.wanted = first_name}};
    for (size_t index = 0; index < HOP_COUNT(attributes); index++)
        hop_hint_offer(&search.first_names, attributes[index].name);
    hop_hint_offer(&search.first_names, "headers");
    if (leads_into_any(&search, types))
        return true;
    if (search.has_first_name)
        return hop_error_set(error, HOP_INVALID, "%s", search.error.text);
    return hop_error_set(error, HOP_INVALID,
                         "no event or payload has \"%.64s\", and text takes ' quotes. %s",
                         first_name, hop_hint_sentence(&search.first_names));
}

static const char *after_prefix(const char *name, const char *prefix) {
    return strncasecmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

static bool look_up(void *types, const char *name, hop_meaning *meaning, hop_error *error) {
    event_key *key =
        HOP_NEW(hop_transaction_arena(((hop_event_types *)types)->transaction), event_key);
    for (source from = ID; from < HOP_COUNT(attributes); from++) {
        if (strcasecmp(attributes[from].name, name) == 0) {
            key->from = from;
            *meaning = attributes[from].meaning;
            meaning->key = key;
            return true;
        }
    }
    *meaning = (hop_meaning){.key = key};
    const char *header = after_prefix(name, "headers.");
    if (header != NULL) {
        *key = (event_key){HEADER, header};
        return hop_header_check((hop_header_field){header, ""}, error);
    }
    const char *path = after_prefix(name, "payload.");
    *key = (event_key){FIELD, path == NULL ? name : path};
    return check_path(types, key->name, error);
}

const hop_filter *hop_event_filter_parse(const char *text, hop_event_types *types,
                                         hop_error *error) {
    return hop_filter_parse(text, (hop_vocabulary){look_up, types},
                            hop_transaction_arena(types->transaction), error);
}

/* ---- Values */

typedef struct {
    const hop_event *event;
    hop_event_types *types;
    int64_t wall_ms;
    hop_id_text id;
    bool has_tried_to_decode;
    hop_decoded *payload; /* May be NULL even then. */
} event_subject;

static hop_value text_or_null(const char *text) {
    return text == NULL ? (hop_value){0} : hop_text_value(hop_bytes_of_text(text));
}

static hop_value value_of(event_subject *self, const event_key *key) {
    const hop_event *event = self->event;
    const hop_message *message = event->message;
    const hop_queue *queue = hop_directory_resolve(self->types->directory, event->destination);
    switch (key->from) {
    case ID:
        self->id = hop_id_format(hop_message_id_of(message));
        return text_or_null(self->id.text);
    case TIME:
        return hop_number_value(event->failed_at_ms);
    case AGE:
        return hop_number_value((long double)self->wall_ms - event->failed_at_ms);
    case DESTINATION:
        return text_or_null(queue == NULL ? NULL : hop_queue_record_of(queue)->name);
    case COMPONENT:
        return text_or_null(event->component);
    case OPERATION:
        return text_or_null(message->operation);
    case REASON:
        return text_or_null(hop_reason_name(event->reason));
    case ERROR:
        return text_or_null(event->error);
    case ATTEMPTS:
        return hop_number_value(message->attempts);
    case RESUMABLE:
        return hop_boolean_value(!message->is_abandoned);
    case BUILD:
        return text_or_null(
            message->n_history == 0 ? NULL : message->history[message->n_history - 1]->build);
    default:
        return text_or_null(hop_headers_find(hop_bytes_of_field(message->headers), key->name));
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
    const event_key *key = argument;
    if (key->from != FIELD)
        taker.take(taker.self, value_of(self, key));
    else if (payload_of(self) != NULL)
        hop_decoded_read(payload_of(self), key->name, taker);
}

bool hop_event_matches(const hop_event *event, const hop_filter *filter, hop_event_types *types,
                       int64_t wall_ms) {
    event_subject subject = {.event = event, .types = types, .wall_ms = wall_ms};
    bool matches = hop_filter_matches(filter, (hop_subject){read_values, &subject});
    hop_decoded_free(subject.payload);
    return matches;
}
