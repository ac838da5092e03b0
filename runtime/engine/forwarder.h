/* The sending end of a link: the consumer of an import's one-way messages. It holds them from
 * dispatch to verdict, and has one batch on its way at a time. A binding carries its frames.
 *
 * While the other module is silent, or has no room in its store, the messages only wait. They are
 * charged when the remote export refuses them, or has taken nothing for a whole retry delay. */
#pragma once

#include "runtime/engine/state.h"

/* ---- For the binding */

/* NULL unless the destination with this index feeds a link. It lasts as long as the engine. */
hop_forwarder *hop_engine_forwarder(const hop_engine *engine, size_t destination);

/* Returns the request to send now, in `arena`, or NULL. It may be lost. */
const Twohop__Wire__Request *hop_forwarder_next(hop_forwarder *forwarder, hop_arena *arena);

/* How long until it has one, unless a reply or a turn comes first; or HOP_NEVER. */
uint64_t hop_forwarder_wait_ms(const hop_forwarder *forwarder);

/* Takes a reply of the other module, which is not trusted, and reports what it settles. */
void hop_forwarder_take(hop_forwarder *forwarder, const Twohop__Wire__Reply *reply);

/* ---- For the engine */

HOP_NEVER_NULL hop_forwarder *hop_forwarder_new(hop_engine *engine, size_t destination,
                                                uint64_t link);
/* Takes NULL. */
void hop_forwarder_free(hop_forwarder *forwarder);

uint64_t hop_forwarder_link(const hop_forwarder *forwarder);
size_t hop_forwarder_count(const hop_forwarder *forwarder);

/* The room of its destination, whose two-way messages go to workers with `worker_room`. */
hop_room hop_forwarder_room(const hop_forwarder *forwarder, hop_room worker_room);

void hop_forwarder_add(hop_forwarder *forwarder, const hop_delivery *delivery,
                       const hop_message *message, uint64_t floor);

/* In an outage, a link that has a backup reports what it holds as unavailable, so that its
 * destination is held like any other. Those messages keep their numbers. */
void hop_forwarder_yield(hop_forwarder *forwarder);

/* Why its messages wait, or NULL. */
const char *hop_forwarder_outage(const hop_forwarder *forwarder);
