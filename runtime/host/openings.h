/* Which components are known to open. One with an `open` is tried alone, at the start and with
 * backoff after each failure, and whatever needs it waits until a trial has succeeded. */
#pragma once

#include "runtime/assembly/assembly.h"

#define HOP_NO_TRIAL SIZE_MAX

typedef struct hop_openings hop_openings;

HOP_NEVER_NULL hop_openings *hop_openings_new(const hop_assembly *assembly);
void hop_openings_free(hop_openings *openings);

/* Whether a unit of work may begin at the component `entry`. */
bool hop_openings_allow(const hop_openings *openings, size_t entry);

/* The error of the failing `open` that keeps it from that, or NULL. */
const char *hop_openings_obstacle(const hop_openings *openings, size_t entry);

/* The component whose trial is due first, and when; or HOP_NO_TRIAL. */
size_t hop_openings_next_trial(const hop_openings *openings, uint64_t *due_ns);

/* A trial that has begun is not due again until it has ended, with or without a verdict. */
void hop_openings_set_on_trial(hop_openings *openings, size_t component, bool is_on_trial);

/* Returns whether it had been failing. */
bool hop_openings_succeed(hop_openings *openings, size_t component);

/* `component` did not open, in a trial or for a unit of work that began at `entry`. Returns the
 * wait for its next trial in milliseconds, or 0 if that failure was known. */
uint64_t hop_openings_fail(hop_openings *openings, size_t component, size_t entry, hop_bytes error,
                           uint64_t now_ns);
