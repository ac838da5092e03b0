/* A search through the messages of one destination, which takes none of them. All that says how far
 * it has come is in its Selection, so it can stop after any step, and go on in another turn. */
#pragma once

#include "runtime/admin/operations.h"

/* Of one slice. Most steps are so short that its time ends it first only under traffic. */
#define HOP_MOST_SCAN_STEPS 8192

typedef Twohop__Admin__Selection hop_selection;

typedef struct {
    hop_selection selection; /* Moves on with each step. */
    hop_queue *queue;        /* Of a backout queue, that of its export, which tells the types. */
    hop_inlet *inlet;        /* NULL unless it is one. */
    bool is_waiting;         /* For the broker. It takes no step in this turn. */
    bool has_ended;
    bool is_by_ids;
    bool is_limited;

    hop_turn *turn;
    hop_event_types types;
    const hop_filter *filter; /* May be NULL. */
    bool is_sensitive;        /* That reads a sensitive field. */
    hop_id *ids;              /* Those of the selection. One that does not parse is zero. */
} hop_message_scan;

typedef struct {
    hop_message *message;
    hop_message_facts facts;
    uint64_t position; /* Unless it has a due tick. Then it lies under the next two. */
    uint64_t due_tick;
    uint64_t id_number;
    bool is_left_over;           /* By an instance that has ended. Then it lies in no queue. */
    struct hop_arrival *arrival; /* Set if it lies in a backout queue. */
} hop_found_message;

/* The destination that an operator means. Returns NULL with HOP_INVALID, also for system.failed
 * and for a backout queue. */
HOP_MUST_USE hop_queue *hop_admin_choose_queue(const hop_turn *turn, const char *name,
                                               hop_error *error);

/* Sets HOP_INVALID for a wrong selection, which may be NULL. The scan lasts as long as the turn. */
HOP_MUST_USE bool hop_message_scan_begin(hop_message_scan *scan, const hop_errand *errand,
                                         const hop_selection *selection, hop_error *error);

static inline bool hop_message_scan_goes_on(const hop_message_scan *scan) {
    return !scan->has_ended && !scan->is_waiting;
}

/* Looks at one message, and returns whether it is wanted. */
HOP_MUST_USE bool hop_message_scan_step(hop_message_scan *scan, hop_found_message *found);

/* A copy of where it has come to, or NULL at its end. */
hop_selection *hop_message_scan_rest(const hop_message_scan *scan);

/* Tells the errand when to go on, after a slice that asks for `rest_ms`, and what to remark. */
void hop_message_scan_end_page(const hop_message_scan *scan, hop_errand *errand, uint64_t rest_ms);

/* At its end, adds a refusal for each id that it has not found. */
void hop_message_scan_refuse_missing(const hop_message_scan *scan,
                                     Twohop__Remedy__Refusal ***refusals, size_t *count);

/* What a scan that is not by ids selects, for people, with nothing sensitive in it. */
HOP_NEVER_NULL const char *hop_message_scan_describe(const hop_message_scan *scan);
