/* Those who wait in memory for an answer: handlers, and the callers of exports. Each waits for the
 * end of one request or call, until a deadline. */
#pragma once

#include "runtime/engine/turn.h"

#define HOP_STOPPED_TEXT "the module stopped before it had an answer"

/* Its owner embeds it at the start of a larger struct, and sets all but the last three members. */
struct hop_waiter {
    hop_task task; /* The owner's until it is added. After that, it is for giving up. */
    hop_engine *engine;
    /* Called once, when the waiter is no longer in use. `answer` is NULL if the engine is closing.
     */
    void (*tell)(hop_waiter *waiter, const hop_answer *answer);

    uint64_t awaited;   /* The number of the message or call. */
    size_t destination; /* From which that is delivered. */
    uint64_t timeout_ms;
    /* What to tell it, in place of a time-out, if it gives up. */
    hop_answer_kind verdict;
    const char *complaint;

    uint64_t deadline_tick;
    const hop_answer *late_answer;
    hop_waiter *next;
};

void hop_waiters_add(hop_waiter *waiter);

/* Returns false if it is not waiting, as when it is just giving up. */
bool hop_waiters_remove(hop_waiter *waiter);

/* Has `answer` told to all who wait for `id_number`, if the turn commits. */
void hop_turn_tell(hop_turn *turn, uint64_t id_number, const hop_answer *answer);
void hop_waiters_tell(hop_engine *engine, hop_telling telling);

/* Before a turn: those whose deadline is not after `tick` give up in that turn. What one waited
 * for is then recalled and abandoned, unless another still waits for it. */
void hop_waiters_expire(hop_engine *engine, uint64_t tick);

/* When the next one may expire, or HOP_NEVER. */
uint64_t hop_waiters_next_tick(const hop_engine *engine);

/* Tells everybody `answer`, and abandons nothing. */
void hop_waiters_dismiss(hop_engine *engine, const hop_answer *answer);
