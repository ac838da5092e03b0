/* The operations that the tests' consumers have in common. */
#pragma once

#include <stddef.h>

static inline const char *no_obstacle(void *self, size_t destination) {
    (void)self;
    (void)destination;
    return NULL;
}

static inline size_t one_worker(void *self) {
    (void)self;
    return 1;
}
