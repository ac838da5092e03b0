#include "runtime/engine/eviction.h"

#include "runtime/engine/line_flow.h"

static bool refuse(const hop_texts *lines, hop_error *error) {
    return hop_error_set(error, HOP_CONFLICT, "%s%s. " HOP_MISFIT_ADVICE, lines->items[0],
                         lines->count > 1 ? "; and more, which the log has" : "");
}

bool hop_eviction_prepare(hop_engine *engine, bool is_forced, hop_misfit_scan **scan,
                          hop_error *error) {
    *scan = NULL;
    hop_arena arena = {0};
    hop_texts lines = {0};
    bool may_go_on = hop_misfits_survey(engine->store, engine->assembly, &arena, &lines, error) &&
                     (lines.count == 0 || is_forced || refuse(&lines, error));
    for (size_t index = is_forced ? 0 : 1; index < lines.count; index++)
        hop_logger_printf(engine->logger, HOP_LEVEL_WARNING, "descriptor", "%s",
                          lines.items[index]);
    hop_arena_free(&arena);
    if (!may_go_on || lines.count == 0)
        return may_go_on;

    hop_turn turn = hop_turn_begin(engine);
    *scan = hop_misfit_scan_new(engine->assembly, &engine->directory, turn.transaction);
    return hop_turn_commit(&turn, error);
}

static void evict_message(hop_turn *turn, const hop_misfit *misfit) {
    const hop_listener *listener = hop_listener_of(turn->engine, misfit->queue);
    hop_message *message = misfit->message;
    if (misfit->due_tick != 0)
        hop_queue_unschedule(misfit->queue, turn->transaction, misfit->due_tick,
                             message->id_number);
    else
        hop_queue_withdraw(misfit->queue, turn->transaction, misfit->position, message);

    hop_message as_it_was = *message;
    message->timer = 0; /* Its entry goes, and it would then count as withdrawn. */
    message->is_misfit = misfit->reason == TWOHOP__REASON__DECODE;
    hop_downfall why = {listener->target->name, misfit->reason, misfit->problem, misfit->problem};
    hop_undeliverable_as_event(turn, listener, message, why);
    hop_line_note_failed(turn, listener, (hop_lined){&as_it_was, misfit->position}, why);
}

static void suspend_instance(hop_misfit *misfit) {
    hop_instance *instance = misfit->line.record->instance;
    instance->error = (char *)misfit->problem;
    if (instance->standing == HOP_STANDING(RUNNING))
        hop_line_stop(&misfit->line, HOP_STANDING(SUSPENDED));
    else
        hop_line_save(&misfit->line);
}

bool hop_eviction_carry_out(hop_engine *engine, hop_misfit_scan *scan, hop_error *error) {
    while (!hop_misfit_scan_has_ended(scan)) {
        hop_turn turn = hop_turn_begin(engine);
        for (hop_misfit misfit; hop_misfit_scan_next(scan, turn.transaction, &misfit);) {
            if (misfit.message != NULL)
                evict_message(&turn, &misfit);
            else
                suspend_instance(&misfit);
        }
        if (hop_misfit_scan_has_ended(scan))
            hop_directory_set_schema(turn.transaction, engine->assembly->descriptor_set);
        if (!hop_turn_commit(&turn, error))
            return false;
    }
    hop_schema_cache_free(&engine->schemas);
    engine->schemas = (hop_schema_cache){0};
    return true;
}
