/* Asking for a reload, and following it. The host carries it out. */
#include "runtime/admin/operations.h"
#include "runtime/base/text.h"
#include "runtime/recovery/audit.h"

static hop_reloads *reloads_of(const hop_turn *turn, hop_error *error) {
    if (turn->engine->reloads == NULL)
        hop_error_set(error, HOP_INVALID, "module %s is not running. Start it with \"twohop run\"",
                      turn->engine->module);
    return turn->engine->reloads;
}

static Twohop__Admin__Reloading *describe(const hop_turn *turn, uint64_t number) {
    Twohop__Admin__Reloading *view =
        hop_arena_message(turn->arena, &twohop__admin__reloading__descriptor);
    view->number = number;
    view->module = (char *)turn->engine->module;
    return view;
}

void *hop_admin_reload(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    hop_reloads *reloads = reloads_of(turn, error);
    if (reloads == NULL)
        return NULL;
    if (reloads->begun_count > reloads->ended_count || turn->engine->is_draining) {
        hop_error_set(error, HOP_CONFLICT, "the module is reloading or stopping. Try again later");
        return NULL;
    }
    reloads->is_wanted = true;
    reloads->is_forced = errand->request->reload->is_forced;
    hop_audit_entry entry = hop_audit_entry_of(errand->who, "reload", turn->engine->module);
    entry.details = reloads->is_forced ? "with --force" : "";
    hop_audit_add(turn->transaction, &entry, turn->now);
    return describe(turn, reloads->begun_count + 1);
}

void *hop_admin_follow_reload(hop_errand *errand, hop_error *error) {
    const hop_reloads *reloads = reloads_of(errand->turn, error);
    if (reloads == NULL)
        return NULL;
    uint64_t number = errand->request->follow_reload;
    if (number < reloads->ended_count || number > reloads->begun_count + reloads->is_wanted) {
        hop_error_set(error, HOP_INVALID,
                      "the module has been reloaded or started again meanwhile. See its log");
        return NULL;
    }
    Twohop__Admin__Reloading *view = describe(errand->turn, number);
    view->has_ended = number == reloads->ended_count;
    view->has_succeeded = view->has_ended && reloads->has_succeeded;
    if (view->has_ended)
        view->report = hop_text_repair(errand->turn->arena, hop_buffer_bytes(&reloads->report));
    return view;
}
