/* The one error type. A function that can fail returns false or NULL and fills its last parameter
 * with a text for people: where, what, and what to do. The text may quote any bytes. */
#pragma once

#include <stdbool.h>

#include "runtime/base/attributes.h"

typedef enum {
    HOP_NO_ERROR,
    HOP_INVALID,         /* The input is wrong. */
    HOP_USAGE,           /* The command line or the descriptor is wrong. */
    HOP_CONFLICT,        /* The input is right, but not for things as they stand. */
    HOP_STORE_FAILED,    /* The store did not take or give what was asked. */
    HOP_SYSTEM_FAILED,   /* The operating system refused. */
    HOP_UNREACHABLE,     /* No engine answered, and nothing was done. */
    HOP_FAULTED,         /* A call was answered with a fault. */
    HOP_OUTCOME_UNKNOWN, /* No engine answered, but it may have been done. */
} hop_error_code;

typedef struct {
    hop_error_code code;
    char text[1024];
} hop_error;

/* All three return false, so that a failing function can end with `return hop_error_set(...)`. */
HOP_PRINTF(3, 4) bool hop_error_set(hop_error *error, hop_error_code code, const char *format, ...);

/* Sets HOP_SYSTEM_FAILED, and ends the text with what errno says. */
HOP_PRINTF(2, 3) bool hop_error_set_errno(hop_error *error, const char *format, ...);

/* Puts the place in front of an error that is already set. */
HOP_PRINTF(2, 3) bool hop_error_prefix(hop_error *error, const char *format, ...);
