/* A unit of work as it runs, for the parts of the container. */
#pragma once

#include "components/container/container.h"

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

    bool is_open;
    void *self;
    hop_arena open_arena;
} hop_hosted_component;

struct hop_container {
    hop_container_options options;
    hop_hosted_component *components;
    hop_hosted_component **opened; /* In the order of opening. */
    size_t opened_count;
    hop_arena arena;
};

typedef struct {
    hop_container *container;
    hop_arena *arena;
    const hop_delivery *delivery;      /* NULL in `open`. */
    const hop_hosted_component *entry; /* Where it began. */
    Twohop__Worker__Send **sends;
    size_t send_count;
    size_t sends_size;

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

    /* What returning each status would mean: the latest of each, its own or a callee's. */
    ProtobufCMessage *answer;
    ProtobufCMessage *fault;
    hop_exception *exception;

    /* How the last call through a reference ended. Both are NULL if it succeeded. */
    ProtobufCMessage *caught_fault;
    const hop_exception *caught_exception;
};

/* result.c: begins a system exception in the component of `ctx`, and returns HOP_EXCEPTION. */
HOP_PRINTF(3, 4)
hop_status hop_raise(hop_ctx *ctx, Twohop__Reason reason, const char *format, ...);

/* result.c: what `status`, as returned by the handler of `ctx`, amounts to. A result that breaks
 * the operation's contract becomes an exception. */
hop_status hop_judge(hop_ctx *ctx, hop_status status);

/* opening.c: returns false, and sets the unit's open_failure, if the component does not open. */
HOP_MUST_USE bool hop_ensure_open(hop_unit *unit, hop_hosted_component *component);

/* call.c: runs the handler of `ctx`, and judges its result. */
hop_status hop_invoke(hop_ctx *ctx, const ProtobufCMessage *input);
