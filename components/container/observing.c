/* The monitoring events of a unit of work, and its place in a trace. */
#include "components/container/unit.h"
#include "runtime/base/text.h"

typedef Twohop__Monitoring__Observation observation;

#define KIND(name) TWOHOP__MONITORING__OBSERVATION__KIND__##name
#define US_PER_MS 1000
#define NS_PER_US 1000

static uint64_t steady_ns(const hop_unit *unit) {
    hop_clock clock = unit->container->options.clock;
    return clock.steady_ns(clock.self);
}

static void enter_unit(hop_ctx *ctx) {
    hop_unit *unit = ctx->unit;
    const hop_delivery *delivery = unit->delivery;
    unit->has_entered = true;
    unit->trace = hop_trace_of((hop_id){delivery->id_run, delivery->id_number}, delivery->headers);
    unit->began_ms = hop_now(ctx);
    unit->began_ns = steady_ns(unit);
    hop_random mixer = {unit->trace.id.low ^ delivery->id_number};
    unit->spans.state = hop_random_next(&mixer) ^ unit->began_ns ^ delivery->token;
}

static hop_levels levels_of(const hop_visit *visit) {
    const Twohop__Worker__Plan__Component *plan = visit->ctx->component->plan;
    size_t place = plan->first_level;
    for (size_t index = 0; index < plan->n_operations; index++)
        if (hop_text_equals(plan->operations[index], visit->operation))
            place = plan->first_level + 1 + index;
    return hop_levels_at(visit->ctx->unit->delivery->levels, place);
}

static char *keep(const hop_visit *visit, const char *text) {
    return hop_arena_text(visit->ctx->unit->arena, hop_bytes_of_text(text));
}

/* Returns NULL if that kind is not asked for. */
static observation *describe(const hop_visit *visit, Twohop__Monitoring__Observation__Kind kind) {
    if (hop_levels_get(visit->levels, kind) == HOP_RECORD_NONE)
        return NULL;
    const hop_ctx *ctx = visit->ctx;
    const hop_unit *unit = ctx->unit;
    uint64_t now_ns = kind == KIND(ENTRY) ? visit->began_ns : steady_ns(unit);
    observation *seen =
        hop_arena_message(unit->arena, &twohop__monitoring__observation__descriptor);
    seen->kind = kind;
    seen->time_us = unit->began_ms * US_PER_MS + (int64_t)((now_ns - unit->began_ns) / NS_PER_US);
    seen->duration_ns = now_ns - visit->began_ns;
    seen->component = ctx->component->plan->name;
    seen->operation = (char *)visit->operation;
    seen->destination = (char *)hop_destination(ctx);
    seen->message_id = (char *)hop_message_id(ctx);
    seen->attempt = hop_attempt(ctx);
    seen->depth = ctx->depth;
    seen->trace = keep(visit, hop_trace_format(unit->trace.id).text);
    seen->span = keep(visit, hop_span_format(ctx->span).text);
    seen->parent_span = keep(visit, hop_span_format(visit->parent_span).text);
    return seen;
}

/* The payload is `message`, or if that is NULL, `packed`. */
static void report(const hop_visit *visit, observation *seen, const ProtobufCMessage *message,
                   hop_bytes packed) {
    hop_arena scratch = {0}; /* A handler may call far more than its unit should keep. */
    seen->payload_size = packed.size;
    if (message != NULL) {
        seen->payload_type = (char *)message->descriptor->name;
        seen->payload_size = protobuf_c_message_get_packed_size(message);
    }
    seen->has_payload = hop_levels_get(visit->levels, seen->kind) == HOP_RECORD_FULL &&
                        seen->payload_size <= HOP_MAX_OBSERVED_SIZE;
    if (seen->has_payload)
        seen->payload =
            hop_field_of_bytes(message == NULL ? packed : hop_arena_pack(&scratch, message));
    const hop_container_options *options = &visit->ctx->unit->container->options;
    options->observe(options->self, seen);
    hop_arena_free(&scratch);
}

void hop_visit_begin(hop_visit *visit) {
    hop_ctx *ctx = visit->ctx;
    hop_unit *unit = ctx->unit;
    if (!hop_unit_is_watched(unit))
        return;
    if (!unit->has_entered)
        enter_unit(ctx);
    ctx->span = ctx->caller == NULL ? 0 : ctx->caller->span;
    visit->levels = levels_of(visit);
    if (visit->levels == 0)
        return;

    visit->parent_span = ctx->span == 0 ? unit->trace.span : ctx->span;
    visit->began_ns = steady_ns(unit);
    ctx->span = hop_random_next(&unit->spans) | 1;
    observation *entry = describe(visit, KIND(ENTRY));
    if (entry != NULL)
        report(visit, entry, visit->input, visit->packed_input);
}

static void report_failure(const hop_visit *visit, Twohop__Reason reason, const char *error) {
    observation *failure = describe(visit, KIND(FAILURE));
    if (failure == NULL)
        return;
    failure->reason = reason;
    failure->error = (char *)error;
    report(visit, failure, visit->input, visit->packed_input);
}

void hop_visit_end(const hop_visit *visit, hop_status status) {
    const hop_ctx *ctx = visit->ctx;
    if (status == HOP_EXCEPTION) {
        report_failure(visit, ctx->exception->reason, (const char *)ctx->exception->error.data);
        return;
    }
    observation *exit = describe(visit, KIND(EXIT));
    if (exit == NULL)
        return;
    exit->is_fault = status == HOP_FAULT;
    report(visit, exit, exit->is_fault ? ctx->fault : ctx->answer, (hop_bytes){0});
}

void hop_visit_end_with(const hop_visit *visit, const hop_answer *answer) {
    if (hop_answer_is_failure(answer)) {
        report_failure(visit, hop_reason_of_answer(answer), answer->error);
        return;
    }
    observation *exit = describe(visit, KIND(EXIT));
    if (exit == NULL)
        return;
    exit->is_fault = answer->kind == HOP_ANSWER(FAULT);
    exit->payload_type = answer->fault_type;
    report(visit, exit, NULL, hop_bytes_of_field(answer->payload));
}

hop_bytes hop_continue_trace(const hop_ctx *ctx, hop_bytes headers) {
    const hop_unit *unit = ctx->unit;
    hop_trace trace = {0};
    /* A send may have named a trace of its own. */
    if (ctx->span == 0 || !hop_trace_find(headers, &trace) || trace.id.low != unit->trace.id.low)
        return headers;
    trace.span = ctx->span;
    return hop_trace_put(headers, trace, unit->arena);
}
