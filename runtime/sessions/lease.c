#include "runtime/sessions/lease.h"

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"

#define RESULT(name) TWOHOP__WORKER__OUTCOME__RESULT__##name

hop_lease *hop_lease_new(uint64_t id, hop_id producer, hop_outlet outlet) {
    hop_lease *lease = hop_allocate(1, sizeof *lease + outlet.peer.size);
    lease->id = id;
    lease->producer = producer;
    lease->outlet = outlet;
    lease->outlet.peer.data = lease->peer;
    hop_bytes_write(lease->peer, outlet.peer);
    return lease;
}

hop_lease *hop_lease_find(hop_lease *first, uint64_t id) {
    while (first != NULL && (first->id != id || first->state != HOP_LEASE_LASTS))
        first = first->next;
    return first;
}

void hop_lease_hear(hop_lease *lease, const Twohop__Wire__Step *step, hop_bytes peer,
                    uint64_t tick) {
    if (step->number != ++lease->step_count || hop_bytes_compare(peer, lease->outlet.peer) != 0) {
        lease->state = HOP_LEASE_BROKEN;
        return;
    }
    lease->heard_tick = tick;
    lease->received_through =
        hop_max(lease->received_through, hop_min(step->received_through, lease->sent.count));
    lease->allowed = (hop_flow){step->allowed_through, step->allowed_size};
    if (step->kind_case == TWOHOP__WIRE__STEP__KIND_CLOSE)
        lease->state = HOP_LEASE_CLOSED;
}

static hop_flow planned_in(const hop_lease *lease, uint64_t turn_number) {
    return lease->planned_in_turn == turn_number ? lease->planned : (hop_flow){0};
}

bool hop_lease_has_room(const hop_lease *lease, uint64_t turn_number) {
    hop_flow planned = planned_in(lease, turn_number);
    return lease->state == HOP_LEASE_LASTS &&
           lease->sent.count + planned.count < lease->allowed.count &&
           lease->sent.size + planned.size < lease->allowed.size &&
           lease->out_count + planned.count < HOP_MAX_UNACKNOWLEDGED;
}

uint64_t hop_lease_plan(hop_lease *lease, uint64_t turn_number, size_t size) {
    hop_flow earlier = planned_in(lease, turn_number);
    lease->planned_in_turn = turn_number;
    lease->planned = (hop_flow){earlier.count + 1, earlier.size + size};
    return lease->sent.count + lease->planned.count;
}

/* A client that has died may have received more than it could tell. */
Twohop__Worker__Outcome__Result hop_lease_verdict(const hop_lease *lease, uint64_t number) {
    static const struct {
        Twohop__Worker__Outcome__Result if_received;
        Twohop__Worker__Outcome__Result otherwise;
    } verdicts[] = {
        [HOP_LEASE_CLOSED] = {RESULT(FAILED), RESULT(NOT_BEGUN)},
        [HOP_LEASE_SILENT] = {RESULT(FAILED), RESULT(INTERRUPTED)},
        [HOP_LEASE_OVERDUE] = {RESULT(FAILED), RESULT(INTERRUPTED)},
        [HOP_LEASE_UNDONE] = {RESULT(FAILED), RESULT(INTERRUPTED)},
        [HOP_LEASE_BROKEN] = {RESULT(INTERRUPTED), RESULT(INTERRUPTED)},
    };
    return number <= lease->received_through ? verdicts[lease->state].if_received
                                             : verdicts[lease->state].otherwise;
}
