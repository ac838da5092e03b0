#include "runtime/engine/recall.h"

#include "runtime/engine/forwarder.h"

static bool has_just_stopped(const hop_listener *listener) {
    return listener->must_recall &&
           (hop_is_halted(listener) || hop_queue_record_of(listener->queue)->held_tick != 0);
}

void hop_listeners_recall(hop_engine *engine) {
    for (size_t index = 0; index < engine->listener_count; index++) {
        const hop_listener *listener = &engine->listeners[index];
        if (listener->forwarder != NULL)
            hop_forwarder_yield(listener->forwarder);
        if (listener->in_flight > 0 && hop_has_handlers(listener) &&
            (listener->has_expired_out || has_just_stopped(listener) ||
             has_just_stopped(hop_target_listener(engine, listener))))
            engine->consumer.operations->recall(engine->consumer.self, index, HOP_EVERY_TOKEN);
    }
    for (size_t index = 0; index < engine->listener_count; index++) {
        hop_listener *listener = &engine->listeners[index];
        listener->meter.holds += has_just_stopped(listener) && !hop_is_halted(listener);
        listener->must_recall = false;
        listener->has_expired_out = false;
    }
}

void hop_recall_mark(hop_engine *engine, const hop_queue *queue) {
    for (size_t index = 0; index < engine->listener_count; index++) {
        hop_listener *listener = &engine->listeners[index];
        listener->must_recall |= listener->queue == queue ||
                                 (listener->governor != NULL && listener->governor->queue == queue);
    }
}
