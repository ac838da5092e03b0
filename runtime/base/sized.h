/* The public structs that begin with their own size, so that they can grow. */
#pragma once

#include <string.h>

#include "runtime/base/bounds.h"

/* Fills `whole` from `given`, which may be NULL or of another release. What it lacks is zero. */
static inline void hop_read_sized(void *whole, size_t whole_size, const void *given) {
    memset(whole, 0, whole_size);
    if (given != NULL)
        memcpy(whole, given, hop_min(*(const size_t *)given, whole_size));
}
