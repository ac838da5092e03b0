#include "runtime/admin/admin.h"

#include "runtime/admin/operations.h"
#include "runtime/base/text.h"

typedef struct {
    hop_task task;
    hop_bytes request;
    hop_arena *arena;
    hop_bytes response;
    hop_error failure;
} lone_call;

#define REQUEST(kind) TWOHOP__ADMIN__REQUEST__KIND_##kind
#define RESPONSE(kind) TWOHOP__ADMIN__RESPONSE__KIND_##kind
#define LONGEST_NAME 128

typedef struct {
    hop_admin_operation *serve;
    Twohop__Admin__Response__KindCase response;
    bool changes;
} operation;

static const operation operations[] = {
    [REQUEST(GET_STATUS)] = {hop_admin_get_status, RESPONSE(STATUS), false},
    [REQUEST(GET_ASSEMBLY)] = {hop_admin_get_assembly, RESPONSE(ASSEMBLY), false},
    [REQUEST(LIST_GROUPS)] = {hop_admin_list_groups, RESPONSE(GROUPS), false},
    [REQUEST(LIST_EVENTS)] = {hop_admin_list_events, RESPONSE(EVENTS), false},
    [REQUEST(SHOW_EVENT)] = {hop_admin_show_event, RESPONSE(EVENT), false},
    [REQUEST(ACT)] = {hop_admin_act, RESPONSE(RESULT), true},
    [REQUEST(START_BATCH)] = {hop_admin_start_batch, RESPONSE(BATCH), true},
    [REQUEST(LIST_BATCHES)] = {hop_admin_list_batches, RESPONSE(BATCHES), false},
    [REQUEST(FOLLOW_BATCH)] = {hop_admin_follow_batch, RESPONSE(BATCH), false},
    [REQUEST(CANCEL_BATCH)] = {hop_admin_cancel_batch, RESPONSE(BATCH), true},
    [REQUEST(PAUSE)] = {hop_admin_pause, RESPONSE(STATUS), true},
    [REQUEST(WATCH)] = {hop_admin_watch, RESPONSE(ASSEMBLY), true},
    [REQUEST(LIST_OBSERVATIONS)] = {hop_admin_list_observations, RESPONSE(OBSERVATIONS), false},
    [REQUEST(SHOW_TRACE)] = {hop_admin_show_trace, RESPONSE(TRACE), false},
    [REQUEST(LIST_AUDIT)] = {hop_admin_list_audit, RESPONSE(AUDIT), false},
    [REQUEST(LIST_MESSAGES)] = {hop_admin_list_messages, RESPONSE(MESSAGES), false},
    [REQUEST(ACT_ON_MESSAGES)] = {hop_admin_act_on_messages, RESPONSE(MESSAGE_RESULT), true},
    [REQUEST(PREPARE_LOAD)] = {hop_admin_prepare_load, RESPONSE(LOAD_TARGET), false},
    [REQUEST(LOAD_MESSAGES)] = {hop_admin_load_messages, RESPONSE(MESSAGE_RESULT), true},
    [REQUEST(UNSUBSCRIBE)] = {hop_admin_unsubscribe, RESPONSE(MESSAGE_RESULT), true},
    [REQUEST(LIST_INSTANCES)] = {hop_admin_list_instances, RESPONSE(INSTANCES), false},
    [REQUEST(SHOW_INSTANCE)] = {hop_admin_show_instance, RESPONSE(INSTANCE), false},
    [REQUEST(STEER_INSTANCE)] = {hop_admin_steer_instance, RESPONSE(INSTANCE), true},
    [REQUEST(LIST_BREAKPOINTS)] = {hop_admin_list_breakpoints, RESPONSE(BREAKPOINTS), false},
    [REQUEST(SET_BREAKPOINT)] = {hop_admin_set_breakpoint, RESPONSE(BREAKPOINTS), true},
    [REQUEST(LIST_TRANSACTIONS)] = {hop_admin_list_transactions, RESPONSE(TRANSACTIONS), false},
    [REQUEST(DECIDE_TRANSACTION)] = {hop_admin_decide_transaction, RESPONSE(TRANSACTIONS), true},
    [REQUEST(RELOAD)] = {hop_admin_reload, RESPONSE(RELOADING), true},
    [REQUEST(FOLLOW_RELOAD)] = {hop_admin_follow_reload, RESPONSE(RELOADING), false},
};

bool hop_admin_only_reads(const Twohop__Admin__Request *request) {
    if (request->kind_case == REQUEST(LIST_MESSAGES))
        return !request->list_messages->reveal;
    if (request->kind_case == REQUEST(SHOW_INSTANCE))
        return !request->show_instance->reveal;
    if (request->kind_case == REQUEST(SHOW_EVENT))
        return !request->show_event->reveal && !request->show_event->replays;
    return !operations[request->kind_case].changes;
}

Twohop__Admin__Response__KindCase hop_admin_response_kind(const Twohop__Admin__Request *request) {
    return operations[request->kind_case].response;
}

static bool check(const Twohop__Admin__Request *request, hop_error *error) {
    if (request == NULL || operations[request->kind_case].serve == NULL)
        return hop_error_set(error, HOP_INVALID,
                             "the engine does not know this request. Use the twohop command of "
                             "the release that it runs");
    return !request->is_read_only || hop_admin_only_reads(request) ||
           hop_error_set(error, HOP_INVALID, "%s", HOP_READ_ONLY_TEXT);
}

static bool answer(hop_turn *turn, const Twohop__Admin__Request *request,
                   Twohop__Admin__Response *response, hop_error *error) {
    if (!check(request, error))
        return false;
    const char *who = hop_text_keep(turn->arena, *request->who == '\0' ? "unknown" : request->who);
    hop_errand errand = {.turn = turn,
                         .request = request,
                         .who =
                             hop_text_shorten(turn->arena, hop_bytes_of_text(who), LONGEST_NAME)};
    response->kind_case = operations[request->kind_case].response;
    response->status = operations[request->kind_case].serve(&errand, error); /* They are a union. */
    response->rest_ms = errand.rest_ms;
    if (errand.remark != NULL)
        response->remark = (char *)errand.remark;
    return response->status != NULL;
}

hop_bytes hop_admin_serve(hop_turn *turn, hop_bytes request) {
    Twohop__Admin__Response response = TWOHOP__ADMIN__RESPONSE__INIT;
    hop_error error;
    if (!answer(turn, hop_arena_unpack(turn->arena, &twohop__admin__request__descriptor, request),
                &response, &error)) {
        response.kind_case = RESPONSE(REFUSAL);
        response.refusal = hop_text_keep(turn->arena, error.text);
    }
    return hop_arena_pack(turn->arena, &response.base);
}

static void apply_call(hop_task *task, hop_turn *turn) {
    lone_call *call = (lone_call *)task;
    call->response = hop_arena_copy(call->arena, hop_admin_serve(turn, call->request));
}

static void finish_call(hop_task *task, const hop_error *failure) {
    if (failure != NULL)
        ((lone_call *)task)->failure = *failure;
}

bool hop_admin_call(hop_engine *engine, hop_bytes request, hop_arena *arena, hop_bytes *response,
                    hop_error *error) {
    lone_call call = {
        .task = {.apply = apply_call, .finish = finish_call}, .request = request, .arena = arena};
    hop_engine_submit(engine, &call.task);
    hop_engine_turn(engine);
    *response = call.response;
    *error = call.failure;
    return call.failure.code == HOP_NO_ERROR;
}
