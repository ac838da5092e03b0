#include "runtime/engine/deployment.h"

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/destinations/links.h"
#include "runtime/destinations/requests.h"
#include "runtime/engine/broker/inlet_state.h"
#include "runtime/engine/client_listeners.h"
#include "runtime/engine/eviction.h"
#include "runtime/engine/forwarder.h"
#include "runtime/engine/line_deployment.h"
#include "runtime/engine/pause.h"
#include "runtime/engine/suspects.h"
#include "runtime/engine/transactions/coordinator.h"
#include "runtime/engine/transactions/decisions.h"
#include "runtime/engine/undeliverable.h"
#include "runtime/events/watches.h"
#include "runtime/store/counter.h"

static hop_listener listen_to(hop_engine *engine, size_t index) {
    const hop_destination_model *destination = &engine->assembly->destinations[index];
    const hop_component_model *target = &engine->assembly->components[destination->component];
    hop_queue *queue = hop_directory_find(&engine->directory, destination->name);
    hop_queue_record added = TWOHOP__STORE__DESTINATION__INIT;
    added.name = (char *)destination->name;
    if (queue == NULL)
        queue = hop_directory_add(&engine->directory, added);

    hop_queue_record *record = hop_queue_amend(queue);
    record->retired = false;
    record->is_of_client = false; /* The descriptor adopts a subscription of the same name. */
    record->is_for_clients = destination->is_for_clients;
    record->service = (char *)target->service->name;
    record->component = (char *)target->name;
    bool is_governed = destination->kind == HOP_DESTINATION_SUBSCRIPTION &&
                       !destination->is_for_clients && !destination->feeds_ordering;
    return (hop_listener){
        .index = index,
        .destination = destination,
        .target = target,
        .queue = queue,
        .governor = is_governed ? hop_internal_listener(engine, destination->component) : NULL,
        .awaited_tick = HOP_NEVER};
}

static void note_exception_destination(const hop_engine *engine, const hop_listener *listener) {
    size_t target = listener->destination->exception_destination;
    hop_queue_amend(listener->queue)->exception_destination =
        target == HOP_TO_FAILED_EVENTS
            ? HOP_FAILED_EVENTS_NUMBER
            : hop_queue_record_of(engine->listeners[target].queue)->number;
}

static void inherit_former_names(hop_turn *turn, const hop_listener *heir) {
    const hop_engine *engine = turn->engine;
    for (size_t index = 0; index < heir->destination->former_name_count; index++) {
        hop_queue *former =
            hop_directory_find(&engine->directory, heir->destination->former_names[index]);
        if (former == NULL)
            continue;
        hop_queue_amend(former)->is_of_client = false;
        hop_queue_amend(former)->successor = hop_queue_record_of(heir->queue)->number;
        hop_queue_amend(heir->queue)->completed += hop_queue_record_of(former)->completed;
        hop_queue_amend(heir->queue)->is_paused |= hop_queue_record_of(former)->is_paused;
        hop_lines_inherit(heir->queue, former);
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

static void open_listeners(hop_turn *turn) {
    hop_engine *engine = turn->engine;
    engine->listener_count = engine->assembly->destination_count;
    engine->listeners =
        hop_allocate(engine->listener_count + HOP_MAX_CLIENT_QUEUES, sizeof *engine->listeners);
    for (size_t index = 0; index < engine->listener_count; index++)
        engine->listeners[index] = listen_to(engine, index);
    for (size_t index = 0; index < engine->listener_count; index++) {
        hop_listener *listener = &engine->listeners[index];
        inherit_former_names(turn, listener);
        hop_lines_declare(turn, listener);
        shorten_waits(turn, listener);
        note_exception_destination(engine, listener);
        if (hop_destination_feeds_link(engine->assembly, listener->destination))
            open_link(turn, listener);
    }
    hop_client_listeners_open(turn);
    hop_inlets_open(turn);
}

static bool declare_destinations(hop_engine *engine, const char *paused_by, bool has_misfits,
                                 hop_error *error) {
    hop_turn turn = hop_turn_begin(engine);
    open_listeners(&turn);
    for (size_t index = 0; index < engine->directory.count; index++) {
        hop_queue *queue = engine->directory.queues[index];
        hop_queue_unpark(queue, turn.transaction, turn.now.tick);
        if (!hop_queue_record_of(queue)->retired && hop_listener_of(engine, queue) == NULL)
            hop_directory_retire(queue, turn.transaction);
    }
    hop_directory_drop_unused_schemas(&engine->directory, turn.transaction);
    if (paused_by != NULL)
        hop_pause_set_all(&turn, true, paused_by);
    turn.levels = hop_watches_levels(turn.transaction, engine->assembly);
    hop_suspects_start(&turn);
    hop_requests_release_calls(turn.transaction);
    hop_coordinator_open(&turn);
    hop_decisions_resume(&turn);
    if (!has_misfits)
        hop_directory_set_schema(turn.transaction, engine->assembly->descriptor_set);
    hop_counter_set(turn.transaction, HOP_COUNTER_MAX_MESSAGE_SIZE,
                    engine->assembly->max_message_size);
    return hop_turn_commit(&turn, error);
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

static void rehome(hop_turn *turn, hop_queue *retired, hop_message *message, uint64_t due_tick) {

    hop_turn_identify(turn, message);
    const hop_queue_record *record = hop_queue_record_of(retired);
    hop_queue *heir = hop_directory_resolve(&turn->engine->directory, record->number);
    if (heir == NULL || hop_queue_record_of(heir)->retired)
        hop_undeliverable_as_removed(turn, retired, message);
    else if (due_tick != 0)
        hop_queue_schedule(heir, turn->transaction, message, due_tick);
    else
        append_to_heir(turn, heir, message);
}

/* Returns false once nothing is left. */
static bool rehome_one(hop_turn *turn, hop_queue *retired) {
    const hop_queue_record *record = hop_queue_record_of(retired);
    uint64_t due_tick = 0;
    bool has_kept_order = record->next_ready > 0;
    hop_message *message = has_kept_order ? hop_lines_evict(turn, retired) : NULL;
    if (message == NULL && !hop_queue_has_untaken(retired))
        return false;
    if (message == NULL)
        message = hop_queue_evict(retired, turn->transaction, &due_tick);
    if (message != NULL)
        rehome(turn, retired, message, due_tick);
    return true;
}

static bool empty_retired(hop_engine *engine, hop_queue *retired, hop_error *error) {
    for (bool has_more = hop_queue_record_of(retired)->depth > 0; has_more;) {
        hop_turn turn = hop_turn_begin(engine);
        while (has_more && !hop_turn_is_full(&turn))
            has_more = rehome_one(&turn, retired);
        if (!hop_turn_commit(&turn, error))
            return false;
    }
    return true;
}

static bool empty_all_retired(hop_engine *engine, hop_error *error) {
    for (size_t index = 0; index < engine->directory.count; index++) {
        hop_queue *queue = engine->directory.queues[index];
        if (hop_listener_of(engine, queue) == NULL && !empty_retired(engine, queue, error))
            return false;
    }
    return true;
}

bool hop_deploy(hop_engine *engine, const hop_engine_options *options, hop_error *error) {
    hop_misfit_scan *misfits = NULL;
    bool is_deployed = hop_lines_check_renames(engine, error) &&
                       hop_decisions_check(engine, error) &&
                       hop_eviction_prepare(engine, options->is_forced, &misfits, error) &&
                       declare_destinations(engine, options->paused_by, misfits != NULL, error) &&
                       empty_all_retired(engine, error) &&
                       (misfits == NULL || hop_eviction_carry_out(engine, misfits, error));
    if (misfits != NULL)
        hop_misfit_scan_free(misfits);
    return is_deployed;
}
