#include "runtime/filter/selector.h"

#include "runtime/base/headers.h"
#include "runtime/filter/fields.h"

#include <strings.h>

typedef struct {
    enum { OPERATION, HEADER, FIELD } from;
    const char *name;       /* Of a header; or a field's path. */
    const hop_type **types; /* Those in which the field is promoted. */
    size_t type_count;
} selector_key;

typedef struct {
    const hop_service_type *service;
    hop_arena *arena;
} selector_names;

static const char *suggest_field(const hop_service_type *service, hop_hint *hint) {
    for (size_t index = 0; index < service->operation_count; index++) {
        const hop_type *type = service->operations[index].input;
        const ProtobufCMessageDescriptor *layout = hop_type_layout(type);
        for (size_t field = 0; field < layout->n_fields; field++)
            if (hop_type_is_promoted_at(type, layout->fields[field].name))
                hop_hint_offer(hint, layout->fields[field].name);
    }
    return hop_hint_sentence(hint);
}

static bool explain_missing_field(const hop_field_search *search, const hop_service_type *service,
                                  hop_error *error) {
    hop_hint hint = {.wanted = search->first_names.wanted};
    hop_hint_offer(&hint, "operation");
    if (search->is_found)
        return hop_error_set(
            error, HOP_INVALID,
            "field \"%.64s\" is not promoted. Mark it [(twohop.promote) = true] in "
            "its .proto file",
            search->path);
    if (search->has_first_name)
        return hop_error_set(error, HOP_INVALID, "%s", search->error.text);
    return hop_error_set(
        error, HOP_INVALID,
        "no message of the topic has \"%.64s\" (text takes ' quotes, and a header is "
        "headers.NAME). %s",
        hint.wanted, suggest_field(service, &hint));
}

static bool find_field(const selector_names *names, selector_key *key, hop_value_range *range,
                       hop_error *error) {
    hop_field_search search;
    hop_field_search_begin(&search, key->name, names->arena);
    for (size_t index = 0; index < names->service->operation_count; index++) {
        const hop_type *type = names->service->operations[index].input;
        if (hop_field_search_add(&search, type) && hop_type_is_promoted_at(type, key->name))
            HOP_PUSH(names->arena, key->types, key->type_count, type);
    }
    *range = search.range;
    return key->type_count > 0 || explain_missing_field(&search, names->service, error);
}

static selector_key key_of(const char *name) {
    const char *header = hop_name_after(name, "headers.");
    const char *path = hop_name_after(name, "payload.");
    if (strcasecmp(name, "operation") == 0)
        return (selector_key){.from = OPERATION};
    if (header != NULL)
        return (selector_key){.from = HEADER, .name = header};
    return (selector_key){.from = FIELD, .name = path == NULL ? name : path};
}

static bool look_up(void *self, const char *name, hop_meaning *meaning, hop_error *error) {
    const selector_names *names = self;
    selector_key *key = HOP_NEW(names->arena, selector_key);
    *key = key_of(name);
    *meaning = (hop_meaning){.key = key, .range.kind = HOP_VALUE_TEXT};
    if (key->from == FIELD)
        return find_field(names, key, &meaning->range, error);
    if (key->from == HEADER)
        return hop_header_check((hop_header_field){key->name, ""}, error);
    for (size_t index = 0; index < names->service->operation_count; index++)
        hop_range_add_choice(&meaning->range, names->service->operations[index].name, names->arena);
    return true;
}

const hop_filter *hop_selector_parse(const char *text, const hop_service_type *service,
                                     hop_arena *arena, hop_error *error) {
    selector_names names = {service, arena};
    return hop_filter_parse(text, (hop_vocabulary){look_up, &names}, arena, error);
}

static bool is_promoted_in(const selector_key *key, const hop_type *type) {
    for (size_t index = 0; index < key->type_count; index++)
        if (key->types[index] == type)
            return true;
    return false;
}

static void read_field(hop_candidate *candidate, const selector_key *key, hop_value_taker taker) {
    if (!is_promoted_in(key, candidate->operation->input))
        return;
    if (!candidate->has_tried_to_decode)
        candidate->decoded = hop_decoded_new(candidate->operation->input, candidate->payload);
    candidate->has_tried_to_decode = true;
    if (candidate->decoded != NULL)
        hop_decoded_read(candidate->decoded, key->name, taker);
}

static void read_values(void *self, const void *argument, hop_value_taker taker) {
    hop_candidate *candidate = self;
    const selector_key *key = argument;
    if (key->from == FIELD) {
        read_field(candidate, key, taker);
        return;
    }
    const char *text = key->from == OPERATION ? candidate->operation->name
                                              : hop_headers_find(candidate->headers, key->name);
    if (text != NULL)
        taker.take(taker.self, hop_text_value(hop_bytes_of_text(text)));
}

bool hop_selector_takes(const hop_filter *selector, hop_candidate *candidate) {
    return selector == NULL || hop_filter_matches(selector, (hop_subject){read_values, candidate});
}

void hop_candidate_finish(hop_candidate *candidate) {
    hop_decoded_free(candidate->decoded);
}
