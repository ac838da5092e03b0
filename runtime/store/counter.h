/* Numbers that are kept in the store. Each starts at 0. */
#pragma once

#include "runtime/store/store.h"

/* These values are part of the stored format. */
typedef enum {
    HOP_COUNTER_MESSAGES = 1,         /* The last number that was given to one. */
    HOP_COUNTER_PRODUCERS = 2,        /* Likewise. */
    HOP_COUNTER_OPEN_EVENTS = 3,      /* How many there are. */
    HOP_COUNTER_MAX_MESSAGE_SIZE = 4, /* Of the last run, so that it holds for a stopped module. */
    HOP_COUNTER_SET_ASIDE = 5,        /* How many damaged records have been. */
    HOP_COUNTER_STARTS = 6,           /* How often an engine has started. */
    HOP_COUNTER_LAST_CLEAN_START = 7, /* The last of those starts that ended in an orderly stop. */
    HOP_COUNTER_REVISIONS = 8,        /* How often a failed event has opened or changed. */
    HOP_COUNTER_BATCHES = 9,          /* The last number that was given to one. */
    HOP_COUNTER_AUDIT = 10,           /* Likewise. */
    HOP_COUNTER_OBSERVATIONS = 11,    /* Likewise. */
    HOP_COUNTER_OBSERVED_SIZE = 12,   /* Of those that are kept. */
    HOP_COUNTER_UNINDEXED_FROM = 13,  /* The message at which an upgrade goes on, or 0. */
    HOP_COUNTER_INSTANCES = 14,       /* The last number that was given to one. */
    HOP_COUNTER_BRANCH_OWNER = 15,    /* Drawn once, to tell its branches from another store's. */
    HOP_COUNTER_XA_BRANCHES = 17,     /* How many there are. */
} hop_counter;

uint64_t hop_counter_get(hop_transaction *transaction, hop_counter counter);
void hop_counter_set(hop_transaction *transaction, hop_counter counter, uint64_t value);

/* Returns the new value, which is never below 0. */
uint64_t hop_counter_add(hop_transaction *transaction, hop_counter counter, int64_t change);
