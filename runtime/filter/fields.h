/* What a filter can know of a payload's field, when the payload may be of several types. */
#pragma once

#include "runtime/base/hint.h"
#include "runtime/schema/schema.h"

typedef struct {
    const char *path;
    hop_arena *arena;
    bool is_found;
    bool is_sensitive;     /* In some type. */
    hop_value_range range; /* Over all the types that have it. */
    hop_hint first_names;  /* What the path could have begun with. */
    bool has_first_name;   /* Some type does, and `error` says what is wrong after it. */
    hop_error error;
} hop_field_search;

void hop_field_search_begin(hop_field_search *search, const char *path, hop_arena *arena);

/* Returns whether `type` has the field. */
bool hop_field_search_add(hop_field_search *search, const hop_type *type);

/* Adds `choice`, unless the range has it. */
void hop_range_add_choice(hop_value_range *range, const char *choice, hop_arena *arena);

/* What follows `prefix`, which may be in any letter case; or NULL. */
const char *hop_name_after(const char *name, const char *prefix);
