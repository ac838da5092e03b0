#include "runtime/engine/call_outcome.h"

#include "runtime/base/text.h"
#include "runtime/engine/answers.h"
#include "runtime/engine/monitoring.h"
#include "runtime/engine/settlement.h"
#include "runtime/engine/waiters.h"

/* There will be no failed event, so the log has to say where it happened. */
static void record_failure(hop_turn *turn, const hop_dispatch *dispatch,
                           const Twohop__Worker__Failure *failure, const char *error) {
    const hop_listener *export = &turn->engine->listeners[dispatch->destination];
    const hop_component_model *origin =
        failure->n_path == 0
            ? export->target
            : &turn->engine->assembly->components[failure->path[failure->n_path - 1]];
    const char *backtrace = hop_text_repair(turn->arena, hop_bytes_of_field(failure->backtrace));
    hop_log_line line = {.level = HOP_LEVEL_WARNING,
                         .event = "call_failure",
                         .destination = export->destination->name,
                         .component = origin->name};
    hop_message call = {
        .id_run = dispatch->id_run, .id_number = dispatch->id_number, .operation = ""};
    call.headers = hop_field_of_bytes(
        hop_trace_put((hop_bytes){0}, (hop_trace){.id = dispatch->trace, .span = 1}, turn->arena));
    hop_monitor_failure(turn, export, &call, failure);
    hop_turn_note(turn, line, &call, "call failed (%s): %s%s%s",
                  failure->is_unavailable ? "unavailable" : hop_reason_name(failure->reason), error,
                  *backtrace == '\0' ? "" : "\n", backtrace);
}

static const hop_answer *answer_to_failure(hop_turn *turn, const hop_dispatch *dispatch,
                                           const hop_outcome *outcome) {
    if (outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__NOT_BEGUN)
        return hop_answer_failure(turn->arena, HOP_ANSWER(UNAVAILABLE),
                                  "the call has not run, as its target is busy or does not open");
    if (outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__INTERRUPTED)
        return hop_answer_failure(turn->arena, HOP_ANSWER(UNAVAILABLE),
                                  "the call was cut off, as the module is stopping or a component "
                                  "does not open");
    const Twohop__Worker__Failure *failure = outcome->failure;
    const char *error = hop_text_repair(turn->arena, hop_bytes_of_field(failure->error));
    record_failure(turn, dispatch, failure, error);
    hop_answer *answer = hop_answer_of_exception(failure->reason, error, turn->arena);
    if (failure->is_unavailable)
        answer->kind = HOP_ANSWER(UNAVAILABLE);
    answer->retry_after_ms = failure->retry_after_ms;
    return answer;
}

void hop_call_settle(hop_turn *turn, const hop_dispatch *dispatch, const hop_outcome *outcome) {
    bool has_key = dispatch->id_number < HOP_FIRST_CALL_NUMBER;
    if (outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__DONE) {
        hop_settle_effects(turn, dispatch, outcome);
        if (has_key)
            hop_request_end(turn->transaction, dispatch->id_number, outcome->answer);
        hop_turn_tell(turn, dispatch->id_number, outcome->answer);
        return;
    }
    /* With a key it may be repeated, and is then to find what it has asked. */
    if (dispatch->may_have_asked && !has_key)
        hop_requests_release(turn->transaction, dispatch->id_number);
    hop_turn_tell(turn, dispatch->id_number, answer_to_failure(turn, dispatch, outcome));
}
