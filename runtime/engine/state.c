#include "runtime/engine/state.h"

#include "runtime/base/text.h"

hop_listener *hop_listener_named(const hop_engine *engine, const char *name) {
    for (size_t index = 0; index < engine->listener_count; index++) {
        hop_listener *listener = &engine->listeners[index];
        if (!hop_has_ended(listener) && hop_text_equals(listener->destination->name, name))
            return listener;
    }
    return NULL;
}

hop_listener *hop_listener_of(const hop_engine *engine, const hop_queue *queue) {
    for (size_t index = 0; index < engine->listener_count; index++)
        if (engine->listeners[index].queue == queue)
            return &engine->listeners[index];
    return NULL;
}
