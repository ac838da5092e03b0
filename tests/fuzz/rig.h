/* An engine in memory, for the targets whose input ends up in one. It is the same at every start.
 * Component 0 is `a`, behind the export "in", and component 1 is the async `b`. The export "flows"
 * leads to the instances of `f`. */
#pragma once

#include "runtime/engine/engine.h"
#include "tests/support/fake_clock.h"
#include "twohop/admin.pb-c.h"
#include "twohop/wire.pb-c.h"

#define RIG_FLOW 2 /* The index of `f`. */

typedef struct {
    hop_arena arena;
    fake_clock clock;
    hop_store *store;
    hop_engine *engine;
    uint64_t *tokens; /* Of the deliveries that are out. */
    size_t token_count;
    const Twohop__Wire__Reply *reply; /* The latest of each that has come through an outlet. */
    const Twohop__Wire__Deliveries *deliveries;
} rig;

/* It lasts as long as the program. */
const hop_assembly *rig_assembly(void);

/* Starts the engine, on the store that a zeroed rig gets or that it has. NULL stands for
 * rig_assembly(). */
bool rig_start(rig *self, const hop_assembly *assembly);
void rig_kill(rig *self);
void rig_free(rig *self);

/* Serves a frame as the local socket does. Returns NULL if it is no request, or does not commit. */
const Twohop__Wire__Reply *rig_serve(rig *self, hop_bytes frame);
/* The same for an offer or a request of a session, which always has a reply. */
const Twohop__Wire__Reply *rig_converse(rig *self, const Twohop__Wire__Request *request);
const Twohop__Admin__Response *rig_admin(rig *self, const Twohop__Admin__Request *request);

/* The frames of a hello, and of a first batch under the id that a new rig answers it with. */
hop_bytes rig_hello(hop_arena *arena);
hop_bytes rig_batch(hop_arena *arena);

/* End all the deliveries that are out, or the latest one, and take a turn. */
void rig_succeed(rig *self);
void rig_fail_one(rig *self, Twohop__Reason reason);

/* What `twohop verify` would count. Returns false if it finds a problem. */
bool rig_is_sound(rig *self, uint64_t *message_count);
