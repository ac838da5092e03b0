/* The container: a module's components, wired by a plan, running one unit of work at a time. It
 * does no input or output of its own, so it runs in a test as it does in a worker. */
#pragma once

#include <twohop/generated.h>

#include "components/container/database.h"
#include "components/container/import.h"
#include "components/container/pipeline.h"
#include "runtime/base/arena.h"
#include "runtime/base/clock.h"
#include "runtime/base/delivery.h"
#include "runtime/base/error.h"
#include "runtime/base/worker_link.h"
#include "twohop/worker.pb-c.h"

typedef struct hop_container hop_container;

/* What the success of a unit of work does to the transactions that it has enlisted. Only the first
 * is safe against a crash; the others are for a test and a replay. */
typedef enum { HOP_PREPARE_ROWS, HOP_COMMIT_ROWS, HOP_DISCARD_ROWS } hop_rows_ending;

/* The container borrows all of these until it is closed. */
typedef struct {
    const hop_module_contents *module;
    const Twohop__Worker__Plan *plan;
    /* Kept up to date with where the unit of work is. Its owner sets when a delivery began. */
    hop_progress *progress;
    hop_clock clock;

    void (*log)(void *self, const Twohop__Worker__LogLine *line);
    /* Is called only for a delivery that has levels. */
    void (*observe)(void *self, const Twohop__Monitoring__Observation *observation);
    /* Puts a question to the engine, and returns its response in `arena`. */
    const hop_answer *(*ask)(void *self, const Twohop__Worker__Question *question,
                             hop_arena *arena);
    const hop_import_binding *(*find_binding)(const Twohop__Worker__Import *import,
                                              hop_error *error);
    const hop_pipeline_library *(*find_pipelines)(hop_error *error);
    const hop_database_library *(*find_databases)(hop_error *error);
    hop_rows_ending rows_ending;

    /* If set, these are called in place of each operation's handler, and of each import's binding.
     * The second returns its answer in the unit's arena. */
    hop_status (*run_handler)(void *self, hop_ctx *ctx, const ProtobufCMessage *input);
    hop_answer *(*call_import)(void *self, const hop_ctx *ctx, const hop_import_call *call);
    void *self;
} hop_container_options;

/* Fails with HOP_INVALID if the module is not the one that the plan was made for. */
HOP_MUST_USE hop_container *hop_container_new(hop_container_options options, hop_error *error);

/* Closes the components that are open, in reverse order. Takes NULL. */
void hop_container_close(hop_container *container);

/* Runs a unit of work. The outcome, and all else that the unit allocates, is in `arena`. */
HOP_NEVER_NULL Twohop__Worker__Outcome *
hop_container_deliver(hop_container *container, const hop_delivery *delivery, hop_arena *arena);

/* Opens one component, if it is not open. The outcome is DONE or NOT_BEGUN. */
HOP_NEVER_NULL Twohop__Worker__Outcome *hop_container_open(hop_container *container,
                                                           uint32_t component, hop_arena *arena);

/* What a module declares. */
HOP_NEVER_NULL Twohop__Worker__Catalogue *hop_module_catalogue(const hop_module_contents *module,
                                                               hop_arena *arena);
