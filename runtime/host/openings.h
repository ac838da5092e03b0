/* Whether components open. A worker opens each one in a job of its own, a trial, before it gets a
 * delivery that needs it.
 *
 * A component is in doubt at the start and after a trial has failed. Until one succeeds it is tried
 * in one worker at a time, with backoff, and only workers that have it open run what needs it. */
#pragma once

#include "runtime/assembly/assembly.h"

#define HOP_NO_TRIAL SIZE_MAX

typedef struct hop_openings hop_openings;

HOP_NEVER_NULL hop_openings *hop_openings_new(const hop_assembly *assembly);
void hop_openings_free(hop_openings *openings);

/* What a worker still has to open for a unit of work that begins at `entry`, or HOP_NO_TRIAL.
 * `is_open` has an entry for each component. */
size_t hop_openings_missing(const hop_openings *openings, size_t entry, const bool *is_open);

/* Why one of the components that `entry` needs is in doubt, or NULL. */
const char *hop_openings_doubt(const hop_openings *openings, size_t entry);

/* The component in doubt whose trial is due first, and when; or HOP_NO_TRIAL. */
size_t hop_openings_next_trial(const hop_openings *openings, uint64_t *due_ns);

/* No trial of a component is due while another is going on. */
void hop_openings_begin_trial(hop_openings *openings, size_t component);
void hop_openings_end_trial(hop_openings *openings, size_t component);

/* Returns whether it had been failing. */
bool hop_openings_succeed(hop_openings *openings, size_t component);

/* Ends the doubt but not the backoff, for when there is no worker left to try it in. */
void hop_openings_let_be(hop_openings *openings, size_t component);

/* `component` did not open, in a trial or for a unit of work that began at `entry`. Returns the
 * wait for its next trial in milliseconds, or 0 if that failure was known. */
uint64_t hop_openings_fail(hop_openings *openings, size_t component, size_t entry, hop_bytes error,
                           uint64_t now_ns);
