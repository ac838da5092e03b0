/* How a two-way call ended. It has one form in workers, in the store and on the wire. */
#pragma once

#include "runtime/base/arena.h"
#include "twohop/wire.pb-c.h"

typedef Twohop__Wire__Answer hop_answer;
typedef Twohop__Wire__Answer__Kind hop_answer_kind;

/* HOP_ANSWER(FAULT) */
#define HOP_ANSWER(kind) TWOHOP__WIRE__ANSWER__KIND__##kind

/* One that is DONE, with no payload. */
HOP_NEVER_NULL hop_answer *hop_answer_new(hop_arena *arena);

/* One of a kind that has an error. The text is made safe to keep. */
HOP_NEVER_NULL HOP_PRINTF(3, 4) hop_answer *hop_answer_failure(hop_arena *arena,
                                                               hop_answer_kind kind,
                                                               const char *format, ...);

/* A fault is an answer too. */
static inline bool hop_answer_is_failure(const hop_answer *answer) {
    return answer->kind != HOP_ANSWER(DONE) && answer->kind != HOP_ANSWER(FAULT);
}
