/* A payload's JSON, taken apart beside its type. The parts are pieces of the text, so that a number
 * keeps its spelling. The text has to be sound JSON. */
#pragma once

#include "runtime/schema/schema.h"

typedef struct {
    hop_bytes key;        /* Within its quotes. Empty for an item of a list. */
    hop_bytes text;       /* Empty for a value that is not there. */
    const char *field;    /* Its name in the .proto file; NULL for an item of a list or a map. */
    const hop_type *type; /* Of the message that it is, or of those that it holds; or NULL. */
    bool is_collection;   /* A list or a map. */
    bool is_sensitive;
} hop_json_part;

typedef struct {
    hop_json_part *items;
    size_t count;
} hop_json_parts;

hop_json_part hop_json_whole(const hop_type *type, hop_bytes json);

static inline bool hop_json_is_list(hop_json_part part) {
    return part.text.size > 0 && part.text.data[0] == '[';
}

static inline bool hop_json_is_object(hop_json_part part) {
    return part.text.size > 0 && part.text.data[0] == '{';
}

/* The items of a list, or the members of an object. Anything else has none. */
hop_json_parts hop_json_split(hop_json_part whole, hop_arena *arena);

/* Orders the members of an object, whichever spelling of a field's name they have. */
void hop_json_sort(hop_json_parts parts);
int hop_json_compare_keys(const void *left, const void *right);

/* The text of `whole`, with `parts` in place of its own. */
hop_bytes hop_json_join(hop_json_part whole, hop_json_parts parts, hop_arena *arena);
