/* What comes between a call and its target in a test: a record, a failure, a stub. */
#include "components/testkit/kit.h"
#include "runtime/base/hint.h"
#include "runtime/base/sized.h"
#include "runtime/base/text.h"
#include "runtime/schema/payload.h"
#include "runtime/schema/service.h"

/* ---- Arranging */

void hop_kit_list_targets(hop_test *test) {
    test->targets = HOP_NEW_ARRAY(&test->arena, hop_kit_target, test->assembly->component_count);
    for (size_t index = 0; index < test->assembly->component_count; index++) {
        const hop_component_model *model = &test->assembly->components[index];
        test->targets[index] =
            (hop_kit_target){.model = model,
                             .is_stub = model->import != NULL,
                             .answers = HOP_NEW_ARRAY(&test->arena, const hop_answer *,
                                                      model->service->operation_count + 1)};
    }
}

void hop_kit_keep_stubs_closed(const hop_test *test, hop_container *container) {
    for (size_t index = 0; index < test->assembly->component_count; index++) {
        if (!test->targets[index].is_stub)
            continue;
        container->components[index].implementation.open = NULL;
        container->components[index].implementation.close = NULL;
    }
}

static bool takes_calls(const hop_component_model *model) {
    return model->import != NULL || (!model->only_holds && model->pipeline == NULL);
}

hop_kit_target *hop_kit_find_target(hop_test *test, const char *name) {
    if (!hop_kit_is_at_rest(test))
        return NULL;
    hop_hint hint = {.wanted = name};
    for (size_t index = 0; index < test->assembly->component_count; index++) {
        const hop_component_model *model = test->targets[index].model;
        if (!takes_calls(model))
            continue;
        if (hop_text_equals(model->name, name))
            return &test->targets[index];
        hop_hint_offer(&hint, model->name);
    }
    hop_kit_mistake(test, "no component or import is called \"%s\". %s", name,
                    hop_hint_sentence(&hint));
    return NULL;
}

static const hop_operation_type *find_operation(const hop_test *test, const hop_kit_target *target,
                                                const char *name) {
    hop_error error;
    const hop_operation_type *operation = hop_service_find(target->model->service, name, &error);
    if (operation == NULL)
        hop_kit_mistake(test, "\"%s\": %s", target->model->name, error.text);
    return operation;
}

static void make_stub(hop_test *test, hop_kit_target *target) {
    if (!target->is_stub && target->model->has_open)
        hop_kit_stop_workers(test);
    target->is_stub = true;
}

void hop_test_stub(hop_test *test, const char *target, const hop_handlers *handlers) {
    hop_kit_target *found = hop_kit_find_target(test, target);
    if (found == NULL)
        return;
    const hop_service_type *service = found->model->service;
    if (handlers != NULL && !hop_text_equals(handlers->service->name, service->name)) {
        hop_kit_mistake(test, "\"%s\" is a %s, and the stub's handlers are those of %s", target,
                        service->name, handlers->service->name);
        return;
    }
    make_stub(test, found);
    found->handlers = handlers;
    memset(found->answers, 0, service->operation_count * sizeof *found->answers);
}

/* Returns NULL if the operation cannot end so. */
static const hop_answer *make_answer(const hop_operation_type *operation,
                                     const ProtobufCMessage *message, hop_arena *arena) {
    if (operation->is_one_way || message == NULL || message->descriptor == NULL)
        return NULL;
    const char *type = message->descriptor->name;
    hop_answer *answer = hop_answer_new(arena);
    answer->payload = hop_field_of_bytes(hop_arena_pack(arena, message));
    if (hop_text_equals(type, hop_type_layout(operation->output)->name))
        return answer;
    answer->kind = HOP_ANSWER(FAULT);
    answer->fault_type = (char *)type;
    return hop_operation_fault(operation, type) == NULL ? NULL : answer;
}

void hop_test_stub_answer(hop_test *test, const char *target, const char *operation,
                          const ProtobufCMessage *answer) {
    hop_kit_target *found = hop_kit_find_target(test, target);
    const hop_operation_type *type = found == NULL ? NULL : find_operation(test, found, operation);
    if (type == NULL)
        return;
    const hop_answer *made = make_answer(type, answer, &test->arena);
    if (made == NULL && type->is_one_way) {
        hop_kit_mistake(test, "%s of \"%s\" is one-way, and gives no answer. Use hop_test_stub",
                        operation, target);
    } else if (made == NULL) {
        hop_kit_mistake(test, "%s of \"%s\" answers with a %s, or with a fault that it declares",
                        operation, target, hop_type_layout(type->output)->name);
    } else {
        make_stub(test, found);
        found->answers[type - found->model->service->operations] = made;
    }
}

void hop_test_inject(hop_test *test, const char *target, const hop_test_failure *failure) {
    hop_test_failure whole;
    hop_read_sized(&whole, sizeof whole, failure);
    hop_kit_target *found = hop_kit_find_target(test, target);
    if (found == NULL)
        return;
    if ((unsigned)whole.kind > HOP_TEST_TIMEOUT) {
        hop_kit_mistake(test, "%d is no hop_test_failure_kind", (int)whole.kind);
        return;
    }
    if (whole.operation != NULL) {
        const hop_operation_type *operation = find_operation(test, found, whole.operation);
        if (operation == NULL)
            return;
        whole.operation = operation->name;
    }
    whole.error =
        hop_text_keep(&test->arena, whole.error != NULL ? whole.error : "an injected failure");
    found->failure = whole;
    found->has_failure = failure != NULL;
}

/* ---- A call */

typedef struct {
    hop_test *test;
    hop_ctx *ctx;
    hop_kit_target *target;
    const hop_operation_type *operation; /* NULL if a reply is being published. */
    bool fails;
} visit;

static bool take_failure(hop_kit_target *target, const char *operation) {
    hop_test_failure *failure = &target->failure;
    if (!target->has_failure ||
        (failure->operation != NULL && !hop_text_equals(failure->operation, operation)))
        return false;
    target->has_failure = failure->times == 0 || --failure->times > 0;
    return true;
}

static visit arrive(hop_test *test, hop_ctx *ctx, hop_test_message call) {
    hop_kit_target *target = &test->targets[ctx->component->index];
    hop_error ignored;
    const hop_operation_type *operation =
        hop_service_find(target->model->service, call.operation, &ignored);
    call.id = hop_message_id(ctx);
    call.type = operation == NULL ? "" : hop_type_layout(operation->input)->name;
    call.attempts = hop_attempt(ctx) - 1;
    hop_kit_keep(test, &target->seen, call);
    return (visit){test, ctx, target, operation, take_failure(target, call.operation)};
}

static bool reaches_handler(const visit *self) {
    return !self->fails || self->target->failure.after_handler;
}

static const hop_answer *given_answer(const visit *self) {
    if (self->operation == NULL)
        return NULL;
    return self->target->answers[self->operation - self->target->model->service->operations];
}

/* Returns NULL unless it is for the stub's own handler to answer. */
static const hop_operation *stubbed_operation(const visit *self) {
    const hop_handlers *handlers = self->target->handlers;
    if (handlers == NULL || self->operation == NULL || given_answer(self) != NULL)
        return NULL;
    for (const hop_operation *const *each = handlers->service->operations; *each != NULL; each++)
        if (hop_text_equals((*each)->name, self->operation->name) && (*each)->has_handler(handlers))
            return *each;
    return NULL;
}

static hop_answer *answer_without_handler(const visit *self) {
    hop_arena *arena = self->ctx->unit->arena;
    if (given_answer(self) != NULL)
        return hop_kit_copy(&given_answer(self)->base, arena);
    if (self->operation == NULL || self->operation->is_one_way)
        return hop_answer_new(arena);
    return hop_answer_failure(arena, HOP_ANSWER(REJECTED),
                              "the stub \"%s\" has no answer to %s. Give it one with "
                              "hop_test_stub_answer",
                              self->target->model->name, self->operation->name);
}

/* No handler can catch what the container takes for the failure of an `open`. */
static void kill_worker(const visit *self, Twohop__Reason reason) {
    hop_raise(self->ctx, reason, "%s", self->target->failure.error);
    self->ctx->unit->open_failure = self->ctx->exception;
    self->test->running->is_dead = true;
}

static hop_answer *fail(const visit *self) {
    static const hop_answer_kind kinds[] = {[HOP_TEST_EXCEPTION] = HOP_ANSWER(EXCEPTION),
                                            [HOP_TEST_REJECTION] = HOP_ANSWER(REJECTED),
                                            [HOP_TEST_OUTAGE] = HOP_ANSWER(UNAVAILABLE),
                                            [HOP_TEST_CRASH] = HOP_ANSWER(EXCEPTION),
                                            [HOP_TEST_TIMEOUT] = HOP_ANSWER(TIMEOUT)};
    const hop_test_failure *failure = &self->target->failure;
    if (failure->kind == HOP_TEST_CRASH)
        kill_worker(self, TWOHOP__REASON__CRASH);
    else if (failure->kind == HOP_TEST_TIMEOUT && self->target->model->import == NULL)
        kill_worker(self, TWOHOP__REASON__TIMEOUT);
    return hop_answer_failure(self->ctx->unit->arena, kinds[failure->kind], "%s", failure->error);
}

/* ---- Of a component */

static hop_status handle(const visit *self, const ProtobufCMessage *input) {
    hop_ctx *ctx = self->ctx;
    if (!self->target->is_stub)
        return ctx->operation->invoke(ctx->component->implementation.service, ctx, input);
    if (stubbed_operation(self) != NULL)
        return ctx->operation->invoke(self->target->handlers, ctx, input);
    void *answer = NULL;
    hop_status status =
        hop_take_answer(ctx, ctx->operation, NULL, answer_without_handler(self), &answer);
    ctx->answer = answer;
    return status;
}

hop_status hop_kit_run_handler(void *self, hop_ctx *ctx, const ProtobufCMessage *input) {
    visit call = arrive(self, ctx,
                        (hop_test_message){.operation = ctx->operation->name,
                                           .payload = hop_arena_pack(ctx->unit->arena, input),
                                           .headers = ctx->unit->delivery->headers});
    hop_status status = reaches_handler(&call) ? handle(&call, input) : HOP_OK;
    return call.fails ? hop_raise_answer(ctx, NULL, fail(&call)) : status;
}

/* ---- Of an import */

static hop_answer *answer_for_import(const visit *self, hop_bytes payload) {
    hop_ctx *ctx = self->ctx;
    hop_arena *arena = ctx->unit->arena;
    ctx->operation = stubbed_operation(self);
    if (ctx->operation == NULL)
        return answer_without_handler(self);

    hop_error error;
    if (!hop_payload_check(ctx->operation->input, payload, &error))
        return hop_answer_failure(arena, HOP_ANSWER(REJECTED), "%s", error.text);
    const ProtobufCMessage *input = hop_arena_unpack(arena, ctx->operation->input, payload);
    hop_status status = hop_judge(ctx, ctx->operation->invoke(self->target->handlers, ctx, input));
    hop_answer *answer = status == HOP_EXCEPTION ? NULL : hop_pack_answer(ctx, status);
    return answer != NULL ? answer : hop_answer_of_import_exception(ctx->exception, arena);
}

hop_answer *hop_kit_call_import(void *self, const hop_ctx *ctx, const hop_import_call *call) {
    if (ctx->unit->open_failure != NULL)
        return hop_answer_of_import_exception(ctx->unit->open_failure, ctx->unit->arena);
    hop_ctx stub = *ctx;
    visit outward = arrive(self, &stub,
                           (hop_test_message){.operation = call->operation,
                                              .payload = call->payload,
                                              .headers = call->headers});
    hop_answer *answer =
        reaches_handler(&outward) ? answer_for_import(&outward, call->payload) : NULL;
    return outward.fails ? fail(&outward) : answer;
}
