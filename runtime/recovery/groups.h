/* The open failed events, by cause. Each group keeps its own count and an index of its events, so
 * neither listing the groups nor listing one of them reads the other events. */
#pragma once

#include "runtime/destinations/message.h"

typedef Twohop__Remedy__Group hop_group;

typedef struct {
    char text[20];
} hop_group_text;

hop_group_text hop_group_format(uint64_t group);

/* Returns 0 unless `text` can be the id of one. */
uint64_t hop_group_parse(const char *text);

/* Counts an event that opens, and returns its group. `cause` may be "". */
uint64_t hop_group_join(hop_transaction *transaction, const Twohop__Store__FailedEvent *event,
                        const char *cause);

/* The group goes with its last event. A `group` of 0 is none. */
void hop_group_leave(hop_transaction *transaction, uint64_t group, uint64_t id_number);

/* The lowest number of a message in the group from `from` on, or 0. */
uint64_t hop_group_member(hop_transaction *transaction, uint64_t group, uint64_t from);

/* The group that has the message with this number, or 0. It asks each. */
uint64_t hop_group_holding(hop_transaction *transaction, uint64_t id_number);

/* Moves `*group` up to the first that there is, and returns that; or NULL. */
hop_group *hop_groups_next(hop_transaction *transaction, uint64_t *group);

/* Returns NULL if it has no events. */
hop_group *hop_group_find(hop_transaction *transaction, uint64_t group);
