/* What `twohop status` shows. */
#include "runtime/admin/operations.h"
#include "runtime/base/text.h"
#include "runtime/engine/listener.h"

typedef Twohop__Admin__Status__Destination destination_status;

static destination_status *describe_queue(hop_turn *turn, const hop_queue *queue) {
    const hop_queue_record *record = hop_queue_record_of(queue);
    destination_status *status =
        hop_arena_message(turn->arena, &twohop__admin__status__destination__descriptor);
    status->name = record->name;
    status->state = "stopped";
    status->depth = record->depth;
    status->completed = record->completed;
    status->retrying = record->retrying;
    status->scheduled = record->scheduled;
    const hop_message *oldest = hop_queue_oldest(queue, turn->transaction);
    if (oldest != NULL && oldest->arrived_at_ms < turn->now.wall_ms)
        status->oldest_age_ms = (uint64_t)(turn->now.wall_ms - oldest->arrived_at_ms);
    return status;
}

static destination_status *describe_listener(hop_turn *turn, const hop_listener *listener) {
    const hop_engine *engine = turn->engine;
    destination_status *status = describe_queue(turn, listener->queue);
    status->in_flight = listener->in_flight;
    status->state = engine->is_draining ? "stopping" : "active";

    const char *obstacle = hop_listener_obstacle(listener, engine, turn->arena);
    const char *cause = obstacle != NULL ? obstacle : hop_listener_outage(listener, turn);
    if (cause != NULL) {
        status->state = obstacle != NULL ? "blocked" : "held";
        status->error = hop_text_keep(turn->arena, cause);
    }
    return status;
}

/* Exports come first, as a message meets them first. */
static void list_running(hop_turn *turn, Twohop__Admin__Status *status) {
    const hop_engine *engine = turn->engine;
    for (size_t count = 0; count < engine->listener_count; count++) {
        size_t index = (engine->assembly->component_count + count) % engine->listener_count;
        HOP_PUSH(turn->arena, status->destinations, status->n_destinations,
                 describe_listener(turn, &engine->listeners[index]));
    }
}

static void list_stopped(hop_turn *turn, Twohop__Admin__Status *status, const char *prefix) {
    const hop_directory *directory = &turn->engine->directory;
    for (size_t index = 0; index < directory->count; index++) {
        const hop_queue_record *record = hop_queue_record_of(directory->queues[index]);
        if (!record->retired && strncmp(record->name, prefix, strlen(prefix)) == 0)
            HOP_PUSH(turn->arena, status->destinations, status->n_destinations,
                     describe_queue(turn, directory->queues[index]));
    }
}

Twohop__Admin__Status *hop_admin_status(hop_turn *turn) {
    const hop_engine *engine = turn->engine;
    Twohop__Admin__Status *status =
        hop_arena_message(turn->arena, &twohop__admin__status__descriptor);
    status->module = (char *)engine->module;
    status->running = engine->assembly != NULL;
    status->stopping = engine->is_draining;
    status->failed = hop_events_open_count(turn->transaction);
    if (engine->consumer.operations != NULL)
        status->workers = engine->consumer.operations->worker_count(engine->consumer.self);
    if (engine->assembly != NULL) {
        list_running(turn, status);
    } else {
        list_stopped(turn, status, "export.");
        list_stopped(turn, status, "component.");
        list_stopped(turn, status, "import.");
    }
    return status;
}
