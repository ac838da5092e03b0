#include "bindings/cli/order_shares.h"

#include "bindings/cli/event_merge.h"
#include "bindings/cli/fleet/lookup.h"
#include "bindings/cli/output.h"

bool hop_share_out_ids(const hop_command_line *line, hop_tally *tally, hop_error *error) {
    for (size_t index = 0; index < line->operands.count; index++) {
        const char *id = line->operands.items[index];
        const hop_member *holder = hop_fleet_find_event(line->fleet, id, error);
        if (holder != NULL) {
            hop_words *ids = &tally->shares[holder->index].ids;
            HOP_PUSH(line->arena, ids->items, ids->count, id);
        } else if (hop_fleet_check_any(line->fleet, error)) {
            hop_complain(error->text);
            tally->refused++;
        } else {
            return false;
        }
    }
    HOP_EACH_PRESENT (member, line->fleet) {
        if (tally->shares[member->index].ids.count == 0)
            member->presence = HOP_MEMBER_UNCONCERNED;
    }
    return true;
}

/* Counts, by the member's index, how many of the events it has. */
static void count_shares(const hop_command_line *line, const Twohop__Remedy__Search *search,
                         uint64_t *counts) {
    hop_event_merge *merge = hop_event_merge_begin(line->fleet, search, line->arena);
    const hop_member *holder = NULL;
    while (hop_event_merge_fetch(merge))
        while (hop_event_merge_next(merge, &holder) != NULL)
            counts[holder->index]++;
}

static void dismiss_those_without(hop_fleet *fleet, const uint64_t *counts) {
    HOP_EACH_PRESENT (member, fleet) {
        if (counts[member->index] == 0 && hop_fleet_count(fleet, HOP_MEMBER_PRESENT) > 1)
            member->presence = HOP_MEMBER_UNCONCERNED;
    }
}

/* A member with nothing to take gets no batch, which would cost the others a part of the rate. */
static void divide(const hop_command_line *line, const Twohop__Remedy__Search *search,
                   hop_tally *tally) {
    hop_fleet *fleet = line->fleet;
    uint64_t *counts = HOP_NEW_ARRAY(line->arena, uint64_t, fleet->count);
    if (search->limit != 0)
        count_shares(line, search, counts);
    HOP_EACH_PRESENT (member, fleet) {
        if (search->limit == 0)
            counts[member->index] = member->status->failed;
        else if (counts[member->index] > 0)
            tally->shares[member->index].search.limit = counts[member->index];
    }
    dismiss_those_without(fleet, counts);
}

bool hop_share_out_search(const hop_command_line *line, const Twohop__Remedy__Search *search,
                          hop_tally *tally, hop_error *error) {
    if (!hop_fleet_narrow_to_group(line->fleet, search->group, error))
        return false;
    HOP_EACH_PRESENT (member, line->fleet)
        tally->shares[member->index].search = *search;
    if (hop_fleet_count(line->fleet, HOP_MEMBER_PRESENT) > 1)
        divide(line, search, tally);
    return hop_fleet_check_any(line->fleet, error);
}
