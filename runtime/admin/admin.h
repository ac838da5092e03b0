/* The admin service of proto/twohop/admin.proto. It works alike on a running and a stopped module.
 */
#pragma once

#include "runtime/engine/engine.h"
#include "twohop/admin.pb-c.h"

#define HOP_READ_ONLY_TEXT                                                                         \
    "this token can only look. Run \"twohop console\" for one that can do more"

/* Whether the request leaves everything as it is, the audit log included, so that it may be
 * repeated. */
bool hop_admin_only_reads(const Twohop__Admin__Request *request);

/* The kind of the response to `request`, unless it is refused. */
Twohop__Admin__Response__KindCase hop_admin_response_kind(const Twohop__Admin__Request *request);

/* Serves a packed Request, from a task's `apply`. Returns a packed Response in the turn's arena,
 * which may be passed on only if the turn commits. */
hop_bytes hop_admin_serve(hop_turn *turn, hop_bytes request);

/* The same, in a turn of its own, for an engine that has no host. The response is in `arena`. */
HOP_MUST_USE bool hop_admin_call(hop_engine *engine, hop_bytes request, hop_arena *arena,
                                 hop_bytes *response, hop_error *error);
