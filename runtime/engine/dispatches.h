/* The deliveries that are out with a consumer, by token. No token is current twice, so a late or
 * repeated outcome finds nothing. A zeroed table is empty. */
#pragma once

#include "runtime/destinations/queue.h"
#include "runtime/engine/consumer.h"
#include "runtime/instances/line.h"

/* All that is needed to settle a success without reading the message again. */
typedef struct {
    size_t destination;
    hop_slot slot;
    uint64_t id_number;
    uint64_t link_number; /* 0 unless it has been forwarded. */
    hop_trace_id trace;   /* Of a call. */
    uint64_t lease;       /* 0 unless it is out with a session. */
    uint64_t lease_number;
    uint64_t settled_in_turn; /* The last in which a session has acknowledged it. */
    hop_line_id line;         /* Set if it is a step. See steps.h. */
    uint64_t timer;
    struct hop_arrival *arrival; /* Set if a broker has the message, which then has no slot. */
    uint32_t id_run;
    uint8_t nesting; /* How many handlers have asked, one the next, for it to run. */
    uint8_t level;   /* That, or a higher one that it has been lent. See urgency.h. */
    bool is_call;    /* Then no message is stored, and it has no slot. */
    bool wants_answer;
    bool may_have_asked; /* In this delivery or an earlier one. See destinations/requests.h. */
    bool is_asking;
    bool has_instance;
    bool payload_is_apart;
    bool resubmitted;
    bool is_reported;
    bool is_decided; /* It has a commit record. See transactions/decisions.h. */
} hop_dispatch;

typedef struct hop_dispatch_entry hop_dispatch_entry;

typedef struct {
    hop_dispatch_entry *entries;
    uint32_t capacity;
    uint32_t used_count;
    uint32_t last_taken;
} hop_dispatches;

/* Returns its token. */
uint64_t hop_dispatches_add(hop_dispatches *dispatches, hop_dispatch dispatch);

/* Returns NULL unless `token` is current. The pointer lasts until the next addition. */
hop_dispatch *hop_dispatches_find(const hop_dispatches *dispatches, uint64_t token);

/* The token of the dispatch of a message or call, or 0. It searches the whole table. */
uint64_t hop_dispatches_token_of(const hop_dispatches *dispatches, uint64_t id_number);

/* Walks the table: the token of the next dispatch after that of `token`, or after none for 0. At
 * the end it returns 0. */
uint64_t hop_dispatches_next(const hop_dispatches *dispatches, uint64_t token);

/* `token` must be current. */
void hop_dispatches_remove(hop_dispatches *dispatches, uint64_t token);

void hop_dispatches_free(hop_dispatches *dispatches);
