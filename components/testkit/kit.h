/* A test as it runs, for the parts of the test kit. */
#pragma once

#include <twohop/testkit.h>

#include "components/container/unit.h"
#include "runtime/base/buffer.h"
#include "runtime/engine/engine.h"
#include "twohop/admin.pb-c.h"

struct hop_test_message {
    hop_test *test;
    const char *id;
    const char *operation;
    const char *type; /* "" if it is not known. */
    hop_bytes payload;
    hop_bytes headers;
    uint64_t attempts;
    const char *reason;
    const char *error;
};

typedef struct {
    const hop_test_message **items;
    size_t count;
} hop_kit_messages;

/* What the test has arranged for a component or an import, and what that has seen. */
typedef struct {
    const hop_component_model *model;
    bool is_stub;
    const hop_handlers *handlers; /* May be NULL. */
    const hop_answer **answers;   /* One for each operation, or NULL. */
    bool has_failure;
    hop_test_failure failure;
    hop_kit_messages seen;
} hop_kit_target;

/* While a handler waits, other deliveries run within its call. Each depth has a worker of its own,
 * so that no handler meets a component or a connection that is in use. */
typedef struct hop_kit_worker hop_kit_worker;
struct hop_kit_worker {
    hop_container *container; /* NULL until it is needed. */
    hop_progress progress;
    uint64_t token;
    const hop_answer *response; /* To its question. */
    bool is_dead; /* Of an injected failure, although its handlers have yet to return. */
    hop_kit_worker *inner;
};

struct hop_test {
    hop_test_options options;
    hop_arena arena;
    uint64_t elapsed_ms;
    hop_buffer log;

    hop_assembly *assembly;
    const Twohop__Worker__Plan *plan;
    hop_kit_target *targets; /* One for each component of the assembly. */
    hop_store *store;
    hop_engine *engine;
    uint64_t start_count;

    hop_delivery *deliveries; /* Those that have not begun. */
    size_t delivery_count;
    hop_kit_worker first_worker;
    hop_kit_worker *running; /* The innermost, or NULL. */

    const hop_answer *answer; /* Of the last call or send. */
    const char *answer_type;
};

/* test.c: tells the test of a mistake. The callback may jump out, so the caller holds nothing that
 * closing the test does not free. Returns false. */
HOP_PRINTF(2, 3) bool hop_kit_mistake(const hop_test *test, const char *format, ...);

/* test.c: it is a mistake, and false, if a handler is running. */
HOP_MUST_USE bool hop_kit_is_at_rest(const hop_test *test);

HOP_NEVER_NULL void *hop_kit_copy(const ProtobufCMessage *message, hop_arena *arena);

/* clock.c */
hop_clock hop_kit_clock(hop_test *test);

/* log.c: the second is for a container. */
hop_logger hop_kit_logger(hop_test *test);
void hop_kit_log_for_handler(void *self, const Twohop__Worker__LogLine *line);

/* workers.c */
hop_consumer hop_kit_consumer(hop_test *test);
/* Runs all that is due, and returns how long it is until more is. */
uint64_t hop_kit_run(hop_test *test);
/* Runs until `*answer` is set, and moves the clock whenever nothing is due. */
void hop_kit_await(hop_test *test, const hop_answer *const *answer);
/* They start again when they are needed. */
void hop_kit_stop_workers(hop_test *test);

/* stubs.c: the first readies the targets, and the second a new container. The rest are its hooks.
 */
void hop_kit_list_targets(hop_test *test);
void hop_kit_keep_stubs_closed(const hop_test *test, hop_container *container);
hop_status hop_kit_run_handler(void *self, hop_ctx *ctx, const ProtobufCMessage *input);
hop_answer *hop_kit_call_import(void *self, const hop_ctx *ctx, const hop_import_call *call);
/* Returns NULL after a mistake. */
hop_kit_target *hop_kit_find_target(hop_test *test, const char *name);

/* message.c: adds a copy of `message`, whose texts may be NULL for "". */
void hop_kit_keep(hop_test *test, hop_kit_messages *list, hop_test_message message);
/* Returns NULL after a mistake. `type_name` is "" if it is not known. */
const void *hop_kit_unpack(hop_test *test, const ProtobufCMessageDescriptor *type,
                           const char *type_name, hop_bytes bytes);

/* operating.c: a refusal is a mistake, and gives NULL. */
const Twohop__Admin__Response *hop_kit_ask_admin(hop_test *test, Twohop__Admin__Request request);

/* helpers.c: for a container. The last always fails. */
const hop_pipeline_library *hop_kit_load_pipelines(hop_error *error);
const hop_database_library *hop_kit_load_databases(hop_error *error);
const hop_database_library *hop_kit_refuse_databases(hop_error *error);
