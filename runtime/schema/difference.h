/* How one payload's JSON differs from another's, field by field. */
#pragma once

#include "runtime/schema/json_walk.h"
#include "twohop/remedy.pb-c.h"

typedef Twohop__Remedy__Change hop_change;

/* A zeroed list is empty. Past a limit it ends with a change of the field "...". */
typedef struct {
    hop_change **items;
    size_t count;
} hop_changes;

/* Both texts are cut short. */
void hop_changes_add(hop_changes *changes, const char *field, hop_bytes before, hop_bytes after,
                     hop_arena *arena);

/* Adds each value that differs, under a path such as `items[2].count`, and masked. */
void hop_changes_find(hop_changes *changes, hop_json_part before, hop_json_part after,
                      hop_arena *arena);
