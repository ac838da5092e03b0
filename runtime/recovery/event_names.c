#include "runtime/recovery/event_names.h"

#include "runtime/base/headers.h"
#include "runtime/base/hint.h"
#include "runtime/base/text.h"
#include "runtime/filter/fields.h"
#include "runtime/filter/units.h"

#include <strings.h>

const char *hop_message_state_name(hop_message_state state) {
    static const char *const names[] = {
        [HOP_MESSAGE_READY] = "ready",
        [HOP_MESSAGE_IN_PROCESS] = "in_process",
        [HOP_MESSAGE_CONSUMED] = "consumed",
        [HOP_MESSAGE_AWAITING_ORDER] = "awaiting_order",
        [HOP_MESSAGE_SCHEDULED] = "scheduled",
        [HOP_MESSAGE_AWAITING_RETRY] = "awaiting_retry",
        [HOP_MESSAGE_SUSPENDED] = "suspended",
        [HOP_MESSAGE_NOT_RESUMABLE] = "suspended_not_resumable",
    };
    return names[state];
}

/* ---- What every event or message has */

/* Many payloads have an id too, and `id <> 'A'` would choose every event. */
static bool read_id(const char *text, hop_value *value, hop_error *error) {
    (void)value;
    hop_id id;
    return hop_id_parse(text, &id) || hop_error_set(error, HOP_INVALID,
                                                    "\"%.64s\" is no event's id, nor a message's. "
                                                    "For a field of that name, write payload.id",
                                                    text);
}

static const struct {
    const char *name;
    hop_meaning meaning;
    enum { OF_BOTH, OF_EVENTS, OF_MESSAGES } owner;
} attributes[] = {
    [HOP_EVENT_ID] = {"id", {.range.kind = HOP_VALUE_TEXT, .read_text = read_id}, OF_BOTH},
    [HOP_EVENT_TIME] = {"time", HOP_TIME_MEANING, OF_BOTH},
    [HOP_EVENT_AGE] = {"age", HOP_DURATION_MEANING, OF_BOTH},
    [HOP_EVENT_DESTINATION] = {"destination", {.range.kind = HOP_VALUE_TEXT}, OF_EVENTS},
    [HOP_EVENT_COMPONENT] = {"component", {.range.kind = HOP_VALUE_TEXT}, OF_EVENTS},
    [HOP_EVENT_OPERATION] = {"operation", {.range.kind = HOP_VALUE_TEXT}, OF_BOTH},
    [HOP_EVENT_REASON] = {"reason", {.range.kind = HOP_VALUE_TEXT}, OF_BOTH},
    [HOP_EVENT_ERROR] = {"error", {.range.kind = HOP_VALUE_TEXT}, OF_BOTH},
    [HOP_EVENT_ATTEMPTS] = {"attempts", {.range.kind = HOP_VALUE_NUMBER}, OF_BOTH},
    [HOP_EVENT_RESUMABLE] = {"resumable", {.range.kind = HOP_VALUE_BOOLEAN}, OF_EVENTS},
    [HOP_EVENT_BUILD] = {"build", {.range.kind = HOP_VALUE_TEXT}, OF_EVENTS},
    [HOP_EVENT_GROUP] = {"group", {.range.kind = HOP_VALUE_TEXT}, OF_EVENTS},
    [HOP_EVENT_TRACE] = {"trace", {.range.kind = HOP_VALUE_TEXT}, OF_BOTH},
    [HOP_EVENT_KEY] = {"key", {.range.kind = HOP_VALUE_TEXT}, OF_BOTH},
    [HOP_EVENT_STATE] = {"state", {.range.kind = HOP_VALUE_TEXT}, OF_MESSAGES},
    [HOP_EVENT_TYPE] = {"type", {.range.kind = HOP_VALUE_TEXT}, OF_MESSAGES},
    [HOP_EVENT_ORIGIN] = {"origin", {.range.kind = HOP_VALUE_TEXT}, OF_MESSAGES},
};

static bool has_attribute(const hop_event_names *names, size_t part) {
    return attributes[part].owner != (names->is_of_messages ? OF_EVENTS : OF_MESSAGES);
}

/* Components and operations have no such list: an event may name one that the module has lost, or
 * never had. */
static void list_choices(hop_event_part part, const hop_directory *directory,
                         hop_value_range *range, hop_arena *arena) {
    const ProtobufCEnumDescriptor *reasons = &twohop__reason__descriptor;
    for (size_t index = 0; part == HOP_EVENT_REASON && index < reasons->n_values; index++)
        hop_range_add_choice(range, hop_reason_name(reasons->values[index].value), arena);
    for (size_t index = 0; part == HOP_EVENT_DESTINATION && index < directory->count; index++)
        hop_range_add_choice(range, hop_queue_record_of(directory->queues[index])->name, arena);
    for (hop_message_state state = 0; part == HOP_EVENT_STATE && state <= HOP_MESSAGE_NOT_RESUMABLE;
         state++)
        hop_range_add_choice(range, hop_message_state_name(state), arena);
}

/* ---- The fields of payloads */

/* An answer or a fault is a payload too, when it comes to a callback. */
static void search_service(hop_field_search *search, const hop_service_type *service) {
    for (size_t index = 0; service != NULL && index < service->operation_count; index++) {
        const hop_operation_type *operation = &service->operations[index];
        hop_field_search_add(search, operation->input);
        hop_field_search_add(search, operation->output);
        for (size_t fault = 0; fault < operation->fault_count; fault++)
            hop_field_search_add(search, operation->faults[fault]);
    }
}

static bool find_field(hop_event_names *names, const char *path, hop_value_range *range,
                       hop_error *error) {
    const hop_event_types *types = names->types;
    hop_arena *arena = hop_transaction_arena(types->transaction);
    hop_field_search search;
    hop_field_search_begin(&search, path, arena);
    for (size_t index = 0; index < HOP_COUNT(attributes); index++)
        if (has_attribute(names, index))
            hop_hint_offer(&search.first_names, attributes[index].name);
    for (size_t index = 0; index < types->directory->count; index++)
        search_service(&search, hop_event_types_service(types, types->directory->queues[index]));
    *range = search.range;
    names->has_sensitive |= search.is_sensitive;
    if (search.is_found)
        return true;
    if (search.has_first_name)
        return hop_error_set(error, HOP_INVALID, "%s", search.error.text);
    return hop_error_set(
        error, HOP_INVALID,
        "no %s or payload has \"%.64s\" (text takes ' quotes, and a header is headers.NAME). %s",
        names->is_of_messages ? "message" : "event", search.first_names.wanted,
        hop_hint_sentence(&search.first_names));
}

/* ---- Any name */

static hop_event_key key_of(const hop_event_names *names, const char *name) {
    for (hop_event_part part = HOP_EVENT_ID; part < HOP_COUNT(attributes); part++)
        if (has_attribute(names, part) && strcasecmp(attributes[part].name, name) == 0)
            return (hop_event_key){.from = part};
    const char *header = hop_name_after(name, "headers.");
    const char *path = hop_name_after(name, "payload.");
    if (header != NULL)
        return (hop_event_key){HOP_EVENT_HEADER, header};
    return (hop_event_key){HOP_EVENT_FIELD, path == NULL ? name : path};
}

static bool look_up(void *self, const char *name, hop_meaning *meaning, hop_error *error) {
    hop_event_names *names = self;
    const hop_event_types *types = names->types;
    hop_arena *arena = hop_transaction_arena(types->transaction);
    hop_event_key *key = HOP_NEW(arena, hop_event_key);
    *key = key_of(names, name);
    *meaning = key->from < HOP_COUNT(attributes) ? attributes[key->from].meaning
                                                 : (hop_meaning){.range.kind = HOP_VALUE_TEXT};
    meaning->key = key;
    if (key->from == HOP_EVENT_FIELD)
        return find_field(names, key->name, &meaning->range, error);
    if (key->from == HOP_EVENT_HEADER)
        return hop_header_check((hop_header_field){key->name, ""}, error);
    list_choices(key->from, types->directory, &meaning->range, arena);
    return true;
}

hop_vocabulary hop_event_vocabulary(hop_event_names *names) {
    return (hop_vocabulary){look_up, names};
}
