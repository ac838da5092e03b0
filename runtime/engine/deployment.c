#include "runtime/engine/deployment.h"

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/destinations/links.h"
#include "runtime/destinations/requests.h"
#include "runtime/engine/forwarder.h"
#include "runtime/engine/pause.h"
#include "runtime/engine/settlement.h"
#include "runtime/engine/suspects.h"
#include "runtime/events/watches.h"
#include "runtime/store/counter.h"

static hop_listener listen_to(hop_engine *engine, size_t index) {
    const hop_destination_model *destination = &engine->assembly->destinations[index];
    const hop_component_model *target = &engine->assembly->components[destination->component];
    hop_queue *queue = hop_directory_find(&engine->directory, destination->name);
    if (queue == NULL)
        queue = hop_directory_add(&engine->directory, destination->name);

    hop_queue_record *record = hop_queue_amend(queue);
    record->retired = false;
    record->service = (char *)target->service->name;
    record->component = (char *)target->name;
    return (hop_listener){.index = index,
                          .destination = destination,
                          .target = target,
                          .queue = queue,
                          .awaited_tick = HOP_NEVER};
}

static bool has_listener(const hop_engine *engine, const hop_queue *queue) {
    for (size_t index = 0; index < engine->listener_count; index++)
        if (engine->listeners[index].queue == queue)
            return true;
    return false;
}

static void inherit_former_names(hop_turn *turn, const hop_listener *heir) {
    const hop_engine *engine = turn->engine;
    for (size_t index = 0; index < heir->destination->former_name_count; index++) {
        hop_queue *former =
            hop_directory_find(&engine->directory, heir->destination->former_names[index]);
        if (former == NULL)
            continue;
        hop_queue_amend(former)->successor = hop_queue_record_of(heir->queue)->number;
        hop_queue_amend(heir->queue)->completed += hop_queue_record_of(former)->completed;
        hop_queue_amend(heir->queue)->is_paused |= hop_queue_record_of(former)->is_paused;
        hop_link_inherit(heir->queue, former, turn->transaction);
    }
}

/* The descriptor may have raised a rate, or mended the cause of a hold. */
static void shorten_waits(const hop_turn *turn, const hop_listener *listener) {
    hop_queue_record *record = hop_queue_amend(listener->queue);
    record->permit_ns = hop_min(record->permit_ns, turn->now.tick * HOP_NS_PER_MS +
                                                       listener->destination->interval_ns);
    record->probe_tick = 0;
}

static void open_link(hop_turn *turn, hop_listener *listener) {
    uint64_t link = hop_link_id(listener->queue, turn->transaction);
    if (link == 0) {
        link = hop_random_next(&turn->engine->random) | 1;
        hop_link_set_id(listener->queue, turn->transaction, link);
    }
    listener->forwarder = hop_forwarder_new(turn->engine, listener->index, link);
}

static bool declare_destinations(hop_engine *engine, const char *paused_by, hop_error *error) {
    hop_turn turn = hop_turn_begin(engine);
    engine->listener_count = engine->assembly->destination_count;
    engine->listeners = hop_allocate(engine->listener_count, sizeof *engine->listeners);
    for (size_t index = 0; index < engine->listener_count; index++) {
        hop_listener *listener = &engine->listeners[index];
        *listener = listen_to(engine, index);
        inherit_former_names(&turn, listener);
        shorten_waits(&turn, listener);
        if (!hop_is_export(listener) && hop_component_is_link(listener->target))
            open_link(&turn, listener);
    }
    for (size_t index = 0; index < engine->directory.count; index++) {
        hop_queue *queue = engine->directory.queues[index];
        hop_queue_unpark(queue, turn.transaction, turn.now.tick);
        if (!hop_queue_record_of(queue)->retired && !has_listener(engine, queue))
            hop_directory_retire(queue, turn.transaction);
    }
    if (paused_by != NULL)
        hop_pause_set_all(&turn, true, paused_by);
    turn.levels = hop_watches_levels(turn.transaction, engine->assembly);
    hop_suspects_start(&turn);
    hop_requests_release_calls(turn.transaction);
    hop_directory_set_schema(turn.transaction, engine->assembly->descriptor_set);
    hop_counter_set(turn.transaction, HOP_COUNTER_MAX_MESSAGE_SIZE,
                    engine->assembly->max_message_size);
    return hop_turn_commit(&turn, error);
}

static bool holds_messages(const hop_queue *queue) {
    return hop_queue_next_scheduled(queue) != HOP_NEVER ||
           hop_queue_next_retry(queue) != HOP_NEVER || hop_queue_next_untried(queue) != HOP_NEVER;
}

/* Removes a message in any state, or returns NULL. `due_tick` is set for a scheduled one. */
static hop_message *evict(hop_queue *queue, hop_transaction *transaction, uint64_t *due_tick) {
    if (hop_queue_next_scheduled(queue) != HOP_NEVER)
        return hop_queue_pop_scheduled(queue, transaction, HOP_NEVER, due_tick);
    hop_slot slot = {0};
    hop_message *message = hop_queue_next_retry(queue) != HOP_NEVER
                               ? hop_queue_take_retry(queue, transaction, HOP_NEVER, &slot)
                               : hop_queue_take_untried(queue, transaction, &slot);
    if (message != NULL)
        hop_queue_remove(queue, transaction, slot);
    return message;
}

static void append_to_heir(hop_turn *turn, hop_queue *heir, hop_message *message) {
    hop_request *request =
        message->is_request ? hop_request_find(turn->transaction, message->id_number) : NULL;
    if (request != NULL) {
        request->position = hop_queue_record_of(heir)->next_position;
        hop_request_save(turn->transaction, message->id_number, request);
    }
    message->failed_in_epoch = 0;
    hop_queue_append(heir, turn->transaction, message);
}

static void rehome_one(hop_turn *turn, hop_queue *retired) {
    uint64_t due_tick = 0;
    hop_message *message = evict(retired, turn->transaction, &due_tick);
    if (message == NULL)
        return;

    hop_turn_identify(turn, message);
    const hop_queue_record *record = hop_queue_record_of(retired);
    hop_queue *heir = hop_directory_resolve(&turn->engine->directory, record->number);
    if (heir == NULL || hop_queue_record_of(heir)->retired)
        hop_give_up_as_removed(turn, retired, message);
    else if (due_tick != 0)
        hop_queue_schedule(heir, turn->transaction, message, due_tick);
    else
        append_to_heir(turn, heir, message);
}

static bool empty_retired(hop_engine *engine, hop_queue *retired, hop_error *error) {
    while (hop_queue_record_of(retired)->depth > 0 && holds_messages(retired)) {
        hop_turn turn = hop_turn_begin(engine);
        while (holds_messages(retired) && !hop_turn_is_full(&turn))
            rehome_one(&turn, retired);
        if (!hop_turn_commit(&turn, error))
            return false;
    }
    return true;
}

bool hop_deploy(hop_engine *engine, const char *paused_by, hop_error *error) {
    if (!declare_destinations(engine, paused_by, error))
        return false;
    for (size_t index = 0; index < engine->directory.count; index++) {
        hop_queue *queue = engine->directory.queues[index];
        if (hop_queue_record_of(queue)->retired && !empty_retired(engine, queue, error))
            return false;
    }
    return true;
}
