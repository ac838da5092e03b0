/* What an order changes in an open event: its destination, its operation and its payload. */
#pragma once

#include "runtime/recovery/event_type.h"
#include "runtime/schema/difference.h"

typedef Twohop__Remedy__Order hop_order;
#define HOP_ACTION(name) TWOHOP__REMEDY__ORDER__ACTION__##name

typedef struct {
    hop_queue *queue; /* NULL if the store has lost it. It may be retired. */
    bool is_moved;    /* That is another than the event's own. */
    const char *operation;
    bool has_payload;
    bool is_replaced; /* Whole, and not made from the old one. */
    hop_bytes payload;
    const hop_type *old_type; /* May be NULL. */
    const hop_type *type;     /* NULL if nothing changes. */
    hop_bytes old_payload;
} hop_amendment;

static inline bool hop_order_redirects(const hop_order *order) {
    return *order->destination != '\0' || *order->operation != '\0';
}

static inline bool hop_order_replaces(const hop_order *order) {
    return *order->payload_json != '\0' || order->payload.len > 0;
}

static inline bool hop_order_edits(const hop_order *order) {
    return hop_order_replaces(order) || order->n_assignments > 0;
}

/* Works it out, against the types, and writes nothing. Sets HOP_INVALID if it cannot be done. */
HOP_MUST_USE bool hop_amendment_plan(hop_amendment *amendment, const hop_event_types *types,
                                     const hop_event *event, const hop_order *order,
                                     hop_error *error);

/* The difference that it would make. That takes longer to find than the amendment itself. */
hop_changes hop_amendment_changes(const hop_amendment *amendment, const hop_event_types *types,
                                  const hop_event *event);

/* The event still has to be saved. */
void hop_amendment_apply(const hop_amendment *amendment, hop_transaction *transaction,
                         hop_event *event);

/* Where an order that names a destination redirects to; or NULL, with HOP_INVALID. */
HOP_MUST_USE hop_queue *hop_order_destination(const hop_order *order,
                                              const hop_directory *directory, hop_error *error);
