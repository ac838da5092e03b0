#include "bindings/cli/status_totals.h"

#include "runtime/base/text.h"

typedef Twohop__Admin__Status__Destination destination_status;

static void add_counts(destination_status *sum, const destination_status *part) {
    sum->depth += part->depth;
    sum->in_flight += part->in_flight;
    sum->completed += part->completed;
    sum->retrying += part->retrying;
    sum->scheduled += part->scheduled;
    sum->discarded += part->discarded;
    sum->consumers += part->consumers;
    sum->awaiting_order += part->awaiting_order;
    sum->instances += part->instances;
    sum->stopped_instances += part->stopped_instances;
    sum->oldest_age_ms = hop_max(sum->oldest_age_ms, part->oldest_age_ms);
}

static void add_destination(destination_status *sum, const destination_status *part) {
    if (part->is_backout)
        sum->depth = hop_max(sum->depth, part->depth);
    else
        add_counts(sum, part);
    if (part->broker != NULL && (sum->broker == NULL || part->broker->depth > sum->broker->depth))
        sum->broker = part->broker;
    sum->has_instances |= part->has_instances;
    sum->is_for_clients |= part->is_for_clients;
    if (!hop_text_equals(sum->state, part->state))
        sum->state = "mixed";
    if (*sum->error == '\0')
        sum->error = part->error;
    if (sum->opens_at_ms == 0)
        sum->opens_at_ms = part->opens_at_ms;
}

destination_status *hop_status_find(const Twohop__Admin__Status *status, const char *name) {
    for (size_t index = 0; index < status->n_destinations; index++)
        if (hop_text_equals(status->destinations[index]->name, name))
            return status->destinations[index];
    return NULL;
}

/* Their destinations may differ: during an upgrade, and by what clients have made. */
static void add_status(Twohop__Admin__Status *total, const Twohop__Admin__Status *status,
                       hop_arena *arena) {
    total->module = status->module;
    total->running |= status->running;
    total->failed += status->failed;
    total->batches += status->batches;
    total->in_doubt += status->in_doubt;
    total->oldest_in_doubt_ms = hop_max(total->oldest_in_doubt_ms, status->oldest_in_doubt_ms);
    total->workers += status->workers;
    for (size_t index = 0; index < status->n_destinations; index++) {
        const destination_status *part = status->destinations[index];
        destination_status *sum = hop_status_find(total, part->name);
        if (sum != NULL) {
            add_destination(sum, part);
            continue;
        }
        sum = HOP_NEW(arena, destination_status);
        *sum = *part;
        HOP_PUSH(arena, total->destinations, total->n_destinations, sum);
    }
}

const Twohop__Admin__Status *hop_status_total(const hop_fleet *fleet, hop_arena *arena) {
    Twohop__Admin__Status *total = hop_arena_message(arena, &twohop__admin__status__descriptor);
    HOP_EACH_PRESENT (member, fleet)
        add_status(total, member->status, arena);
    return total;
}

destination_status hop_status_sum_destinations(const Twohop__Admin__Status *status) {
    destination_status sum = TWOHOP__ADMIN__STATUS__DESTINATION__INIT;
    for (size_t index = 0; index < status->n_destinations; index++)
        if (!status->destinations[index]->is_backout)
            add_counts(&sum, status->destinations[index]);
    return sum;
}
