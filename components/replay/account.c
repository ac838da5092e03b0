/* The account of a replay: what the unit of work would have done. */
#include "components/container/message_text.h"
#include "components/replay/replay.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"

#include <stdio.h>

HOP_PRINTF(2, 3) static void tell(hop_replay *replay, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    puts(hop_text_printable(&replay->arena, hop_arena_vprintf(&replay->arena, format, arguments)));
    va_end(arguments);
}

static const char *name_of(const hop_replay *replay, uint32_t component) {
    return replay->order->plan->components[component]->name;
}

/* An import or a queue has no code, but whoever calls it has a reference of its service. */
static const hop_service *find_service(const hop_container *container, uint32_t target) {
    const hop_hosted_component *components = container->components;
    if (components[target].implementation.service != NULL)
        return components[target].implementation.service->service;
    for (size_t caller = 0; caller < container->options.plan->n_components; caller++) {
        for (size_t index = 0; index < components[caller].reference_count; index++) {
            const hop_service *service = components[caller].references[index].reference->service;
            if (hop_text_equals(service->name, components[target].plan->service))
                return service;
        }
    }
    return NULL;
}

const hop_operation *hop_replay_find_operation(const hop_container *container, uint32_t target,
                                               const char *name) {
    const hop_service *service = find_service(container, target);
    for (size_t index = 0; service != NULL && service->operations[index] != NULL; index++)
        if (hop_text_equals(service->operations[index]->name, name))
            return service->operations[index];
    return NULL;
}

/* `type` may be NULL. The container has checked the bytes. */
static const char *text_of(hop_replay *replay, const ProtobufCMessageDescriptor *type,
                           ProtobufCBinaryData bytes) {
    const ProtobufCMessage *message =
        type == NULL ? NULL : hop_arena_unpack(&replay->arena, type, hop_bytes_of_field(bytes));
    return message == NULL ? hop_arena_printf(&replay->arena, "%zu bytes", bytes.len)
                           : hop_message_text(message, replay->order->plan, &replay->arena);
}

void hop_replay_tell_log(void *self, const Twohop__Worker__LogLine *line) {
    tell(self, "%s logs: %.*s", name_of(self, line->component), (int)line->text.len,
         (const char *)line->text.data);
}

void hop_replay_tell_send(hop_replay *replay, const char *verb, const Twohop__Worker__Send *send) {
    hop_arena *arena = &replay->arena;
    const hop_operation *operation =
        hop_replay_find_operation(replay->container, send->target, send->operation);
    tell(replay, "%s %s.%s%s%s%s: %s", verb, name_of(replay, send->target), send->operation,
         send->delay_ms == 0
             ? ""
             : hop_arena_printf(arena, " after %s", hop_format_duration(send->delay_ms).text),
         *send->name == '\0' ? "" : hop_arena_printf(arena, " as the timer \"%s\"", send->name),
         send->callback == NULL ? "" : " with a callback",
         text_of(replay, operation == NULL ? NULL : operation->input, send->payload));
}

static void tell_step(hop_replay *replay, uint32_t entry, const Twohop__Worker__Step *step) {
    const hop_component *implementation = &replay->container->components[entry].implementation;
    for (size_t index = 0; index < step->n_cancelled; index++)
        tell(replay, "would cancel the timer \"%s\"", step->cancelled[index]);
    if (step->sets_state)
        tell(replay, "would set the state: %s",
             text_of(replay, implementation->state, step->state));
    if (step->completes)
        tell(replay, "would complete the instance");
}

static void tell_answer(hop_replay *replay, const hop_operation *operation,
                        const hop_answer *answer) {
    bool is_fault = answer->kind == HOP_ANSWER(FAULT);
    const ProtobufCMessageDescriptor *type = operation->output;
    for (size_t index = 0; is_fault && operation->faults[index] != NULL; index++)
        if (hop_text_equals(operation->faults[index]->name, answer->fault_type))
            type = operation->faults[index];
    tell(replay, "would answer%s: %s", is_fault ? " with a fault" : "",
         text_of(replay, type, answer->payload));
}

static void tell_failure(hop_replay *replay, const Twohop__Worker__Outcome *outcome) {
    const hop_exception *failure = outcome->failure;
    const char *path = name_of(replay, failure->path[0]);
    for (size_t index = 1; index < failure->n_path; index++)
        path = hop_arena_printf(&replay->arena, "%s > %s", path,
                                name_of(replay, failure->path[index]));
    bool has_opened = outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__FAILED;
    tell(replay, "the unit of work would fail in %s%s: %.*s", has_opened ? "" : "the open of ",
         path, (int)failure->error.len, (const char *)failure->error.data);
}

void hop_replay_tell_outcome(hop_replay *replay, const hop_delivery *delivery,
                             const Twohop__Worker__Outcome *outcome) {
    if (outcome->result != TWOHOP__WORKER__OUTCOME__RESULT__DONE) {
        tell_failure(replay, outcome);
        return;
    }
    const Twohop__Worker__Plan *plan = replay->order->plan;
    uint32_t entry = plan->destinations[delivery->destination]->component;
    if (outcome->step != NULL)
        tell_step(replay, entry, outcome->step);
    for (size_t index = 0; index < outcome->n_sends; index++)
        hop_replay_tell_send(replay, "would send", outcome->sends[index]);
    for (size_t index = 0; index < outcome->n_databases; index++)
        tell(replay, "would commit to the database \"%s\", which has been rolled back",
             plan->databases[outcome->databases[index]]->name);
    const hop_operation *operation =
        hop_replay_find_operation(replay->container, entry, delivery->operation);
    if (outcome->answer != NULL && operation != NULL && operation->output != NULL)
        tell_answer(replay, operation, outcome->answer);
    tell(replay, "the unit of work would succeed");
}
