#include "runtime/engine/subscribing.h"

#include "runtime/base/hint.h"
#include "runtime/base/text.h"
#include "runtime/engine/client_listeners.h"

#include <inttypes.h>

typedef Twohop__Wire__Step__Subscribe subscription;

static const char *without_prefix(const char *name) {
    return hop_text_starts_with(name, HOP_SUBSCRIPTION_PREFIX)
               ? name + strlen(HOP_SUBSCRIPTION_PREFIX)
               : name;
}

static const char *durable_name_of(const char *name, hop_arena *arena) {
    return hop_arena_printf(arena, HOP_SUBSCRIPTION_PREFIX "%s", without_prefix(name));
}

static bool is_source(const hop_listener *listener, const hop_lease *lease) {
    const hop_queue_record *record = hop_queue_record_of(listener->queue);
    return !record->retired && (listener->destination->is_for_clients || hop_is_topic(listener)) &&
           (record->owner == 0 || record->owner == lease->producer.number);
}

static hop_listener *find_source(const hop_engine *engine, const hop_lease *lease, const char *name,
                                 hop_error *error) {
    hop_hint hint = {.wanted = name};
    hop_listener *found = NULL;
    size_t count = 0;
    for (size_t index = 0; index < engine->listener_count; index++) {
        hop_listener *listener = &engine->listeners[index];
        if (!is_source(listener, lease))
            continue;
        hop_hint_offer(&hint, listener->destination->name);
        if (hop_directory_means(&engine->directory, name, listener->queue)) {
            found = listener;
            count++;
        }
    }
    if (count > 1)
        hop_error_set(error, HOP_INVALID, "\"%s\" can mean several. Write its prefix too, as in %s",
                      name, found->destination->name);
    else if (count == 0 && hop_listener_named(engine, name) != NULL)
        hop_error_set(error, HOP_INVALID,
                      "%s has a consumer of its own. A session can receive from: %s", name,
                      hop_hint_names(&hint));
    else if (count == 0)
        hop_error_set(error, HOP_INVALID, "there is no queue, topic or subscription \"%.128s\". %s",
                      name, hop_hint_sentence(&hint));
    return count == 1 ? found : NULL;
}

/* To change one silently would lose its messages, or hand out some that its filter would not take.
 */
static bool check_same(const hop_engine *engine, const hop_listener *existing, hop_client_wish wish,
                       hop_error *error) {
    const hop_destination_model *model = existing->destination;
    if (!model->is_for_clients)
        return hop_error_set(error, HOP_INVALID,
                             "%s has a consumer of its own. Choose another name", wish.name);
    bool has_same_topic =
        wish.topic == NULL || model->topic == hop_listener_of(engine, wish.topic)->index;
    if (!has_same_topic)
        return hop_error_set(
            error, HOP_INVALID,
            "%s exists with another topic. Receive from it by that name, or remove it first",
            wish.name);
    return hop_text_equals(model->filter, wish.filter) ||
           hop_error_set(error, HOP_INVALID,
                         "%s exists with another filter, \"%.512s\". Receive from it by that name, "
                         "or remove it first",
                         wish.name, model->filter);
}

static hop_listener *find_or_add(hop_turn *turn, hop_client_wish wish, hop_error *error) {
    hop_listener *existing = hop_listener_named(turn->engine, wish.name);
    if (existing != NULL)
        return check_same(turn->engine, existing, wish, error) ? existing : NULL;
    return hop_client_listener_add(turn, wish, error);
}

static hop_client_wish own_wish(const hop_turn *turn, const hop_lease *lease, const char *prefix,
                                uint32_t place) {
    return (hop_client_wish){.name = hop_arena_printf(turn->arena, "%s~%s-%" PRIu32, prefix,
                                                      hop_id_format(lease->producer).text, place),
                             .owner = lease->producer.number,
                             .filter = ""};
}

static hop_listener *subscribe_to_topic(hop_turn *turn, const hop_lease *lease,
                                        const hop_listener *topic, const subscription *wanted,
                                        hop_error *error) {
    hop_client_wish wish = own_wish(turn, lease, HOP_SUBSCRIPTION_PREFIX, wanted->place);
    if (*wanted->durable_name != '\0') {
        if (!hop_name_check(without_prefix(wanted->durable_name), error))
            return NULL;
        wish = (hop_client_wish){.name = durable_name_of(wanted->durable_name, turn->arena)};
    }
    wish.topic = topic->queue;
    wish.filter = wanted->filter;
    return find_or_add(turn, wish, error);
}

static hop_listener *choose_destination(hop_turn *turn, const hop_lease *lease,
                                        const subscription *wanted, hop_error *error) {
    bool is_temporary = *wanted->source == '\0';
    hop_listener *source =
        is_temporary ? NULL : find_source(turn->engine, lease, wanted->source, error);
    if (!is_temporary && source == NULL)
        return NULL;
    if (source != NULL && hop_is_topic(source))
        return subscribe_to_topic(turn, lease, source, wanted, error);
    if (*wanted->filter != '\0' || *wanted->durable_name != '\0') {
        hop_error_set(error, HOP_INVALID,
                      "%s is no topic, and only a topic takes a filter or a durable name",
                      is_temporary ? "a temporary queue" : source->destination->name);
        return NULL;
    }
    return is_temporary
               ? find_or_add(turn, own_wish(turn, lease, HOP_QUEUE_PREFIX, wanted->place), error)
               : source;
}

hop_listener *hop_subscribe(hop_turn *turn, const hop_lease *lease, const subscription *wanted,
                            hop_error *error) {
    hop_listener *listener = choose_destination(turn, lease, wanted, error);
    if (listener != NULL)
        listener->joined_in_turn = turn->engine->turn_number;
    return listener;
}

static bool has_other_consumer(const hop_turn *turn, const hop_listener *listener,
                               const hop_lease *lease) {
    return listener->joined_in_turn == turn->engine->turn_number ||
           listener->consumers.count > hop_consumers_have(&listener->consumers, lease);
}

bool hop_unsubscribe(hop_turn *turn, const hop_lease *lease, const char *name, hop_error *error) {
    name = durable_name_of(name, turn->arena);
    hop_queue *queue = hop_directory_find(&turn->engine->directory, name);
    const hop_queue_record *record = queue == NULL ? NULL : hop_queue_record_of(queue);
    if (record == NULL || record->retired || record->owner != 0)
        return hop_error_set(error, HOP_INVALID, "there is no durable %.140s", name);
    if (!record->is_of_client)
        return hop_error_set(error, HOP_INVALID, "%s is in the descriptor. Remove it there", name);
    const hop_listener *listener = hop_listener_of(turn->engine, queue);
    if (listener != NULL && has_other_consumer(turn, listener, lease))
        return hop_error_set(error, HOP_INVALID,
                             "%s is being consumed. Close the sessions that do so first", name);
    hop_log_line line = {.level = HOP_LEVEL_INFO, .event = "subscription", .destination = name};
    hop_turn_note(turn, line, NULL, "removed, with %" PRIu64 " message%s", record->depth,
                  hop_plural(record->depth));
    hop_client_queue_end(queue);
    return true;
}
