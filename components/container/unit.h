/* A unit of work as it runs, for the parts of the container. */
#pragma once

#include "components/container/container.h"
#include "runtime/base/bounds.h"
#include "runtime/base/levels.h"
#include "runtime/base/random.h"
#include "runtime/base/trace.h"

typedef Twohop__Worker__Failure hop_exception;

typedef struct {
    const hop_reference *reference;
    const Twohop__Worker__Plan__Wire **wires;
    size_t wire_count;
} hop_wired_reference;

/* A component of the plan, with its implementation. */
typedef struct {
    uint32_t index;
    const Twohop__Worker__Plan__Component *plan;
    hop_component implementation;
    const void *properties;
    hop_wired_reference *references;
    size_t reference_count;

    const hop_import_binding *binding; /* Of an import, once it has been used. */
    bool is_open;
    void *self;
    hop_arena open_arena;
} hop_hosted_component;

struct hop_container {
    hop_container_options options;
    hop_hosted_component *components;
    hop_hosted_component **opened; /* In the order of opening. */
    size_t opened_count;
    const hop_pipeline_library *pipelines;
    void *pipelines_self;                  /* NULL until a pipeline has been used. */
    const hop_database_library *databases; /* NULL until one has been enlisted. */
    hop_database_link *links[HOP_MAX_DATABASES];
    hop_arena arena;
};

typedef struct hop_enlistment hop_enlistment;

/* A call whose effect does not wait for the unit's outcome, and so has to be known on a retry. */
typedef struct {
    uint64_t fingerprint;
    uint64_t occurrence;
    const hop_operation *operation;
    const Twohop__Worker__Plan__Wire *wire;
} hop_early_call;

typedef struct {
    hop_container *container;
    hop_arena *arena;
    const hop_delivery *delivery;      /* NULL in `open`. */
    const hop_hosted_component *entry; /* Where it began. */
    Twohop__Worker__Send **sends;
    size_t send_count;
    size_t sends_size;
    hop_early_call *early_calls;
    size_t early_call_count;
    const Twohop__Callback *callback; /* If the message brings an answer. */
    ProtobufCMessage *state;          /* If it has an instance. */
    Twohop__Worker__Step *step;       /* NULL until it changes that. */
    hop_enlistment *enlistments;      /* One for each database. NULL until it asks for any. */

    /* These are set only if the delivery has levels. */
    hop_trace trace;
    hop_random spans;
    int64_t began_ms;
    uint64_t began_ns;
    bool has_entered; /* Its first handler has been called. */

    /* A component that the unit needs did not open. No handler can catch that. */
    hop_exception *open_failure;
} hop_unit;

/* One call of a handler, or of `open`. */
struct hop_ctx {
    hop_unit *unit;
    hop_hosted_component *component;
    const hop_operation *operation; /* NULL in `open`. */
    const hop_ctx *caller;
    uint32_t depth; /* 1 where the unit began. */
    uint64_t span;  /* Of the nearest call that is watched, itself included; or 0. */

    /* What returning each status would mean: the latest of each, its own or a callee's. */
    ProtobufCMessage *answer;
    ProtobufCMessage *fault;
    hop_exception *exception;

    /* How the last call through a reference ended. Both are NULL if it succeeded. */
    ProtobufCMessage *caught_fault;
    const hop_exception *caught_exception;
};

/* A call through a reference, along one of its wires. */
typedef struct {
    hop_ctx *ctx;
    const hop_reference *reference;
    const hop_operation *operation;
    const ProtobufCMessage *input;
    const hop_send_options *options;
    void **answer; /* May be NULL. */
    const Twohop__Worker__Plan__Wire *wire;
    hop_hosted_component *target;
} hop_outgoing;

/* A call of a handler, as it is watched. Start one with the first three set, and either input. */
typedef struct {
    hop_ctx *ctx;
    const char *operation;
    const ProtobufCMessage *input;
    hop_bytes packed_input;

    hop_levels levels;
    uint64_t parent_span;
    uint64_t began_ns;
} hop_visit;

/* Whether the unit's delivery has levels. Without them a visit records nothing. */
static inline bool hop_unit_is_watched(const hop_unit *unit) {
    return unit->delivery->levels.size > 0;
}

/* observing.c: each reports what the levels ask for at once, so that it outlives a crash. The last
 * two end a visit, the one by the results in its `ctx`, and the other by an import's answer. */
void hop_visit_begin(hop_visit *visit);
void hop_visit_end(const hop_visit *visit, hop_status status);
void hop_visit_end_with(const hop_visit *visit, const hop_answer *answer);

/* observing.c: returns `headers` with the span of `ctx` as their parent, if it has one. */
hop_bytes hop_continue_trace(const hop_ctx *ctx, hop_bytes headers);

/* reply.c: the reason of an answer that is a failure. */
Twohop__Reason hop_reason_of_answer(const hop_answer *answer);

/* result.c: begins a system exception in the component of `ctx`, and returns HOP_EXCEPTION. */
HOP_PRINTF(3, 4)
hop_status hop_raise(hop_ctx *ctx, Twohop__Reason reason, const char *format, ...);

/* result.c: lets hop_caught_fault and hop_caught_error tell of `status`, and returns it. */
hop_status hop_note_caught(hop_ctx *ctx, hop_status status);

/* result.c: what `status`, as returned by the handler of `ctx`, amounts to. A result that breaks
 * the operation's contract becomes an exception. */
hop_status hop_judge(hop_ctx *ctx, hop_status status);

/* opening.c: returns false, and sets the unit's open_failure, if the component does not open. */
HOP_MUST_USE bool hop_ensure_open(hop_unit *unit, hop_hosted_component *component);

/* call.c: runs the handler of `ctx`, and judges its result. */
hop_status hop_invoke(hop_ctx *ctx, const ProtobufCMessage *input);

/* call.c: the call as a function call. It needs no reference or wire, unless it is of an import. */
hop_status hop_call_directly(const hop_outgoing *call);
/* send.c: adds the headers that go on from the unit's message, unless `headers` have them. */
HOP_MUST_USE bool hop_propagate_headers(const hop_unit *unit, hop_bytes *headers, hop_error *error);
/* send.c: the call as a message, with its headers; or NULL, with an exception. */
Twohop__Worker__Send *hop_pack_send(const hop_outgoing *call);

/* send.c: commits it with the unit of work, or at once if its wire says so. */
hop_status hop_queue_send(const hop_outgoing *call, Twohop__Worker__Send *send);

/* request.c: gives the call what it is known by. Returns NULL, with an exception, past the limit.
 * The result lasts until the next one is made. */
const hop_early_call *hop_note_early_call(const hop_outgoing *call, hop_bytes payload);

/* request.c: a key for a call that leaves the module. */
HOP_NEVER_NULL const char *hop_key_of_call(const hop_ctx *ctx, const hop_early_call *early);
uint64_t hop_fingerprint(const char *name, hop_bytes payload);

/* request.c: how long the unit may wait, and still have time to deal with a time-out. */
uint64_t hop_time_to_wait_ms(const hop_unit *unit);

/* request.c: each commits the send now. The second then waits for its answer. */
hop_status hop_deliver_at_call(const hop_outgoing *call, Twohop__Worker__Send *send);
hop_status hop_request_and_wait(const hop_outgoing *call);
hop_status hop_request_later(const hop_outgoing *call, hop_ticket *ticket);

/* reply.c: turns an answer from beyond this worker into the result of a call to `operation`.
 * `origin` is where its exception began, or NULL. */
hop_status hop_take_answer(hop_ctx *ctx, const hop_operation *operation,
                           const hop_hosted_component *origin, const hop_answer *answer,
                           void **output);

/* reply.c: raises the exception of an answer that is a failure. */
hop_status hop_raise_answer(hop_ctx *ctx, const hop_hosted_component *origin,
                            const hop_answer *answer);

/* reply.c: the other way, for the handler at which a unit has begun. NULL comes with an exception.
 */
hop_answer *hop_pack_answer(hop_ctx *ctx, hop_status status);

/* Whether `ctx` is of the handler that an instance's message has come to. */
static inline bool hop_is_instance(const hop_ctx *ctx) {
    return ctx->caller == NULL && ctx->unit->delivery != NULL && ctx->unit->delivery->has_instance;
}

/* instance.c: unpacks the state, if the delivery has one. */
hop_status hop_wake_instance(hop_ctx *ctx);

/* instance.c: sets HOP_INVALID unless `call` can be a timer with this name. */
HOP_MUST_USE bool hop_check_timer(const hop_outgoing *call, const char *name, hop_error *error);

/* enlistment.c: for a unit that has enlistments. Each returns what the call or the unit amounts to.
 * The first undoes a callee's rows if that is an exception. The second prepares the branches if it
 * is HOP_OK, and lists them in `outcome` either way. */
hop_status hop_enlistments_end_call(hop_ctx *caller, hop_status status);
hop_status hop_enlistments_end_unit(hop_ctx *ctx, hop_status status,
                                    Twohop__Worker__Outcome *outcome);
void hop_enlistments_close(const hop_container *container);

/* callback.c */
hop_status hop_call_with_callback(const hop_outgoing *call);
hop_status hop_run_callback(hop_ctx *ctx);

/* import_call.c: what an import's caller hears of an exception on the way out. */
hop_answer *hop_answer_of_import_exception(const hop_exception *exception, hop_arena *arena);

/* import_call.c: calls an import directly; and serves a delivery that is for one. */
hop_status hop_call_import(const hop_outgoing *call);
hop_status hop_run_import(hop_ctx *ctx, hop_answer **answer);

typedef struct {
    hop_bytes *items;
    size_t count;
} hop_documents;

/* pipeline_call.c: serves a delivery that is a document. */
hop_status hop_run_pipeline(hop_ctx *ctx, hop_answer **answer);
/* pipeline_call.c: adds what the pipeline of the import of `ctx` makes of a call. */
hop_status hop_make_documents(hop_ctx *ctx, const hop_import_call *call, hop_documents *documents);

/* Keeps the progress up to date while `component` runs at `depth`. */
static inline void hop_enter(const hop_unit *unit, const hop_hosted_component *component,
                             uint32_t depth) {
    hop_progress *progress = unit->container->options.progress;
    progress->path[depth - 1] = component->index;
    progress->depth = depth;
}

static inline void hop_leave(const hop_unit *unit, uint32_t depth) {
    unit->container->options.progress->depth = depth - 1;
}
