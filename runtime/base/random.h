/* A seeded sequence of numbers, so that a run can be replayed. It is not fit for secrets. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state; /* Any seed will do. */
} hop_random;

/* SplitMix64. */
static inline uint64_t hop_random_next(hop_random *random) {
    random->state += UINT64_C(0x9E3779B97F4A7C15);
    uint64_t mixed = random->state;
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94D049BB133111EB);
    return mixed ^ (mixed >> 31);
}

/* From 0 up to, but not including, 1. */
static inline double hop_random_fraction(hop_random *random) {
    return (double)(hop_random_next(random) >> 11) * 0x1p-53;
}
