/* The state table of X/Open XA, for one branch and one session. It is a pure function. */
#pragma once

#include "twohop/store.pb-c.h"

#include <stdbool.h>

#define HOP_XA_VERB(name) TWOHOP__WIRE__STEP__XA__VERB__##name
#define HOP_XA_CODE(name) TWOHOP__WIRE__XA_CODE__XA_CODE_##name
#define HOP_XA_STATE(name) TWOHOP__STORE__XA_BRANCH__STATE__##name

typedef Twohop__Wire__Step__Xa__Verb hop_xa_verb;
typedef Twohop__Store__XaBranch__State hop_xa_state;

typedef enum { HOP_NOT_ASSOCIATED, HOP_ASSOCIATED, HOP_ASSOCIATION_SUSPENDED } hop_association;

typedef struct {
    bool exists;
    hop_xa_state state;
    hop_association association; /* Of the session that asks. */
    bool has_associations;       /* Of any. */
    bool has_work;
} hop_xa_standing;

typedef enum {
    HOP_XA_NOTHING,
    HOP_XA_BEGIN,
    HOP_XA_TAKE_WORK,
    HOP_XA_FAIL, /* Its work is undone, and it stays to tell of that. */
    HOP_XA_PREPARE,
    HOP_XA_COMMIT, /* These three end it. */
    HOP_XA_ROLL_BACK,
    HOP_XA_FORGET,
} hop_xa_effect;

typedef struct {
    Twohop__Wire__XaCode code;
    hop_xa_effect effect;
    hop_association association; /* Afterwards. */
} hop_xa_move;

/* For any verb but RECOVER. */
hop_xa_move hop_xa_move_for(hop_xa_verb verb, hop_xa_standing standing);

static inline bool hop_xa_is_heuristic(hop_xa_state state) {
    return state == HOP_XA_STATE(HEURISTICALLY_COMMITTED) ||
           state == HOP_XA_STATE(HEURISTICALLY_ROLLED_BACK);
}
