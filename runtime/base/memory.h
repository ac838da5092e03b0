/* Heap memory. Running out of it ends the process: all that was confirmed is on disk, so a restart
 * is safer than any recovery that could be written for each allocation. Release with free(). */
#pragma once

#include <stddef.h>

#include "runtime/base/attributes.h"

/* Returns `count` zeroed items. */
HOP_NEVER_NULL void *hop_allocate(size_t count, size_t item_size);

/* As realloc(): new bytes are not zeroed, and `memory` may be NULL. */
HOP_NEVER_NULL void *hop_reallocate(void *memory, size_t size);
