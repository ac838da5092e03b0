/* The two-hop route: the decisions, as pure functions, that listeners and settlement carry out. */
#pragma once

#include "runtime/assembly/assembly.h"
#include "runtime/destinations/message.h"

typedef enum {
    HOP_ROUTE_BYPASS,  /* Call the target directly; the message stays on the export meanwhile. */
    HOP_ROUTE_FORWARD, /* Move it to the target's queue, which is the only way to that target. */
    HOP_ROUTE_REROUTE, /* Move it there because it has been delivered before. */
} hop_route;

/* Whether calls of `export` run its target directly, and are not queued for it. */
bool hop_route_calls_directly(const hop_assembly *assembly, const hop_destination_model *export);

/* Whether first deliveries from `export` go straight to its target, unless that is held. */
bool hop_route_may_bypass(const hop_assembly *assembly, const hop_destination_model *export);

/* The way of a well-formed message that is on an export. */
hop_route hop_route_from_export(bool may_bypass, const hop_message *message);

/* Whether an undeliverable message is discarded; and otherwise where it goes. One that has been a
 * failed event becomes that again. */
bool hop_route_discards(const hop_message *message);
size_t hop_route_exception(const hop_destination_model *destination, const hop_message *message);

/* Whether `message` is undeliverable, now that it has failed on `destination` for `reason`
 * and the failure is counted. */
bool hop_route_gives_up(const hop_assembly *assembly, const hop_destination_model *destination,
                        const hop_message *message, Twohop__Reason reason);

/* Whether such a message goes to a backup instead. What is wrong with the message itself would be
 * wrong there too. */
bool hop_route_tries_backup(const hop_destination_model *destination, Twohop__Reason reason);
