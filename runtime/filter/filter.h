/* The one filter language: SQL-92 conditions, as docs/filters.md describes them. It knows no names
 * of its own: a vocabulary says what they mean, and a subject gives their values. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/error.h"
#include "runtime/base/value.h"

typedef struct hop_filter hop_filter;

typedef struct {
    const void *key; /* What the subject will be asked for. */
    hop_value_range range;
    /* Checks or converts a quoted text that the name is compared with. May be NULL. */
    bool (*read_text)(const char *text, hop_value *value, hop_error *error);
    /* If set, the name has a unit, and is compared with nothing but a quoted text such as this. */
    const char *example;
} hop_meaning;

typedef struct {
    /* Sets HOP_INVALID for a name that means nothing. `name` lasts as long as the filter. */
    bool (*look_up)(void *self, const char *name, hop_meaning *meaning, hop_error *error);
    void *self;
} hop_vocabulary;

typedef struct {
    /* Gives `taker` each value that the name has: many for a list, and perhaps none. */
    void (*read)(void *self, const void *key, hop_value_taker taker);
    void *self;
} hop_subject;

/* Returns the filter, in `arena`; or NULL with HOP_INVALID, which names the column. */
HOP_MUST_USE const hop_filter *hop_filter_parse(const char *text, hop_vocabulary vocabulary,
                                                hop_arena *arena, hop_error *error);

/* Returns a filter that parses with each text and number in it as HOP_MASK. */
HOP_NEVER_NULL char *hop_filter_mask(const char *text, hop_arena *arena);

/* Whether the condition is true, and so neither false nor unknown. It allocates nothing. */
bool hop_filter_matches(const hop_filter *filter, hop_subject subject);
