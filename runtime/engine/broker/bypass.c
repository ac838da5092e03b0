#include "runtime/engine/broker/bypass.h"

#include "runtime/destinations/requests.h"
#include "runtime/engine/answers.h"
#include "runtime/engine/broker/inlet_state.h"
#include "runtime/engine/hold.h"
#include "runtime/engine/settlement.h"

static void settle_success(hop_inlet *inlet, hop_turn *turn, const hop_dispatch *dispatch,
                           const hop_outcome *outcome) {
    hop_queue_amend(inlet->listener->queue)->completed++;
    hop_settle_effects(turn, dispatch, outcome);
    if (dispatch->wants_answer)
        hop_answer_message(turn, hop_inlet_message(inlet, turn, dispatch->arrival),
                           outcome->answer);
    hop_hold_note_success(turn, hop_target_listener(turn->engine, inlet->listener));
    hop_inlet_keep(inlet, turn, dispatch->arrival, HOP_FATE_ACKNOWLEDGE);
}

/* The broker keeps its content, and the store all else. */
static void remember_failure(hop_turn *turn, const hop_arrival *arrival, hop_message *message) {
    const hop_sighting *of_equal = hop_sighting_find(turn->transaction, arrival->imprint);
    if (of_equal != NULL && of_equal->message != NULL)
        hop_requests_release(turn->transaction, of_equal->message->id_number);

    hop_message_set_payload(turn->transaction, message, (hop_bytes){0});
    message->headers = (ProtobufCBinaryData){0};
    hop_sighting sighting = TWOHOP__STORE__SIGHTING__INIT;
    sighting.kind = HOP_SIGHTING(UNFINISHED);
    sighting.tick = turn->now.tick;
    sighting.message = message;
    hop_sighting_save(turn->transaction, arrival->imprint, &sighting);
}

/* It is stored for a moment, so that it fails just as any message of the export does. If that
 * leaves it awaiting a retry, it goes back to the broker instead. */
static void settle_setback(hop_inlet *inlet, hop_turn *turn, hop_arrival *arrival,
                           const hop_outcome *outcome) {
    hop_queue *queue = inlet->listener->queue;
    hop_slot slot = hop_inlet_park(inlet, turn, arrival, queue).slot;
    hop_settle_setback(turn, inlet->listener, slot, outcome);
    hop_message *message = hop_queue_at(queue, turn->transaction, slot.position);
    if (message == NULL || message->failures == 0 || message->is_doomed ||
        arrival->connection != inlet->connection) {
        hop_inlet_keep(inlet, turn, arrival, HOP_FATE_ACKNOWLEDGE);
        return;
    }
    hop_queue_withdraw(queue, turn->transaction, slot.position, message);
    remember_failure(turn, arrival, message);
    if (!arrival->has_id)
        hop_journal_note_taken(&inlet->page, hop_journal_imprint_of(arrival), turn->arena);
    hop_inlet_decide(inlet, turn, arrival, HOP_FATE_RETURN);
}

hop_slot hop_bypass_store(hop_turn *turn, const hop_dispatch *dispatch) {
    hop_inlet *inlet = turn->engine->listeners[dispatch->destination].inlet;
    hop_slot slot = hop_inlet_park(inlet, turn, dispatch->arrival, inlet->listener->queue).slot;
    hop_inlet_keep(inlet, turn, dispatch->arrival, HOP_FATE_ACKNOWLEDGE);
    return slot;
}

void hop_bypass_settle(hop_turn *turn, const hop_dispatch *dispatch, const hop_outcome *outcome) {
    hop_inlet *inlet = turn->engine->listeners[dispatch->destination].inlet;
    if (outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__DONE)
        settle_success(inlet, turn, dispatch, outcome);
    else if (outcome->result != TWOHOP__WORKER__OUTCOME__RESULT__FAILED &&
             turn->engine->is_draining)
        hop_inlet_decide(inlet, turn, dispatch->arrival, HOP_FATE_RETURN); /* For another engine. */
    else
        settle_setback(inlet, turn, dispatch->arrival, outcome);
}
