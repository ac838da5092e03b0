/* The switches of a module: which destinations are paused, how much is recorded, and which of its
 * clients' subscriptions end. */
#include "runtime/admin/operations.h"
#include "runtime/base/buffer.h"
#include "runtime/base/hint.h"
#include "runtime/base/text.h"
#include "runtime/engine/pause.h"
#include "runtime/engine/subscribing.h"
#include "runtime/events/watches.h"
#include "runtime/recovery/audit.h"
#include "runtime/schema/service.h"

#include <inttypes.h>

void *hop_admin_pause(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    const Twohop__Admin__Pause *pause = errand->request->pause;
    hop_queue **queues = HOP_NEW_ARRAY(turn->arena, hop_queue *, pause->n_destinations);
    for (size_t index = 0; index < pause->n_destinations; index++) {
        queues[index] =
            hop_directory_choose(&turn->engine->directory, pause->destinations[index], error);
        if (queues[index] == NULL)
            return NULL;
    }
    for (size_t index = 0; index < pause->n_destinations; index++)
        hop_pause_set(turn, queues[index], !pause->resumes, errand->who);
    if (pause->all)
        hop_pause_set_all(turn, !pause->resumes, errand->who);
    return hop_admin_get_status(errand, error);
}

static bool check_watch(const hop_assembly *assembly, const hop_watch *watch, hop_error *error) {
    hop_hint hint = {.wanted = watch->component};
    for (size_t index = 0; index < assembly->system_exception; index++) {
        const hop_component_model *component = &assembly->components[index];
        if (hop_text_equals(component->name, watch->component))
            return *watch->operation == '\0' ||
                   hop_service_find(component->service, watch->operation, error) != NULL;
        hop_hint_offer(&hint, component->name);
    }
    return hop_error_set(error, HOP_INVALID, "there is no component \"%.128s\". %s",
                         watch->component, hop_hint_sentence(&hint));
}

static char *describe_watch(const hop_watch *watch, hop_arena *arena) {
    const Twohop__Monitoring__Watch__Level levels[] = {watch->entry, watch->exit, watch->failure};
    hop_buffer text = {0};
    hop_buffer_printf(&text,
                      "%s:", *watch->operation == '\0' ? "all operations" : watch->operation);
    size_t bare_size = hop_buffer_size(&text);
    for (unsigned kind = 0; kind < HOP_OBSERVATION_KINDS; kind++)
        if (levels[kind] != HOP_WATCH_LEVEL(INHERITED))
            hop_buffer_printf(&text, " %s=%s", hop_observation_kind_name(kind),
                              hop_watch_level_name(levels[kind]));
    if (hop_buffer_size(&text) == bare_size)
        hop_buffer_printf(&text, " as in the descriptor");
    return hop_buffer_move_text(&text, arena);
}

void *hop_admin_watch(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    const hop_assembly *assembly = turn->engine->assembly;
    const hop_watch *watch = errand->request->watch;
    if (assembly == NULL)
        return hop_admin_get_assembly(errand, error); /* Which refuses. */
    if (!check_watch(assembly, watch, error))
        return NULL;
    hop_watches_set(turn->transaction, watch);
    turn->levels = hop_watches_levels(turn->transaction, assembly);

    hop_audit_entry entry = hop_audit_entry_of(errand->who, "monitor", watch->component);
    entry.details = describe_watch(watch, turn->arena);
    hop_audit_add(turn->transaction, &entry, turn->now);
    return hop_admin_get_assembly(errand, error);
}

void *hop_admin_unsubscribe(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    const char *name = errand->request->unsubscribe;
    if (!hop_text_starts_with(name, HOP_SUBSCRIPTION_PREFIX))
        name = hop_arena_printf(turn->arena, HOP_SUBSCRIPTION_PREFIX "%s", name);
    const hop_queue *queue = hop_directory_find(&turn->engine->directory, name);
    if (!hop_unsubscribe(turn, NULL, name, error))
        return NULL;

    Twohop__Admin__MessageResult *result =
        hop_arena_message(turn->arena, &twohop__admin__message_result__descriptor);
    result->done = hop_queue_record_of(queue)->depth;
    hop_audit_entry entry = hop_audit_entry_of(errand->who, "unsubscribe", name);
    entry.details = hop_arena_printf(turn->arena, "with %" PRIu64 " message%s", result->done,
                                     hop_plural(result->done));
    hop_audit_add(turn->transaction, &entry, turn->now);
    return result;
}
