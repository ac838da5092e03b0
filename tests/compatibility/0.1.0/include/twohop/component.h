/* Writing a component. The header that is generated from a .proto file includes this one.
 *
 * A handler runs in a worker process, one delivery at a time, so it needs no locks. It may run more
 * than once for one message; what it sends through twohop takes effect exactly once.
 *
 * Memory has one rule. twohop is done with what you hand it when the call returns, so messages may
 * live on the stack. What it hands you lives until the unit of work ends, and is never yours to
 * free.
 *
 * A `ctx` belongs to one call of one handler, on the thread that made that call. */
#pragma once

#include <twohop/common.h>

typedef struct hop_ctx hop_ctx;

typedef enum {
    HOP_OK,
    HOP_FAULT,     /* A business error that the interface declares. It is an answer. */
    HOP_EXCEPTION, /* Any other failure. It unwinds to the last async boundary. */
} hop_status;

/* Returns from the calling function unless `call` gives HOP_OK. */
#define HOP_TRY(call)                                                                              \
    do {                                                                                           \
        hop_status hop_tried_status = (call);                                                      \
        if (hop_tried_status != HOP_OK)                                                            \
            return hop_tried_status;                                                               \
    } while (0)

/* ---- Failing. Each takes effect when the handler returns its result. */

/* A system exception. The message is retried. */
HOP_PUBLIC HOP_MUST_USE HOP_PRINTF(2, 3) hop_status hop_fail(hop_ctx *ctx, const char *format, ...);

/* A system exception that no retry can cure. The message becomes a failed event at once. */
HOP_PUBLIC HOP_MUST_USE HOP_PRINTF(2, 3) hop_status
    hop_reject(hop_ctx *ctx, const char *format, ...);

/* A system exception because something that the handler depends on is down. It costs the message no
 * attempt: its destination is held until a probe succeeds. */
HOP_PUBLIC HOP_MUST_USE HOP_PRINTF(2, 3) hop_status
    hop_unavailable(hop_ctx *ctx, const char *format, ...);

/* Raises a fault. One that the operation does not declare becomes a rejection. */
HOP_PUBLIC HOP_MUST_USE hop_status hop_fault(hop_ctx *ctx, const ProtobufCMessage *fault);

/* ---- After a call through a reference, and in a callback */

/* A deferred request: what a _defer function gives, and its _wait function takes. It is good until
 * the unit of work ends. */
typedef struct {
    uint64_t number;
} hop_ticket;

/* In a callback: the context that the call attached, if it has this type. Otherwise NULL. */
HOP_PUBLIC void *hop_context(const hop_ctx *ctx, const ProtobufCMessageDescriptor *type);

/* The fault that the last call raised, if it has this type. Otherwise NULL. */
HOP_PUBLIC void *hop_caught_fault(const hop_ctx *ctx, const ProtobufCMessageDescriptor *type);

/* The last call's exception or fault as text, or NULL if it succeeded. */
HOP_PUBLIC const char *hop_caught_error(const hop_ctx *ctx);

/* ---- The message that began the unit of work. In `open` these give "", 0 or false. */

/* The same on every attempt, and after a resubmission. */
HOP_PUBLIC const char *hop_message_id(const hop_ctx *ctx);

/* 1, 2, ... over both hops. A resubmission starts again from 1. */
HOP_PUBLIC unsigned hop_attempt(const hop_ctx *ctx);

/* Where this delivery came from, such as "export.applications" or "component.intake". */
HOP_PUBLIC const char *hop_destination(const hop_ctx *ctx);

/* Whether a handler may have run for this message before. */
HOP_PUBLIC bool hop_redelivered(const hop_ctx *ctx);

/* The value of one of its headers, whose name may be in any letter case; or NULL. */
HOP_PUBLIC const char *hop_header(const hop_ctx *ctx, const char *name);

/* When the message was stored, and the present, in milliseconds since 1970. */
HOP_PUBLIC int64_t hop_sent_at(const hop_ctx *ctx);
HOP_PUBLIC int64_t hop_now(const hop_ctx *ctx);

/* ---- Keys and instances. These are for the handler at which a unit of work begins, and not for
 * those that it calls. All that they change commits with the message, or not at all.
 *
 * A timer is a delayed send to the instance's own component:
 *
 *   loan_loans_escalate_async(ctx, &self, &reminder, HOP_SEND(.delay_ms = DAY, .name = "late"))
 */

/* The key of the message; a number in decimal. It is "" with `ordered`, and NULL with neither. */
HOP_PUBLIC const char *hop_key(const hop_ctx *ctx);

/* The state, as a message of the type in `.state`, which is empty in a new instance. It is yours to
 * change, but only hop_set_state keeps a change. Without an instance it is NULL. */
HOP_PUBLIC void *hop_state(hop_ctx *ctx);
HOP_PUBLIC HOP_MUST_USE hop_status hop_set_state(hop_ctx *ctx, const ProtobufCMessage *state);

/* Ends the instance once the handler has succeeded, and withdraws its timers. */
HOP_PUBLIC HOP_MUST_USE hop_status hop_complete(hop_ctx *ctx);

/* Withdraws the timer with this name, if there is one, even if it has fallen due. */
HOP_PUBLIC HOP_MUST_USE hop_status hop_cancel(hop_ctx *ctx, const char *name);

/* A rejection that also suspends the instance for good. Return its result. */
HOP_PUBLIC HOP_MUST_USE HOP_PRINTF(2, 3) hop_status
    hop_abort(hop_ctx *ctx, const char *format, ...);

/* ---- Memory that lives until the unit of work ends; or, in `open`, until after `close`.
 * Running out of it is a crash, so none of these returns NULL, unless it is given NULL to copy. */

/* The bytes are zero. */
HOP_PUBLIC void *hop_alloc(hop_ctx *ctx, size_t size);
HOP_PUBLIC char *hop_strdup(hop_ctx *ctx, const char *text);
HOP_PUBLIC HOP_PRINTF(2, 3) char *hop_sprintf(hop_ctx *ctx, const char *format, ...);

/* Copies a message with all that it points to. */
HOP_PUBLIC void *hop_copy(hop_ctx *ctx, const ProtobufCMessage *message);

/* ---- The component */

typedef enum { HOP_LOG_DEBUG, HOP_LOG_INFO, HOP_LOG_WARNING, HOP_LOG_ERROR } hop_log_level;

/* Writes a line to the engine's log at once, with the component and the message's id. */
HOP_PUBLIC HOP_PRINTF(3, 4) void hop_log(hop_ctx *ctx, hop_log_level level, const char *format,
                                         ...);

/* The descriptor's `properties`, as a message of the type in `.properties`; NULL without one. */
HOP_PUBLIC const void *hop_properties(const hop_ctx *ctx);

/* What `open` made for this component in this worker, or NULL. */
HOP_PUBLIC void *hop_self(const hop_ctx *ctx);

/* ---- Declaring a component */

typedef struct hop_service hop_service;
typedef struct hop_handlers hop_handlers;
typedef struct hop_callback hop_callback;

/* The `base` of a typed reference, which its PKG_SERVICE_REF macro fills. */
typedef struct {
    size_t size;
    const char *name;
    const hop_service *service;
} hop_reference;

typedef struct {
    size_t size;
    const char *name;

    /* PKG_SERVICE_SERVICE(.operation = handler, ...) */
    const hop_handlers *service;
    /* HOP_REFERENCES(&first.base, &second.base): every reference that the handlers call. */
    const hop_reference *const *references;
    const ProtobufCMessageDescriptor *properties;

    /* Runs in each worker before the component's first call there, and cannot call a reference. If
     * it fails, it is tried again later; messages that need the component wait, uncharged. */
    hop_status (*open)(hop_ctx *ctx, void **self);
    /* Runs when a worker in which the component is open ends in good order. */
    void (*close)(void *self);

    /* HOP_CALLBACKS(PKG_SERVICE_OPERATION_CALLBACK(&reference, handler), ...): where the answers to
     * its _with_callback calls arrive. Each handler gets the call's status, and its answer or NULL.
     */
    const hop_callback *const *callbacks;
    /* The type of an instance's state. */
    const ProtobufCMessageDescriptor *state;
} hop_component;

#define HOP_REFERENCES(...) ((const hop_reference *const[]){__VA_ARGS__, NULL})
#define HOP_CALLBACKS(...) ((const hop_callback *const[]){__VA_ARGS__, NULL})

/* Declares an implementation, at file scope: HOP_COMPONENT(mapper, .service = ...); */
#define HOP_COMPONENT(implementation, ...)                                                         \
    extern const hop_component hop_component_##implementation;                                     \
    __attribute__((used, section("hop_components"))) static const hop_component                    \
        *const hop_listed_##implementation = &hop_component_##implementation;                      \
    const hop_component hop_component_##implementation = {                                         \
        .size = sizeof(hop_component), .name = #implementation, __VA_ARGS__}
