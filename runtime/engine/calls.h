/* The synchronous way in: a call of an export, whose caller waits for the answer.
 *
 * A call runs its target directly. It is not stored and not retried, and its answer leaves once its
 * sends are committed. Only for a target that is async, or has a rate, does it become a request on
 * that target's queue. */
#pragma once

#include "runtime/engine/turn.h"

typedef struct {
    /* Called once, in a turn, unless the engine is closed first. `answer` lasts for the call. The
     * number of `id` is 0 if the call was given none. */
    void (*answer)(void *self, const hop_answer *answer, hop_id id);
    void *self;
} hop_caller;

/* `call` is not trusted, and has to last until the next turn has returned. */
void hop_engine_call(hop_engine *engine, const Twohop__Wire__Call *call, hop_caller caller);

/* The same, but it stores the message on the export. The answer is DONE once that is committed. */
void hop_engine_post(hop_engine *engine, const Twohop__Wire__Call *call, hop_caller caller);
