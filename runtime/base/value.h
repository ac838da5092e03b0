/* One plain value, as a filter sees it. */
#pragma once

#include "runtime/base/bytes.h"

#include <float.h>

typedef enum {
    HOP_VALUE_NULL,
    HOP_VALUE_BOOLEAN,
    HOP_VALUE_NUMBER,
    HOP_VALUE_TEXT,
    HOP_VALUE_MESSAGE, /* All that is known of it is that it is there. */
} hop_value_kind;

/* What is known of a name's values before any is read. */
typedef struct {
    hop_value_kind kind;  /* HOP_VALUE_NULL if they may be of any. */
    const char **choices; /* Every text that they can be, if there are few. */
    size_t choice_count;
} hop_value_range;

#if LDBL_MANT_DIG < 64
#error "a long double has to hold every 64-bit integer"
#endif

typedef struct {
    long double number; /* A boolean is 0 or 1. */
    hop_bytes text;     /* Borrowed. */
    hop_value_kind kind;
} hop_value;

/* Takes values one by one, until `take` returns false. */
typedef struct {
    bool (*take)(void *self, hop_value value);
    void *self;
} hop_value_taker;

hop_value hop_boolean_value(bool is_true);
hop_value hop_number_value(long double number);
hop_value hop_text_value(hop_bytes text);

/* The decimal number that all of `text` spells, or a null value. A fraction is rounded as a double
 * is, so that 0.1 equals a field that was given 0.1. */
hop_value hop_spelled_number(hop_bytes text);
