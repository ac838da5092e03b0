/* A program of the benchmark has no use for a run that went wrong, so it ends at once. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static inline void must(bool has_worked, const char *cause) {
    if (has_worked)
        return;
    fprintf(stderr, "the benchmark has failed: %s\n", cause);
    exit(EXIT_FAILURE);
}
