/* A filter as the parser leaves it. Each part is a filter itself. */
#pragma once

#include "runtime/filter/filter.h"
#include "runtime/filter/like.h"

typedef enum {
    HOP_FILTER_LITERAL,
    HOP_FILTER_NAME,
    HOP_FILTER_ARITHMETIC,
    HOP_FILTER_NOT,
    HOP_FILTER_AND,
    HOP_FILTER_OR,
    /* These test each value of their first operand. */
    HOP_FILTER_COMPARISON, /* With any of the others, so that it serves for IN too. */
    HOP_FILTER_BETWEEN,
    HOP_FILTER_LIKE,
    HOP_FILTER_IS_SET,
} hop_filter_form;

/* Bits, so that a comparison is a set of them. No bit means that two values have no order. */
enum { HOP_LESS = 1, HOP_EQUAL = 2, HOP_GREATER = 4 };

struct hop_filter {
    hop_filter_form form;
    size_t column;
    hop_filter **operands;
    size_t operand_count;
    union {
        hop_value literal;
        hop_meaning meaning;
        char sign;       /* Of arithmetic. */
        unsigned orders; /* That make a comparison true. */
        hop_pattern pattern;
    };
};

/* typing.c: refuses what could never be true for the kinds of its parts, and converts quoted texts
 * to the kind of what they are compared with. */
HOP_MUST_USE bool hop_filter_check(hop_filter *filter, hop_error *error);
