/* What a handler asks of the engine in the middle of a delivery: to commit a send at once, and to
 * wait for the answer to a request. hop_engine_ask is here too. */
#pragma once

#include "runtime/engine/waiters.h"

/* A question, from its asking to the response. While it waits it is in the engine's list. */
struct hop_inquiry {
    hop_waiter waiter;
    uint64_t token;
    uint64_t position; /* Of the awaited request, in its queue. */
    hop_line_id line;  /* Of that, if its destination keeps order. */
    uint32_t level;    /* How many handlers wait above it. */
    bool must_lend;    /* That level. See urgency.h. */
    hop_inquiry *next;

    /* For the turn in which it is asked. */
    const hop_question *question;
    const hop_answer *response; /* NULL if it has to wait. */

    /* For the search in deadlock.c. */
    const hop_inquiry *innermost;
    bool is_stuck;
};

/* What the delivery with `token` is waiting on, or NULL. */
hop_inquiry *hop_inquiry_of(const hop_engine *engine, uint64_t token);

/* For a delivery that has ended while it was asking. */
void hop_inquiry_cancel(hop_engine *engine, uint64_t token);

/* The dispatch of the handler that asks. */
static inline const hop_dispatch *hop_asker_of(const hop_inquiry *inquiry) {
    return hop_dispatches_find(&inquiry->waiter.engine->dispatches, inquiry->token);
}

/* Whether `dispatch` has the key that the awaited request needs. */
static inline bool hop_inquiry_stands_behind(const hop_inquiry *inquiry,
                                             const hop_dispatch *dispatch) {
    return dispatch->destination == inquiry->waiter.destination &&
           hop_line_id_is_set(inquiry->line) && hop_line_id_equals(dispatch->line, inquiry->line);
}

/* How many of the listener's deliveries are only waiting. */
size_t hop_inquiries_from(const hop_engine *engine, const hop_listener *listener);
