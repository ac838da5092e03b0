/* The stages that come with twohop, as the container calls them. They are a library of their own,
 * which a worker loads on first use, so that a module without pipelines meets nothing they need. */
#pragma once

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"
#include "twohop/worker.pb-c.h"

/* As twohop.Part. */
typedef struct {
    hop_bytes content;
    const char *operation;
    const char *type; /* "" unless it is known to be a packed message. */
} hop_part;

/* One way through a pipeline. */
typedef struct {
    const Twohop__Worker__Pipeline *pipeline;
    hop_part input;
    /* Tells this input from all others, and is the same on every try. So then is the output. */
    const char *seed;
    /* Calls a stage that is a component, and returns its parts, which outlast the run. */
    bool (*call)(void *self, uint32_t component, hop_part input, const hop_part **parts,
                 size_t *count);
    /* Takes each result in order, which lasts for the call. A message is sound for its operation,
     * whose name lasts as long as the library is open. */
    bool (*take)(void *self, hop_part result, hop_error *error);
    void *self;
} hop_pipeline_run;

typedef struct {
    /* It borrows `plan`. */
    void *(*open)(const Twohop__Worker__Plan *plan, hop_error *error);
    /* Fails if the input is broken, with an error that names the stage and the line or the limit;
     * or if `call` does. What has been taken by then is to be thrown away. */
    bool (*run)(void *self, const hop_pipeline_run *run, hop_error *error);
    void (*close)(void *self);
} hop_pipeline_library;

/* The one symbol of that library. */
#define HOP_PIPELINE_LIBRARY_NAME "hop_pipelines_of_library"
__attribute__((visibility("default"))) extern const hop_pipeline_library hop_pipelines_of_library;
