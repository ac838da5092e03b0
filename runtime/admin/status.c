/* What `twohop status` shows. */
#include "runtime/admin/operations.h"
#include "runtime/base/text.h"
#include "runtime/engine/broker/inlet_state.h"
#include "runtime/engine/obstacles.h"
#include "runtime/engine/opening_hours.h"
#include "runtime/engine/room.h"
#include "runtime/engine/splitting.h"
#include "runtime/recovery/batches.h"

typedef Twohop__Admin__Status__Destination destination_status;

static destination_status *describe_queue(hop_turn *turn, const hop_queue *queue) {
    const hop_queue_record *record = hop_queue_record_of(queue);
    destination_status *status =
        hop_arena_message(turn->arena, &twohop__admin__status__destination__descriptor);
    status->name = record->name;
    status->state = record->is_paused ? "paused" : "stopped";
    status->depth = record->depth;
    status->completed = record->completed;
    status->discarded = record->discarded;
    status->is_for_clients = record->is_for_clients;
    status->retrying = record->retrying;
    status->scheduled = record->scheduled;
    status->awaiting_order = record->lined;
    status->has_instances = *record->state_type != '\0';
    status->instances = record->instances;
    status->stopped_instances = record->stopped_instances;
    const hop_message *oldest = hop_queue_oldest(queue, turn->transaction);
    if (oldest != NULL && oldest->arrived_at_ms < turn->now.wall_ms)
        status->oldest_age_ms = (uint64_t)(turn->now.wall_ms - oldest->arrived_at_ms);
    return status;
}

static Twohop__Admin__Status__Meter *describe_meter(hop_meter *meter, hop_arena *arena) {
    Twohop__Admin__Status__Meter *view =
        hop_arena_message(arena, &twohop__admin__status__meter__descriptor);
    view->successes = meter->successes;
    view->failures = meter->failures;
    view->n_failures = HOP_COUNT(meter->failures);
    view->holds = meter->holds;
    view->durations = meter->durations;
    view->n_durations = HOP_COUNT(meter->durations);
    view->duration_sum_ns = meter->duration_sum_ns;
    return view;
}

/* Asking makes the binding count more often for a while. */
static void add_broker(hop_turn *turn, hop_inlet *inlet, destination_status *status) {
    uint64_t now_tick = turn->now.tick;
    inlet->watched_tick = now_tick;
    status->depth += inlet->waiting.count + inlet->running.count;
    const hop_arrival *oldest =
        inlet->running.count > 0 ? inlet->running.first : inlet->waiting.first;
    if (oldest != NULL)
        status->oldest_age_ms = hop_max(status->oldest_age_ms, now_tick - oldest->tick);

    status->broker = hop_arena_message(turn->arena, &twohop__admin__status__broker__descriptor);
    status->broker->depth = inlet->counts.ready;
    status->broker->is_empty = inlet->empty_ticks[0] != 0;
    if (status->broker->is_empty)
        status->broker->empty_age_ms = now_tick - inlet->empty_ticks[0];
}

static destination_status *describe_backout(hop_turn *turn, const hop_inlet *inlet) {
    destination_status *status =
        hop_arena_message(turn->arena, &twohop__admin__status__destination__descriptor);
    status->name = (char *)inlet->amqp->backout_name;
    status->state = "active";
    status->is_backout = true;
    status->depth = hop_shelf_total(&inlet->shelf, inlet->counts.backed_out);
    status->meter = describe_meter(HOP_NEW(turn->arena, hop_meter), turn->arena);
    return status;
}

static destination_status *describe_listener(hop_turn *turn, hop_listener *listener) {
    const hop_engine *engine = turn->engine;
    destination_status *status = describe_queue(turn, listener->queue);
    status->in_flight = listener->in_flight;
    status->meter = describe_meter(&listener->meter, turn->arena);
    status->consumers = listener->consumers.count;
    if (listener->inlet != NULL)
        add_broker(turn, listener->inlet, status);
    if (hop_is_paused(listener)) {
        status->state = "paused";
        return status;
    }
    if (hop_is_closed(listener)) {
        int64_t opening_ms = hop_hours_opening_ms(listener, turn->now.wall_ms);
        status->state = "closed";
        status->opens_at_ms = opening_ms == HOP_END_OF_TIME ? 0 : opening_ms;
        return status;
    }
    status->state = engine->is_draining ? "stopping" : "active";

    const char *obstacle = hop_listener_obstacle(listener, engine, turn->arena);
    const char *cause = obstacle != NULL ? obstacle : hop_listener_outage(listener, turn);
    if (cause != NULL) {
        status->state = obstacle != NULL ? "blocked" : "held";
        status->error = hop_text_keep(turn->arena, cause);
    }
    return status;
}

static void list_kind(hop_turn *turn, Twohop__Admin__Status *status, const char *prefix) {
    const hop_engine *engine = turn->engine;
    size_t count = engine->assembly == NULL ? engine->directory.count : engine->listener_count;
    for (size_t index = 0; index < count; index++) {
        hop_listener *listener = engine->assembly == NULL ? NULL : &engine->listeners[index];
        const hop_queue *queue =
            listener == NULL ? engine->directory.queues[index] : listener->queue;
        const hop_queue_record *record = hop_queue_record_of(queue);
        if (!record->retired && hop_text_starts_with(record->name, prefix))
            HOP_PUSH(turn->arena, status->destinations, status->n_destinations,
                     listener == NULL ? describe_queue(turn, queue)
                                      : describe_listener(turn, listener));
    }
}

/* In the order in which a message may meet them. */
static void list_destinations(hop_turn *turn, Twohop__Admin__Status *status) {
    static const char *const prefixes[] = {"export.",
                                           "pipeline.",
                                           "component.",
                                           "import.",
                                           HOP_REPLY_PREFIX,
                                           HOP_TOPIC_PREFIX,
                                           HOP_SUBSCRIPTION_PREFIX,
                                           HOP_QUEUE_PREFIX,
                                           HOP_SYSTEM_EXCEPTION};
    for (size_t index = 0; index < HOP_COUNT(prefixes); index++)
        list_kind(turn, status, prefixes[index]);
    for (const hop_inlet *inlet = turn->engine->inlets; inlet != NULL; inlet = inlet->next)
        HOP_PUSH(turn->arena, status->destinations, status->n_destinations,
                 describe_backout(turn, inlet));
}

static char *describe_trouble(const hop_turn *turn) {
    const char *trouble = hop_trouble_obstacle(turn->engine);
    if (trouble == NULL)
        trouble = hop_room_obstacle(turn->engine, turn->arena);
    return trouble == NULL ? "" : hop_text_keep(turn->arena, trouble);
}

void *hop_admin_get_status(hop_errand *errand, hop_error *error) {
    (void)error;
    hop_turn *turn = errand->turn;
    const hop_engine *engine = turn->engine;
    Twohop__Admin__Status *status =
        hop_arena_message(turn->arena, &twohop__admin__status__descriptor);
    status->module = (char *)engine->module;
    status->running = engine->assembly != NULL;
    status->stopping = engine->is_draining;
    status->failed = hop_events_open_count(turn->transaction);
    status->batches = hop_batches_count(turn->transaction);
    status->store_size = hop_transaction_space(turn->transaction).used;
    status->time_ms = turn->now.wall_ms;
    if (engine->consumer.operations != NULL)
        status->workers = engine->consumer.operations->worker_count(engine->consumer.self);
    if (engine->assembly != NULL) {
        status->console = hop_console_url(&engine->assembly->listen, turn->arena);
        status->trouble = describe_trouble(turn);
    }
    hop_admin_count_in_doubt(turn, status);
    list_destinations(turn, status);
    return status;
}
