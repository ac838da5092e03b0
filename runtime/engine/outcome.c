#include "runtime/engine/outcome.h"

#include "runtime/base/bounds.h"
#include "runtime/schema/service.h"

static bool is_sound_send(const Twohop__Worker__Send *send, const hop_assembly *assembly) {
    hop_error ignored;
    return send->target < assembly->component_count &&
           send->payload.len <= assembly->max_message_size &&
           send->delay_ms <= HOP_MAX_DURATION_MS &&
           hop_service_select(assembly->components[send->target].service, send->operation,
                              &ignored) != NULL;
}

static bool is_sound_failure(const Twohop__Worker__Failure *failure, const hop_assembly *assembly) {
    if (failure == NULL || (unsigned)failure->reason > TWOHOP__REASON__SELECTOR ||
        failure->n_path > HOP_MAX_CALL_DEPTH)
        return false;
    for (size_t index = 0; index < failure->n_path; index++)
        if (failure->path[index] >= assembly->component_count)
            return false;
    return true;
}

static bool is_sound(const hop_outcome *outcome, const hop_assembly *assembly) {
    if (outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__FAILED)
        return is_sound_failure(outcome->failure, assembly);
    for (size_t index = 0; index < outcome->n_sends; index++)
        if (!is_sound_send(outcome->sends[index], assembly))
            return false;
    return outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__DONE ||
           outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__INTERRUPTED;
}

const hop_outcome *hop_outcome_vet(const hop_outcome *outcome, const hop_assembly *assembly,
                                   hop_arena *arena) {
    if (is_sound(outcome, assembly))
        return outcome;
    hop_outcome *crash = hop_arena_message(arena, &twohop__worker__outcome__descriptor);
    crash->token = outcome->token;
    crash->result = TWOHOP__WORKER__OUTCOME__RESULT__FAILED;
    crash->failure = hop_arena_message(arena, &twohop__worker__failure__descriptor);
    crash->failure->reason = TWOHOP__REASON__CRASH;
    crash->failure->error =
        hop_field_of_bytes(hop_bytes_of_text("the worker reported an outcome that makes no sense. "
                                             "A handler may have damaged its memory"));
    return crash;
}
