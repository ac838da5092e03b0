#include "runtime/filter/fields.h"

#include "runtime/base/text.h"

#include <strings.h>

void hop_field_search_begin(hop_field_search *search, const char *path, hop_arena *arena) {
    const char *first_name = hop_arena_text(arena, hop_bytes_at(path, strcspn(path, ".[")));
    *search =
        (hop_field_search){.path = path, .arena = arena, .first_names = {.wanted = first_name}};
}

void hop_range_add_choice(hop_value_range *range, const char *choice, hop_arena *arena) {
    for (size_t index = 0; index < range->choice_count; index++)
        if (hop_text_equals(range->choices[index], choice))
            return;
    HOP_PUSH(arena, range->choices, range->choice_count, choice);
}

static void widen_range(hop_field_search *search, hop_value_range more) {
    hop_value_range *range = &search->range;
    bool has_choices = more.choice_count > 0 && (!search->is_found || range->choice_count > 0);
    range->kind = !search->is_found || range->kind == more.kind ? more.kind : HOP_VALUE_NULL;
    search->is_found = true;
    if (!has_choices)
        range->choice_count = 0;
    for (size_t index = 0; has_choices && index < more.choice_count; index++)
        hop_range_add_choice(range, more.choices[index], search->arena);
}

bool hop_field_search_add(hop_field_search *search, const hop_type *type) {
    hop_value_range range;
    hop_error error;
    if (hop_type_range_at(type, search->path, &range, search->arena, &error)) {
        widen_range(search, range);
        search->is_sensitive |= hop_type_is_sensitive_at(type, search->path);
        return true;
    }
    const ProtobufCMessageDescriptor *layout = hop_type_layout(type);
    for (size_t index = 0; !search->is_found && index < layout->n_fields; index++) {
        hop_hint_offer(&search->first_names, layout->fields[index].name);
        if (hop_text_equals(layout->fields[index].name, search->first_names.wanted)) {
            search->has_first_name = true;
            search->error = error;
        }
    }
    return false;
}

const char *hop_name_after(const char *name, const char *prefix) {
    return strncasecmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}
