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

static bool answer(hop_turn *turn, const Twohop__Admin__Request *request,
                   Twohop__Admin__Response *response, hop_error *error) {
    switch (request == NULL ? TWOHOP__ADMIN__REQUEST__KIND__NOT_SET : request->kind_case) {
    case TWOHOP__ADMIN__REQUEST__KIND_GET_STATUS:
        response->kind_case = TWOHOP__ADMIN__RESPONSE__KIND_STATUS;
        response->status = hop_admin_status(turn);
        return true;
    case TWOHOP__ADMIN__REQUEST__KIND_LIST_EVENTS:
        response->kind_case = TWOHOP__ADMIN__RESPONSE__KIND_EVENTS;
        response->events = hop_admin_list_events(turn, request->list_events, error);
        return response->events != NULL;
    case TWOHOP__ADMIN__REQUEST__KIND_SHOW_EVENT:
        response->kind_case = TWOHOP__ADMIN__RESPONSE__KIND_EVENT;
        response->event = hop_admin_show_event(turn, request->show_event, error);
        return response->event != NULL;
    case TWOHOP__ADMIN__REQUEST__KIND_EDIT_EVENT:
        response->kind_case = TWOHOP__ADMIN__RESPONSE__KIND_EVENT;
        response->event = hop_admin_edit_event(turn, request->edit_event, error);
        return response->event != NULL;
    case TWOHOP__ADMIN__REQUEST__KIND_RESUBMIT_EVENTS:
        response->kind_case = TWOHOP__ADMIN__RESPONSE__KIND_ACTIONS;
        response->actions = hop_admin_resubmit(turn, request->resubmit_events, error);
        return response->actions != NULL;
    case TWOHOP__ADMIN__REQUEST__KIND_DISCARD_EVENTS:
        response->kind_case = TWOHOP__ADMIN__RESPONSE__KIND_ACTIONS;
        response->actions = hop_admin_discard(turn, request->discard_events, error);
        return response->actions != NULL;
    default:
        return hop_error_set(error, HOP_INVALID,
                             "the engine does not know this request. Use the twohop command of "
                             "the release that it runs");
    }
}

hop_bytes hop_admin_serve(hop_turn *turn, hop_bytes request) {
    Twohop__Admin__Response response = TWOHOP__ADMIN__RESPONSE__INIT;
    hop_error error;
    if (!answer(turn, hop_arena_unpack(turn->arena, &twohop__admin__request__descriptor, request),
                &response, &error)) {
        response.kind_case = TWOHOP__ADMIN__RESPONSE__KIND_REFUSAL;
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
