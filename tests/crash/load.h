/* A module under load from real producers, and the audit of what became of their messages.
 *
 * A message passes two handlers with a queue between them, and the second rejects it. So the failed
 * events are a ledger, kept by the engine itself, with one entry for each effect. */
#pragma once

#include "runtime/base/random.h"
#include "tests/support/command.h"

#define PRODUCERS_AT_ONCE 3

typedef struct {
    process *process;
    const char *count_path;
    bool was_killed; /* Then more may have been stored than it knew of. */
} producer;

typedef struct {
    hop_random random;
    const char *endpoint;
    process *engine;
    producer *producers; /* Every one so far. */
    size_t producer_count;
    size_t running[PRODUCERS_AT_ONCE];
} load;

typedef struct {
    uint64_t confirmed;
    uint64_t lost;
    uint64_t doubled; /* Or stored though their producer knew that they were not. */
} audit;

/* From $TWOHOP_SEED, if that is set. */
hop_random seeded_random(void);

/* Returns false if the engine has no worker just now. */
bool kill_a_worker(const process *engine);

/* Starts the engine and the producers. */
HOP_NEVER_NULL load *load_start(void);

/* The same in two steps, for a test that adds to the descriptor. */
HOP_NEVER_NULL const char *load_descriptor(const char *endpoint);
HOP_NEVER_NULL load *load_start_on(process *engine, const char *endpoint);

size_t load_draw(load *self, size_t limit);
uint64_t load_confirmed(const load *self);

/* Returns at a random moment after more has been confirmed. */
void load_await_progress(load *self);

void load_kill_producer(load *self, size_t place);
void load_start_producer(load *self, size_t place);

/* Each producer flushes and ends, and has to succeed. */
void load_stop_producers(load *self);

/* For a load with no producer left. Drains the module, stops it, and verifies its store. */
audit load_audit(load *self);

/* Asserts that nothing was lost or doubled, and adds a line to $TWOHOP_TALLY, if that is set. */
void expect_clean_audit(audit found, const char *fault, size_t fault_count);
