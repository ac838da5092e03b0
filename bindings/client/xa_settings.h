/* The text that xa_open is given. <twohop/xa.h> has its form. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/error.h"

#include <twohop/client.h>

typedef struct {
    const char *address; /* May be NULL. */
    hop_session_options session;
    uint64_t branch_timeout_ms;
} hop_xa_settings;

/* `text` may be NULL. The result refers to `arena`. No error quotes a key of CURVE. */
HOP_MUST_USE bool hop_xa_settings_read(const char *text, hop_xa_settings *settings,
                                       hop_arena *arena, hop_error *error);
