#include "runtime/engine/broker/flaws.h"

#include "runtime/base/bounds.h"
#include "runtime/engine/monitoring.h"

#include <inttypes.h>

/* Not every queue counts, and none that does counts each kind of return. */
static uint64_t count_deliveries(const hop_arrival *arrival, const hop_sighting *sighting) {
    uint64_t earlier_count = sighting == NULL ? 0 : sighting->count;
    return hop_max(arrival->deliveries, hop_max(earlier_count, arrival->is_redelivered) + 1);
}

/* It outlasts the message, since equals that have no ids share it, and must not start it anew. */
static void remember(hop_turn *turn, const hop_arrival *arrival, uint64_t count) {
    hop_sighting sighting = TWOHOP__STORE__SIGHTING__INIT;
    sighting.kind = HOP_SIGHTING(FLAWED);
    sighting.tick = turn->now.tick;
    sighting.count = count;
    hop_sighting_save(turn->transaction, arrival->imprint, &sighting);
}

static void back_out(hop_inlet *inlet, hop_turn *turn, hop_arrival *arrival, uint64_t count) {
    hop_listener *export = inlet->listener;
    arrival->id = hop_turn_new_id(turn);
    arrival->deliveries = count;
    arrival->backed_out_ms = turn->now.wall_ms;
    hop_inlet_decide(inlet, turn, arrival, HOP_FATE_BACK_OUT);

    const hop_message *message = hop_inlet_message(inlet, turn, arrival);
    Twohop__Worker__Failure failure = TWOHOP__WORKER__FAILURE__INIT;
    failure.reason = arrival->reason;
    failure.error = hop_field_of_bytes(hop_bytes_of_text(arrival->flaw));
    hop_monitor_failure(turn, export, message, &failure);
    export->meter.failures[arrival->reason]++;
    hop_log_line line = {
        .level = HOP_LEVEL_ERROR, .event = "backout", .destination = export->destination->name};
    hop_turn_note(turn, line, message, "goes to %s after %" PRIu64 " deliver%s (%s): %s",
                  inlet->amqp->backout_name, count, count == 1 ? "y" : "ies",
                  hop_reason_name(arrival->reason), arrival->flaw);
}

void hop_flaw_judge(hop_inlet *inlet, hop_turn *turn, hop_arrival *arrival,
                    const hop_sighting *sighting, hop_intake_room *room) {
    uint64_t count = count_deliveries(arrival, sighting);
    if (count >= inlet->amqp->backout_threshold || hop_room_take(room, 0) != NULL) {
        back_out(inlet, turn, arrival, count);
        return;
    }
    if (arrival->is_redelivered)
        remember(turn, arrival, count);
    hop_inlet_decide(inlet, turn, arrival, HOP_FATE_RETURN);
}
