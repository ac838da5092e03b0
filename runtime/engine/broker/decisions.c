/* The fates that a turn chooses, from the choice to the commit or the rollback. */
#include "runtime/engine/broker/inlet_state.h"

hop_decision *hop_inlet_decide(hop_inlet *inlet, hop_turn *turn, hop_arrival *arrival,
                               hop_fate fate) {
    bool is_remembered = fate == HOP_FATE_RUN && arrival->has_id;
    if (is_remembered)
        hop_recents_add(&inlet->recents, arrival->imprint);
    arrival->fate = fate;
    HOP_PUSH(turn->arena, inlet->decisions, inlet->decision_count,
             ((hop_decision){.arrival = arrival, .is_remembered = is_remembered}));
    return &inlet->decisions[inlet->decision_count - 1];
}

static bool is_running(const hop_arrival *arrival) {
    return arrival->token != 0;
}

hop_imprint hop_journal_imprint_of(const hop_arrival *arrival) {
    return arrival->has_id ? arrival->imprint : hop_imprint_of_unknown(arrival->id.number);
}

hop_decision *hop_inlet_keep(hop_inlet *inlet, hop_turn *turn, hop_arrival *arrival,
                             hop_fate fate) {
    if (arrival->has_id || is_running(arrival))
        hop_journal_note_taken(&inlet->page, hop_journal_imprint_of(arrival), turn->arena);
    if (arrival->has_id)
        hop_recents_add(&inlet->recents, arrival->imprint);
    hop_decision *decision = hop_inlet_decide(inlet, turn, arrival, fate);
    decision->is_remembered = arrival->has_id && !is_running(arrival);
    return decision;
}

void hop_inlet_fill(const hop_inlet *inlet, hop_turn *turn, const hop_arrival *arrival,
                    hop_message *message) {
    message->operation = (char *)arrival->operation;
    message->payload = hop_field_of_bytes(arrival->payload);
    if (arrival->headers.size > 0)
        message->headers = hop_field_of_bytes(arrival->headers);
    if (message->sent_at_ms == 0)
        message->sent_at_ms = arrival->sent_at_ms;
    message->arrived_at_ms = turn->now.wall_ms;
    if (!arrival->wants_answer)
        return;
    message->terms = hop_terms_copy(NULL, turn->arena);
    message->terms->reply_to = (char *)inlet->amqp->reply_destination;
    hop_message_fit(message, inlet->listener->target->service, turn->arena);
}

hop_message *hop_inlet_message(const hop_inlet *inlet, hop_turn *turn, const hop_arrival *arrival) {
    hop_message *message = hop_arena_message(turn->arena, &twohop__store__message__descriptor);
    message->id_run = arrival->id.run;
    message->id_number = arrival->id.number;
    hop_inlet_fill(inlet, turn, arrival, message);
    return message;
}

hop_decision hop_inlet_park(const hop_inlet *inlet, hop_turn *turn, hop_arrival *arrival,
                            hop_queue *queue) {
    hop_message *message = hop_inlet_message(inlet, turn, arrival);
    hop_message_set_payload(turn->transaction, message, arrival->payload);
    message->retry_tick = HOP_PARKED_TICK;
    hop_slot slot = {hop_queue_record_of(queue)->next_position, HOP_PARKED_TICK, 0};
    hop_queue_append(queue, turn->transaction, message);
    return (hop_decision){
        .arrival = arrival, .slot = slot, .payload_is_apart = message->payload_is_apart};
}

void hop_inlet_write_journal(hop_inlet *inlet, hop_turn *turn) {
    hop_journal_write(inlet->listener->queue, turn->transaction, &inlet->page, turn->engine->run,
                      inlet->recents.window);
}

static bool has_backlog(const hop_inlet *inlet, hop_turn *turn) {
    const hop_queue *queue = inlet->listener->queue;
    return hop_queue_next_untried(queue) != HOP_NEVER &&
           hop_queue_first_position(queue, turn->transaction) < inlet->backlog_end;
}

void hop_inlets_seal(hop_turn *turn) {
    for (hop_inlet *inlet = turn->engine->inlets; inlet != NULL; inlet = inlet->next) {
        hop_inlet_write_journal(inlet, turn);
        if (inlet->backlog_end != 0 && !has_backlog(inlet, turn))
            inlet->backlog_end = 0;
    }
}

/* From here on the delivery is one of the target's own queue. */
static void hand_over(const hop_inlet *inlet, const hop_decision *decision) {
    hop_listener *target = hop_target_listener(inlet->engine, inlet->listener);
    hop_dispatch *dispatch =
        hop_dispatches_find(&inlet->engine->dispatches, decision->arrival->token);
    dispatch->arrival = NULL;
    dispatch->destination = target->index;
    dispatch->slot = decision->slot;
    dispatch->payload_is_apart = decision->payload_is_apart;
    inlet->listener->in_flight--;
    target->in_flight++;
}

static void carry_out(hop_inlet *inlet, const hop_decision *decision) {
    hop_arrival *arrival = decision->arrival;
    hop_arrivals_remove(is_running(arrival) ? &inlet->running : &inlet->waiting, arrival);
    if (arrival->fate == HOP_FATE_RUN) {
        arrival->fate = HOP_FATE_OPEN;
        arrival->token = decision->delivery->token;
        hop_arrivals_push(&inlet->running, arrival);
        return;
    }
    if (arrival->fate == HOP_FATE_ADOPT) {
        hand_over(inlet, decision);
        arrival->fate = HOP_FATE_ACKNOWLEDGE;
    }
    if (arrival->fate == HOP_FATE_RETURN && is_running(arrival))
        hop_recents_forget(&inlet->recents, arrival->imprint);
    hop_arrivals_push(&inlet->decided, arrival);
}

static void end_turn(hop_inlet *inlet) {
    inlet->decisions = NULL;
    inlet->decision_count = 0;
    inlet->page = (hop_journal_page){0};
    inlet->is_indexing = false;
}

void hop_inlets_conclude(hop_engine *engine) {
    for (hop_inlet *inlet = engine->inlets; inlet != NULL; inlet = inlet->next) {
        size_t earlier_count = inlet->decided.count;
        for (size_t index = 0; index < inlet->decision_count; index++)
            carry_out(inlet, &inlet->decisions[index]);
        if (inlet->is_indexing)
            inlet->indexed_connection = inlet->connection;
        uint64_t tick = hop_engine_tick(engine);
        hop_prefetch_review(&inlet->prefetch, inlet->decided.count - earlier_count,
                            inlet->waiting.count, tick);
        hop_shelf_conclude(&inlet->shelf, tick);
        end_turn(inlet);
    }
}

void hop_inlets_undo(hop_engine *engine) {
    for (hop_inlet *inlet = engine->inlets; inlet != NULL; inlet = inlet->next) {
        for (size_t index = 0; index < inlet->decision_count; index++) {
            const hop_decision *decision = &inlet->decisions[index];
            decision->arrival->fate = HOP_FATE_OPEN;
            if (decision->is_remembered)
                hop_recents_forget(&inlet->recents, decision->arrival->imprint);
        }
        hop_shelf_undo(&inlet->shelf);
        end_turn(inlet);
    }
}
