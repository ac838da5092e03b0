/* The operations that the tests' consumers have in common. */
#pragma once

#include "runtime/engine/consumer.h"

static inline void recall_nothing(void *self, size_t destination, uint64_t token) {
    (void)self;
    (void)destination;
    (void)token;
}

static inline const char *no_obstacle(void *self, size_t destination) {
    (void)self;
    (void)destination;
    return NULL;
}

static inline size_t one_worker(void *self) {
    (void)self;
    return 1;
}

static inline void ignore_response(void *self, uint64_t token, const hop_answer *answer) {
    (void)self;
    (void)token;
    (void)answer;
}
