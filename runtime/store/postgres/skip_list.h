/* Items in the order of their keys, found, added and removed in logarithmic time. */
#pragma once

#include "runtime/base/attributes.h"
#include "runtime/base/bytes.h"
#include "runtime/base/random.h"

#define HOP_SKIP_LEVELS 12

/* The first member of each item. */
typedef struct hop_skip_node hop_skip_node;
struct hop_skip_node {
    hop_bytes key;
    size_t height;
    hop_skip_node **next; /* On each level. The lowest has every item. */
};

typedef struct {
    hop_skip_node *head; /* A zeroed item with an empty key, which is always there. */
    size_t item_size;
    hop_random random;
} hop_skip_list;

/* Where a key is, or would be: the last item below it on each level. It lasts until the list is
 * changed through another place. */
typedef struct {
    hop_skip_node *before[HOP_SKIP_LEVELS];
} hop_skip_place;

hop_skip_list hop_skip_list_new(size_t item_size);
void hop_skip_list_free(hop_skip_list *list);

hop_skip_place hop_skip_list_find(const hop_skip_list *list, hop_bytes key);

/* Returns a new, zeroed item with a copy of `key`, which has to belong at `place`. */
HOP_NEVER_NULL void *hop_skip_list_insert(hop_skip_list *list, const hop_skip_place *place,
                                          hop_bytes key);

/* Both are about the item after `place`, which has to exist. One frees it, one moves past it. */
void hop_skip_place_remove(const hop_skip_place *place);
void hop_skip_place_advance(hop_skip_place *place);
