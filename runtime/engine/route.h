/* The two-hop route: the decisions, as pure functions, that listeners and settlement carry out. */
#pragma once

#include "runtime/assembly/assembly.h"
#include "runtime/destinations/message.h"

typedef enum {
    HOP_ROUTE_BYPASS,  /* Call the target directly; the message stays on the export meanwhile. */
    HOP_ROUTE_FORWARD, /* Move it to the target's queue, which is the only way to that target. */
    HOP_ROUTE_REROUTE, /* Move it there because it has been delivered before. */
} hop_route;

/* Whether first deliveries from an export go straight to `target`. */
bool hop_route_may_bypass(const hop_component_model *target);

/* The way of a well-formed message that is on an export. */
hop_route hop_route_from_export(const hop_component_model *target, const hop_message *message);

/* Whether `message` becomes a failed event, now that it has failed on `destination` for `reason`
 * and the failure is counted. */
bool hop_route_gives_up(const hop_assembly *assembly, const hop_destination_model *destination,
                        const hop_message *message, Twohop__Reason reason);
