#include "runtime/engine/client_listeners.h"

#include "runtime/base/memory.h"
#include "runtime/engine/undeliverable.h"
#include "runtime/filter/selector.h"

#include <stdlib.h>

struct hop_client_place {
    hop_destination_model model;
    hop_component_model holder; /* Of a subscription whose topic is gone. */
    hop_arena arena;            /* Of the model and the record. */
    uint64_t orphan_tick;       /* When it ends, if it has an owner and that does not consume it. */
};

static hop_listener *add_listener(hop_engine *engine, hop_queue *queue) {
    hop_listener *listener = &engine->listeners[engine->listener_count];
    *listener = (hop_listener){.index = engine->listener_count++,
                               .queue = queue,
                               .place = hop_allocate(1, sizeof *listener->place),
                               .awaited_tick = HOP_NEVER};
    listener->destination = &listener->place->model;
    return listener;
}

/* Returns NULL for a temporary queue, and for a subscription whose topic has been removed. */
static const hop_listener *topic_of(const hop_engine *engine, const hop_queue_record *record) {
    const hop_listener *topic =
        hop_listener_of(engine, hop_directory_resolve(&engine->directory, record->topic));
    return topic != NULL && hop_is_topic(topic) ? topic : NULL;
}

/* The messages that it has kept are still of the topic's service, if the module has that. */
static const hop_component_model *stand_in_for_topic(const hop_listener *listener,
                                                     const hop_assembly *assembly) {
    hop_component_model *holder = &listener->place->holder;
    *holder = assembly->components[assembly->system_exception];
    const hop_service_type *service =
        hop_schema_service(assembly->schema, hop_queue_record_of(listener->queue)->service);
    if (service != NULL)
        holder->service = service;
    return holder;
}

/* A subscription retries as its topic does. */
static void make_model(hop_turn *turn, hop_listener *listener) {
    const hop_assembly *assembly = turn->engine->assembly;
    const hop_queue_record *record = hop_queue_record_of(listener->queue);
    const hop_listener *topic = record->retired ? NULL : topic_of(turn->engine, record);
    size_t pattern = topic == NULL ? assembly->system_exception : topic->index;
    listener->target = topic != NULL ? topic->target : stand_in_for_topic(listener, assembly);
    listener->meter = (hop_meter){0};
    listener->place->model = (hop_destination_model){
        .name = record->name,
        .kind = record->topic == 0 ? HOP_DESTINATION_QUEUE : HOP_DESTINATION_SUBSCRIPTION,
        .component = pattern,
        .is_for_clients = true,
        .retry = assembly->destinations[pattern].retry,
        .max_depth = UINT64_MAX,
        .hold_after = UINT64_MAX,
        .exception_destination = assembly->system_exception,
        .topic = topic == NULL ? HOP_NO_COMPONENT : pattern,
        .filter = record->filter};
    hop_client_listener_orphan(listener, turn->now.tick, true);
    if (topic != NULL)
        hop_queue_amend(listener->queue)->service = (char *)topic->target->service->name;
}

static bool parse_filter(hop_listener *listener, hop_error *error) {
    hop_destination_model *model = &listener->place->model;
    if (*model->filter == '\0' || model->topic == HOP_NO_COMPONENT)
        return true;
    model->selector = hop_selector_parse(model->filter, listener->target->service,
                                         &listener->place->arena, error);
    return model->selector != NULL;
}

void hop_client_listeners_open(hop_turn *turn) {
    const hop_directory *directory = &turn->engine->directory;
    for (size_t index = 0; index < directory->count; index++) {
        if (!hop_queue_record_of(directory->queues[index])->is_of_client)
            continue;
        hop_listener *listener = add_listener(turn->engine, directory->queues[index]);
        make_model(turn, listener);
        hop_log_line line = {.level = HOP_LEVEL_WARNING,
                             .event = "subscription",
                             .destination = listener->destination->name};
        hop_error error;
        if (!parse_filter(listener, &error))
            hop_turn_note(turn, line, NULL,
                          "takes every message, as its filter no longer fits the topic: %s",
                          error.text);
    }
}

static bool check_filter(const hop_turn *turn, hop_client_wish wish, hop_error *error) {
    return *wish.filter == '\0' ||
           hop_selector_parse(wish.filter,
                              hop_listener_of(turn->engine, wish.topic)->target->service,
                              turn->arena, error) != NULL;
}

hop_listener *hop_client_listener_add(hop_turn *turn, hop_client_wish wish, hop_error *error) {
    hop_engine *engine = turn->engine;
    if (!check_filter(turn, wish, error))
        return NULL;
    hop_queue *queue = hop_client_queue_find_place(&engine->directory);
    if (queue == NULL) {
        hop_error_set(
            error, HOP_INVALID,
            "clients have reached the limit of %d subscriptions and temporary queues. Remove some",
            HOP_MAX_CLIENT_QUEUES);
        return NULL;
    }
    hop_listener *listener = hop_listener_of(engine, queue);
    if (listener == NULL)
        listener = add_listener(engine, queue);
    hop_consumers_free(&listener->consumers);
    hop_arena_free(&listener->place->arena);
    hop_client_queue_claim(queue, wish, &listener->place->arena);
    make_model(turn, listener);
    return parse_filter(listener, error) ? listener : NULL;
}

void hop_client_listener_orphan(hop_listener *listener, uint64_t tick, bool may_return) {
    listener->place->orphan_tick = may_return ? tick + HOP_LEASE_SILENCE_MS : tick;
}

uint64_t hop_client_listener_next_tick(const hop_listener *listener) {
    const hop_queue_record *record = hop_queue_record_of(listener->queue);
    if (record->retired)
        return record->depth > 0 && listener->in_flight == 0 && record->locked == 0 ? 0 : HOP_NEVER;
    return record->owner != 0 && listener->consumers.count == 0 ? listener->place->orphan_tick
                                                                : HOP_NEVER;
}

static void shed_one(hop_listener *listener, hop_turn *turn) {
    const hop_message *message = hop_client_queue_shed(listener->queue, turn->transaction);
    if (message != NULL)
        hop_message_forget(turn, message, HOP_STATE(DISCARDED));
    else /* Damage has hidden the rest, and nobody wants it. */
        hop_queue_amend(listener->queue)->depth = 0;
}

void hop_client_listener_tend(hop_listener *listener, hop_turn *turn, size_t step_limit) {
    for (size_t step = 0;
         step < step_limit && hop_client_listener_next_tick(listener) <= turn->now.tick &&
         !hop_turn_is_full(turn);
         step++) {
        if (hop_has_ended(listener))
            shed_one(listener, turn);
        else
            hop_client_queue_end(listener->queue);
    }
}

void hop_client_place_free(hop_client_place *place) {
    if (place != NULL)
        hop_arena_free(&place->arena);
    free(place);
}
