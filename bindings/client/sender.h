/* The producer's side of proto/twohop/wire.proto: it gets the outbox's messages stored, once each
 * and in order, through lost frames and restarts of the engine. It works only inside its calls. */
#pragma once

#include "bindings/client/connection.h"
#include "bindings/client/outbox.h"

/* Start one with `connection` and `timeout_ms` set. */
typedef struct {
    hop_connection *connection;
    uint64_t timeout_ms;
    hop_outbox outbox;
    uint64_t confirmed_count;  /* Over its whole life. */
    uint64_t max_message_size; /* Known once it has enrolled. */

    char producer[64]; /* Empty while it has no id. */
    uint64_t round;
    uint64_t stored_through;
    uint64_t sent_through;   /* The highest number that has ever left. */
    uint64_t resent_through; /* Numbers up to this may have left twice. */
    uint64_t first_tag;      /* Replies with a lower tag are about an earlier id. */
    uint64_t pass_tag;       /* Replies with a lower tag are from before the last rewind. */
    uint64_t oldest_tag;     /* The tag under which the oldest message left, if it led a batch. */

    uint64_t latest_tag;   /* Of the last batch that left. */
    uint64_t answered_tag; /* No reply is awaited up to this one. */

    uint64_t progress_ms;
    uint64_t pause_ms;
    uint64_t probe_ms;
    uint64_t paused_until_ms;
    hop_error last_problem;
    hop_arena arena;
} hop_sender;

/* Gets a producer id, unless it has one. */
HOP_MUST_USE bool hop_sender_enrol(hop_sender *sender, hop_error *error);

/* As hop_outbox_add. */
void hop_sender_add(hop_sender *sender, const hop_parcel_draft *parcel);

/* Sends what is unsent, and takes in replies; if `may_wait`, it waits a short while for one.
 * A failure empties the outbox: HOP_INVALID for a refusal, HOP_UNREACHABLE if nothing unconfirmed
 * had left, and else HOP_OUTCOME_UNKNOWN. */
HOP_MUST_USE bool hop_sender_advance(hop_sender *sender, bool may_wait, hop_error *error);

/* Gives the id back, and frees all but the connection. */
void hop_sender_finish(hop_sender *sender);
