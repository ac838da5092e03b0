/* The caller's side of a call in proto/twohop/wire.proto. */
#pragma once

#include "bindings/client/connection.h"
#include "runtime/schema/answer.h"

typedef struct {
    const char *export_name;
    const char *operation;
    hop_bytes payload;
    hop_bytes headers;
    const char *idempotency_key; /* May be NULL. */
    uint64_t connect_timeout_ms; /* How much of the next may go on finding an engine. */
    uint64_t timeout_ms;
    bool only_stores; /* It is answered once the export has the message. */
} hop_remote_call;

/* Returns the answer in `arena`; silence is a TIMEOUT. Only a call with a key is sent more than
 * once. Returns NULL, with HOP_UNREACHABLE, if the call never left. */
HOP_MUST_USE hop_answer *hop_connection_call(hop_connection *connection,
                                             const hop_remote_call *call, hop_arena *arena,
                                             hop_error *error);
