/* Testing a module in one process, from any test framework. Link with the module's library and
 * twohop::testkit.
 *
 * The real engine runs the real handlers, on a store in memory and a clock that only the test
 * moves. Nothing listens, and no import is reached. Each call that sets work going returns once
 * nothing more is due, so a test never waits.
 *
 * A *mistake* is a call that cannot be meant, such as one with a name that the module lacks. It is
 * printed and aborts the program, so that no test passes by a misspelling. See `on_mistake`.
 *
 * The kit copies what it is handed, but for a stub's handlers. What it returns lasts until
 * hop_test_close. A test is used by one thread at a time, and not from within its own handlers. */
#pragma once

#include <twohop/generated.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hop_test hop_test;

/* Make one with HOP_TEST. A zero stands for the default. */
typedef struct {
    size_t size;
    const hop_module_contents *module; /* HOP_TEST sets it to the one that is linked. */
    const char *descriptor;            /* A path. The default is "module.yaml". */
    int64_t now_ms;                    /* Since 1970. The default is 2030-01-01T00:00:00Z. */
    bool prints_log;                   /* To standard error, as it is written. */
    /* Lets hop_postgres connect to the descriptor's databases, and commit. Else it fails. */
    bool uses_databases;
    /* Is told of a mistake, in place of the abort. If it returns, the call gives NULL, 0 or
     * HOP_EXCEPTION, and has done nothing. */
    void (*on_mistake)(const char *text);
} hop_test_options;

/* HOP_TEST(.descriptor = "module.yaml") */
#define HOP_TEST(...)                                                                              \
    (&(const hop_test_options){                                                                    \
        .size = sizeof(hop_test_options), .module = &hop_module, __VA_ARGS__})

/* Starts the module with an empty store. A descriptor that `twohop check` refuses is a mistake. */
HOP_PUBLIC HOP_MUST_USE hop_test *hop_test_open(const hop_test_options *options);

/* Closes the components that are open, and frees all. Takes NULL. */
HOP_PUBLIC void hop_test_close(hop_test *test);

/* ---- Sending and calling. `options` may be NULL. */

/* Sends to an export, or to "queue.NAME" or "topic.NAME". Returns the message's id; or NULL if the
 * module has no room for it, which hop_test_error explains. */
HOP_PUBLIC const char *hop_test_send(hop_test *test, const char *export_name, const char *operation,
                                     const ProtobufCMessage *message,
                                     const hop_send_options *options);

/* The same, for a document of a pipeline, or a message that is packed already. */
HOP_PUBLIC const char *hop_test_send_bytes(hop_test *test, const char *export_name,
                                           const char *operation, const void *bytes, size_t size,
                                           const hop_send_options *options);

/* Calls an operation of an export. The clock moves for as long as the answer needs. */
HOP_PUBLIC hop_status hop_test_call(hop_test *test, const char *export_name, const char *operation,
                                    const ProtobufCMessage *message,
                                    const hop_send_options *options);

/* The last call's answer or fault, if it has this type. Otherwise NULL. */
HOP_PUBLIC const void *hop_test_answer(hop_test *test, const ProtobufCMessageDescriptor *type);

/* The exception of the last call or send, or "". */
HOP_PUBLIC const char *hop_test_error(const hop_test *test);

/* ---- Time, and what an operator does */

/* Moves the clock. Each retry, timer and expiry on the way happens at its own time. */
HOP_PUBLIC void hop_test_advance(hop_test *test, uint64_t duration_ms);
HOP_PUBLIC int64_t hop_test_now(const hop_test *test);

/* Both take a whole name, such as "component.approval". */
HOP_PUBLIC void hop_test_pause(hop_test *test, const char *destination);
HOP_PUBLIC void hop_test_resume(hop_test *test, const char *destination);

/* Resubmits an open failed event. */
HOP_PUBLIC void hop_test_resubmit(hop_test *test, const char *id);

/* Starts the engine and the workers anew on the same store. Stubs stay. */
HOP_PUBLIC void hop_test_restart(hop_test *test);

/* ---- Stubs and failures. A `target` is a component or an import, by its name in the descriptor.
 *
 * A stub takes the calls of its target, whose own handlers and `open` do not run. Every import is
 * one from the start. An operation for which it has neither an answer nor a handler succeeds if it
 * is one-way, and otherwise is rejected. */

/* `handlers` is NULL, or PKG_SERVICE_SERVICE(.operation = handler), which has to last while it is
 * called. They are written like any other. The stub forgets the answers that it was given. */
HOP_PUBLIC void hop_test_stub(hop_test *test, const char *target, const hop_handlers *handlers);

/* Makes the target a stub that gives each call of `operation` this answer, or this fault. */
HOP_PUBLIC void hop_test_stub_answer(hop_test *test, const char *target, const char *operation,
                                     const ProtobufCMessage *answer);

typedef enum {
    HOP_TEST_EXCEPTION, /* As by hop_fail. */
    HOP_TEST_REJECTION, /* As by hop_reject. */
    HOP_TEST_OUTAGE,    /* As by hop_unavailable. */
    HOP_TEST_CRASH,     /* The unit of work is lost, whatever its callers do. */
    HOP_TEST_TIMEOUT,   /* Likewise; but that of an import can be caught. */
} hop_test_failure_kind;

/* Make one with HOP_TEST_FAILURE. */
typedef struct {
    size_t size;
    hop_test_failure_kind kind;
    const char *operation; /* NULL is any. */
    const char *error;     /* The default is "an injected failure". */
    unsigned times;        /* How many calls fail. 0 is all. */
    bool after_handler;    /* The handler runs first, so a retry runs it twice. */
} hop_test_failure;

/* HOP_TEST_FAILURE(.kind = HOP_TEST_CRASH, .times = 2) */
#define HOP_TEST_FAILURE(...)                                                                      \
    (&(const hop_test_failure){.size = sizeof(hop_test_failure), __VA_ARGS__})

/* Makes the next calls of a target fail, stub or not. It takes the place of the target's earlier
 * failure, and NULL only ends that. */
HOP_PUBLIC void hop_test_inject(hop_test *test, const char *target,
                                const hop_test_failure *failure);

/* ---- Looking. Each list has the oldest first, and an index past its end is a mistake. */

typedef struct hop_test_message hop_test_message;

/* The calls that a target has had, stub or not, failed ones included. */
HOP_PUBLIC size_t hop_test_seen_count(hop_test *test, const char *target);
HOP_PUBLIC const hop_test_message *hop_test_seen(hop_test *test, const char *target, size_t index);

/* What a destination such as "queue.payments" holds. Delayed messages and timers come last. */
HOP_PUBLIC size_t hop_test_queued_count(hop_test *test, const char *destination);
HOP_PUBLIC const hop_test_message *hop_test_queued(hop_test *test, const char *destination,
                                                   size_t index);

/* The open failed events. */
HOP_PUBLIC size_t hop_test_failed_count(hop_test *test);
HOP_PUBLIC const hop_test_message *hop_test_failed(hop_test *test, size_t index);

/* The state of an instance, or NULL if the key has none, or that has ended. */
HOP_PUBLIC const void *hop_test_state(hop_test *test, const char *component, const char *key,
                                      const ProtobufCMessageDescriptor *type);

/* The lines of the engine and the handlers so far, each as "LEVEL SOURCE: TEXT"; and how often
 * `part` is in them. */
HOP_PUBLIC const char *hop_test_log(hop_test *test);
HOP_PUBLIC size_t hop_test_logged(hop_test *test, const char *part);

/* ---- One message of those lists. A call has the id of the message that began its unit of work. */

HOP_PUBLIC const char *hop_test_message_id(const hop_test_message *message);
HOP_PUBLIC const char *hop_test_message_operation(const hop_test_message *message);
/* It is a mistake if the payload is not of this type. */
HOP_PUBLIC const void *hop_test_message_payload(const hop_test_message *message,
                                                const ProtobufCMessageDescriptor *type);
/* NULL if it has none of this name. */
HOP_PUBLIC const char *hop_test_message_header(const hop_test_message *message, const char *name);
/* How many of its deliveries have failed. */
HOP_PUBLIC unsigned hop_test_message_attempts(const hop_test_message *message);
/* Why a failed event, or a message in a queue, has last failed: a reason such as "crash", and the
 * text. Else "". */
HOP_PUBLIC const char *hop_test_message_reason(const hop_test_message *message);
HOP_PUBLIC const char *hop_test_message_error(const hop_test_message *message);

#ifdef __cplusplus
}
#endif
