/* Carrying out an order on one open failed event, whoever has given it. */
#pragma once

#include "runtime/engine/turn.h"
#include "runtime/recovery/amendment.h"

typedef struct {
    const hop_order *order;
    const char *who;
    uint64_t batch; /* 0 unless it is part of one. */
    bool is_automatic;
    bool is_dry_run;
} hop_remedy;

/* Such as "resubmit", or NULL for none; and such as "resubmitted". */
const char *hop_action_name(Twohop__Remedy__Order__Action action);
const char *hop_action_done_name(Twohop__Remedy__Order__Action action);

/* Sets HOP_INVALID for an order that no event could take. `order` may be NULL. */
HOP_MUST_USE bool hop_order_check(const hop_turn *turn, const hop_order *order, hop_error *error);

/* Takes an order that has passed that check. It audits what it does, and gives the difference in
 * `changes`, unless that is NULL. If it refuses, it has written nothing, and the error names the
 * event. */
HOP_MUST_USE bool hop_remedy_apply(hop_turn *turn, const hop_remedy *remedy, hop_event *event,
                                   hop_changes *changes, hop_error *error);

Twohop__Remedy__Refusal *hop_refusal_of(const hop_turn *turn, const char *id,
                                        const hop_error *error);

/* Closes the event of a resubmitted message that has left its queue for good. */
void hop_remedy_conclude(hop_turn *turn, uint64_t id_number, hop_event_state state);
