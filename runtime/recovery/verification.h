/* The check of a whole store: each record's checksum and form, and that the counts and indexes
 * agree with the messages. It writes nothing, and its memory does not grow with the store. */
#pragma once

#include "runtime/store/store.h"

typedef struct {
    const char *record; /* Such as "queued/2/17". */
    const char *text;   /* Such as "is damaged". */

    /* A record that the engine has dealt with already, and its bytes. That is no problem now. */
    bool is_set_aside;
    hop_bytes evidence;
} hop_discovery;

/* Start one with the first two set. A discovery lasts for the call. */
typedef struct {
    void (*discover)(void *self, const hop_discovery *discovery);
    void *self;

    uint64_t record_count;
    uint64_t message_count; /* On destinations, and in open failed events. */
    uint64_t problem_count;
} hop_verification;

/* Fails only if the store cannot be read to its end. What is wrong in it is discovered. */
HOP_MUST_USE bool hop_store_verify(hop_store *store, hop_verification *verification,
                                   hop_error *error);
