#include "runtime/base/memory.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/base/bounds.h"

static void *or_abort(void *memory) {
    if (memory != NULL)
        return memory;
    fputs("twohop: out of memory\n", stderr);
    abort();
}

void *hop_allocate(size_t count, size_t item_size) {
    return or_abort(calloc(hop_max(count, 1), item_size));
}

void *hop_reallocate(void *memory, size_t size) {
    return or_abort(realloc(memory, hop_max(size, 1)));
}
