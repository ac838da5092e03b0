#include "runtime/engine/outcome.h"

#include "runtime/base/bounds.h"
#include "runtime/base/headers.h"
#include "runtime/base/text.h"
#include "runtime/schema/service.h"

static bool is_name(const char *text) {
    return strlen(text) <= HOP_MAX_TYPE_NAME_LENGTH && hop_is_text(hop_bytes_of_text(text));
}

static bool is_sound_callback(const Twohop__Callback *callback, const hop_assembly *assembly) {
    return callback->caller < assembly->system_exception &&
           assembly->components[callback->caller].import == NULL && is_name(callback->reference) &&
           is_name(callback->operation) && is_name(callback->answer_type) &&
           is_name(callback->context_type) && callback->context.len <= HOP_MAX_CONTEXT_SIZE &&
           callback->answer == NULL && *callback->key == '\0' && callback->instance == 0;
}

static bool is_sound_send(const Twohop__Worker__Send *send, bool is_request,
                          const hop_assembly *assembly) {
    hop_error ignored;
    if (send->target >= assembly->component_count ||
        send->payload.len > assembly->max_message_size ||
        (*send->name != '\0' && !is_name(send->name)) ||
        !hop_terms_check(send->terms, send->delay_ms, &ignored) ||
        (send->headers.len > 0 && !hop_headers_are_sound(hop_bytes_of_field(send->headers))))
        return false;
    const hop_operation_type *operation =
        hop_service_find(assembly->components[send->target].service, send->operation, &ignored);
    if (operation == NULL ||
        (assembly->components[send->target].only_holds && !operation->is_one_way))
        return false;
    if (send->callback != NULL)
        return !is_request && !operation->is_one_way && is_sound_callback(send->callback, assembly);
    return is_request ? send->delay_ms == 0 : operation->is_one_way;
}

bool hop_question_is_sound(const hop_question *question, const hop_assembly *assembly) {
    if (question->target >= assembly->component_count ||
        (question->is_request && assembly->components[question->target].only_holds) ||
        question->wait_ms > HOP_MAX_DURATION_MS)
        return false;
    if (question->send == NULL)
        return question->is_request;
    return question->send->target == question->target &&
           is_sound_send(question->send, question->is_request, assembly);
}

static bool is_sound_answer(const hop_answer *answer, const hop_assembly *assembly) {
    return answer != NULL && !hop_answer_is_failure(answer) &&
           answer->payload.len <= assembly->max_message_size && is_name(answer->fault_type) &&
           *answer->error == '\0';
}

static bool is_sound_failure(const Twohop__Worker__Failure *failure, const hop_assembly *assembly) {
    if (failure == NULL || (unsigned)failure->reason > TWOHOP__REASON__SELECTOR ||
        failure->n_path > HOP_MAX_CALL_DEPTH || failure->retry_after_ms > HOP_MAX_DURATION_MS)
        return false;
    for (size_t index = 0; index < failure->n_path; index++)
        if (failure->path[index] >= assembly->system_exception)
            return false;
    return true;
}

/* They are in ascending order, so none comes twice. */
static bool are_sound_databases(const hop_outcome *outcome, const hop_assembly *assembly) {
    for (size_t index = 0; index < outcome->n_databases; index++)
        if (outcome->databases[index] >= assembly->database_count ||
            (index > 0 && outcome->databases[index] <= outcome->databases[index - 1]))
            return false;
    return true;
}

static bool is_sound(const hop_outcome *outcome, const hop_dispatch *dispatch,
                     const hop_assembly *assembly) {
    if (!are_sound_databases(outcome, assembly))
        return false;
    if (outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__FAILED)
        return is_sound_failure(outcome->failure, assembly);
    if (outcome->result != TWOHOP__WORKER__OUTCOME__RESULT__DONE)
        return outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__INTERRUPTED ||
               outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__NOT_BEGUN;
    for (size_t index = 0; index < outcome->n_sends; index++)
        if (!is_sound_send(outcome->sends[index], false, assembly))
            return false;
    if (outcome->step != NULL && outcome->step->state.len > assembly->max_message_size)
        return false;
    return !dispatch->wants_answer || is_sound_answer(outcome->answer, assembly);
}

const hop_outcome *hop_outcome_vet(const hop_outcome *outcome, const hop_dispatch *dispatch,
                                   const hop_assembly *assembly, hop_arena *arena) {
    if (is_sound(outcome, dispatch, assembly))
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
