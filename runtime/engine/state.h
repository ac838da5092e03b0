/* What an engine holds in memory. It is for the parts of the engine and the admin service. */
#pragma once

#include "runtime/base/random.h"
#include "runtime/destinations/directory.h"
#include "runtime/engine/dispatches.h"
#include "runtime/engine/engine.h"

/* Takes messages from one destination and delivers them. */
typedef struct {
    size_t index; /* Of the destination, in the assembly. */
    const hop_destination_model *destination;
    const hop_component_model *target;
    hop_queue *queue;
    uint64_t in_flight;
    bool took_retry; /* Last time, as opposed to an untried message. */
} hop_listener;

struct hop_engine {
    hop_store *store;
    const hop_assembly *assembly; /* NULL for a stopped module, which has no listeners. */
    hop_logger logger;
    hop_consumer consumer; /* Its operations are NULL until one is attached. */
    hop_random random;
    uint32_t run;
    const char *module;
    hop_timeline timeline;
    hop_directory directory;
    bool is_draining;

    hop_listener *listeners;
    size_t listener_count;
    size_t first_listener; /* Rotates, so that a full turn does not always skip the same ones. */
    hop_dispatches dispatches;

    /* What waits for the next turn. */
    hop_task *tasks;
    hop_task **tasks_end;
    hop_arena inbox;
    uint64_t *reported_tokens;
    size_t reported_count;

    hop_arena turn_arena;
    uint64_t recovery_tick; /* When to retry after a failed commit; 0 if none has failed. */
    bool has_logged_failure;
    uint64_t sweep_tick;
    uint64_t sweep_from;
};

/* The listener of a component's internal queue. */
static inline hop_listener *hop_internal_listener(const hop_engine *engine, size_t component) {
    return &engine->listeners[component];
}
