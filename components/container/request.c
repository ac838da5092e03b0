/* What a handler has committed at once, ahead of its outcome: requests, and `deliver: call` sends.
 */
#include "components/container/unit.h"
#include "runtime/base/headers.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define MOST_EARLY_CALLS 10000
#define LONGEST_MARGIN_MS 1000
#define MARGINS_PER_TIMEOUT 10

uint64_t hop_fingerprint(const char *name, hop_bytes payload) {
    return XXH64(payload.data, payload.size, XXH64(name, strlen(name), 0));
}

const hop_early_call *hop_note_early_call(const hop_outgoing *call, hop_bytes payload) {
    hop_unit *unit = call->ctx->unit;
    if (unit->early_call_count == MOST_EARLY_CALLS) {
        hop_raise(call->ctx, TWOHOP__REASON__REJECTED,
                  "one unit of work is limited to %d requests, calls of imports and sends that are "
                  "delivered at the call",
                  MOST_EARLY_CALLS);
        return NULL;
    }
    const char *name =
        hop_arena_printf(unit->arena, "%s %s %s %s", call->ctx->component->plan->name,
                         call->reference->name, call->target->plan->name, call->operation->name);
    hop_early_call early = {.fingerprint = hop_fingerprint(name, payload),
                            .operation = call->operation,
                            .wire = call->wire};
    for (size_t index = 0; index < unit->early_call_count; index++)
        early.occurrence += unit->early_calls[index].fingerprint == early.fingerprint;
    HOP_PUSH(unit->arena, unit->early_calls, unit->early_call_count, early);
    return &unit->early_calls[unit->early_call_count - 1];
}

const char *hop_key_of_call(const hop_ctx *ctx, const hop_early_call *early) {
    return hop_arena_printf(ctx->unit->arena, "%s-%016" PRIx64 "-%" PRIu64, hop_message_id(ctx),
                            early->fingerprint, early->occurrence);
}

uint64_t hop_time_to_wait_ms(const hop_unit *unit) {
    const hop_container_options *options = &unit->container->options;
    uint64_t timeout_ms = unit->entry->plan->timeout_ms;
    uint64_t usable_ms = timeout_ms - hop_min(timeout_ms / MARGINS_PER_TIMEOUT, LONGEST_MARGIN_MS);
    uint64_t spent_ms = (options->clock.steady_ns(options->clock.self) -
                         atomic_load(&options->progress->began_ns)) /
                        HOP_NS_PER_MS;
    return spent_ms < usable_ms ? usable_ms - spent_ms : 1;
}

static const hop_answer *ask(hop_unit *unit, const hop_early_call *early,
                             Twohop__Worker__Send *send, bool waits) {
    Twohop__Worker__Question question = TWOHOP__WORKER__QUESTION__INIT;
    question.token = unit->delivery->token;
    question.fingerprint = early->fingerprint;
    question.occurrence = early->occurrence;
    question.target = early->wire->target;
    question.send = send;
    question.is_request =
        early->operation->output != NULL && (send == NULL || send->callback == NULL);
    if (waits)
        question.wait_ms = hop_min(early->wire->timeout_ms, hop_time_to_wait_ms(unit));
    const hop_container_options *options = &unit->container->options;
    return options->ask(options->self, &question, unit->arena);
}

static hop_status commit(hop_ctx *ctx, const hop_early_call *early, Twohop__Worker__Send *send) {
    const hop_answer *response = ask(ctx->unit, early, send, false);
    return hop_answer_is_failure(response) ? hop_raise_answer(ctx, NULL, response) : HOP_OK;
}

static hop_status await(hop_ctx *ctx, const hop_early_call *early, Twohop__Worker__Send *send,
                        void **answer) {
    const hop_hosted_component *target = &ctx->unit->container->components[early->wire->target];
    return hop_take_answer(ctx, early->operation, target, ask(ctx->unit, early, send, true),
                           answer);
}

hop_status hop_deliver_at_call(const hop_outgoing *call, Twohop__Worker__Send *send) {
    const hop_early_call *early = hop_note_early_call(call, hop_bytes_of_field(send->payload));
    return early == NULL ? HOP_EXCEPTION : commit(call->ctx, early, send);
}

/* A request that is sent anew has another id, but is the same call to the world outside. */
static bool add_key(const hop_outgoing *call, const hop_early_call *early,
                    Twohop__Worker__Send *send) {
    hop_bytes headers = hop_bytes_of_field(send->headers);
    hop_header_field key = {HOP_REQUEST_KEY_HEADER, hop_key_of_call(call->ctx, early)};
    hop_error error;
    if (!hop_headers_add(&headers, key, call->ctx->unit->arena, &error)) {
        hop_raise(call->ctx, TWOHOP__REASON__REJECTED, "%s", error.text);
        return false;
    }
    send->headers = hop_field_of_bytes(headers);
    return true;
}

/* Returns NULL with an exception, or else sets `send`. */
static const hop_early_call *make_request(const hop_outgoing *call, Twohop__Worker__Send **send) {
    *send = hop_pack_send(call);
    const hop_early_call *early =
        *send == NULL ? NULL : hop_note_early_call(call, hop_bytes_of_field((*send)->payload));
    bool is_made =
        early != NULL && (call->target->plan->import == NULL || add_key(call, early, *send));
    return is_made ? early : NULL;
}

hop_status hop_request_and_wait(const hop_outgoing *call) {
    Twohop__Worker__Send *send = NULL;
    const hop_early_call *early = make_request(call, &send);
    return early == NULL ? HOP_EXCEPTION : await(call->ctx, early, send, call->answer);
}

hop_status hop_request_later(const hop_outgoing *call, hop_ticket *ticket) {
    Twohop__Worker__Send *send = NULL;
    const hop_early_call *early = make_request(call, &send);
    if (early == NULL)
        return HOP_EXCEPTION;
    HOP_TRY(commit(call->ctx, early, send));
    ticket->number = call->ctx->unit->early_call_count;
    return HOP_OK;
}

hop_status hop_wait(hop_ctx *ctx, hop_ticket ticket, const hop_service *service, size_t operation,
                    void **answer) {
    const hop_unit *unit = ctx->unit;
    const hop_operation *wanted = service->operations[operation];
    if (ticket.number == 0 || ticket.number > unit->early_call_count ||
        unit->early_calls[ticket.number - 1].operation != wanted)
        return hop_note_caught(ctx, hop_raise(ctx, TWOHOP__REASON__REJECTED,
                                              "this ticket is not for %s. Wait with one that its "
                                              "_defer function has given in this unit of work",
                                              wanted->name));
    return hop_note_caught(ctx, await(ctx, &unit->early_calls[ticket.number - 1], NULL, answer));
}
