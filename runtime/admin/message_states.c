#include "runtime/admin/message_states.h"

static bool has_running_handler(const hop_engine *engine, const hop_message *message) {
    const hop_consumer_operations *operations = engine->consumer.operations;
    if (operations == NULL || operations->running_token == NULL)
        return false;
    for (size_t worker = operations->worker_count(engine->consumer.self); worker-- > 0;) {
        const hop_dispatch *dispatch = hop_dispatches_find(
            &engine->dispatches, operations->running_token(engine->consumer.self, worker));
        if (dispatch != NULL && dispatch->id_number == message->id_number)
            return true;
    }
    return false;
}

static hop_message_state state_in_line(const hop_turn *turn, hop_queue *queue,
                                       const hop_message *message) {
    const hop_instance *instance =
        hop_line_open(queue, turn->transaction, message->key).record->instance;
    if (instance != NULL && instance->standing == HOP_STANDING(SUSPENDED))
        return HOP_MESSAGE_SUSPENDED;
    if (instance != NULL && instance->standing == HOP_STANDING(NOT_RESUMABLE))
        return HOP_MESSAGE_NOT_RESUMABLE;
    return HOP_MESSAGE_AWAITING_ORDER;
}

/* Nothing of a stopped module is out, whatever a crash has left, but what a transaction has. */
hop_message_state hop_message_state_of(const hop_turn *turn, hop_queue *queue, hop_lined queued) {
    const hop_listener *listener = hop_listener_of(turn->engine, queue);
    uint64_t tick = queued.message->retry_tick;
    if (hop_tick_is_locked(tick))
        return HOP_MESSAGE_IN_PROCESS;
    if (listener != NULL && hop_queue_is_taken(queue, queued.position, queued.message))
        return has_running_handler(turn->engine, queued.message) ? HOP_MESSAGE_CONSUMED
                                                                 : HOP_MESSAGE_IN_PROCESS;
    if (hop_tick_is_lined(tick))
        return state_in_line(turn, queue, queued.message);
    if (tick != 0 && tick < HOP_LINED_TICK)
        return HOP_MESSAGE_AWAITING_RETRY;
    if (listener != NULL && listener->destination->keeps_order &&
        queued.position != hop_queue_first_position(queue, turn->transaction))
        return HOP_MESSAGE_AWAITING_ORDER;
    return listener != NULL && hop_is_closed(listener) ? HOP_MESSAGE_SCHEDULED : HOP_MESSAGE_READY;
}
