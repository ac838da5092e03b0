/* A binding of imports, as the container calls it. Each is a library of its own, which a worker
 * loads on first use, so that a module without imports meets nothing that they need. */
#pragma once

#include "runtime/base/error.h"
#include "runtime/schema/answer.h"
#include "twohop/worker.pb-c.h"

typedef struct {
    const char *operation;
    hop_bytes payload;
    hop_bytes headers;
    const char *idempotency_key; /* The same on every try. */
    bool may_repeat;             /* Whether there can be another try. */
    uint64_t timeout_ms;
    /* If the import has a pipeline, what that has made of the payload, which goes in its place. */
    const char *media_type; /* NULL if it has none. */
    hop_bytes document;
} hop_import_call;

typedef struct {
    /* Connects to nothing yet. It borrows `plan`, of which `import` is a part. */
    void *(*open)(const Twohop__Worker__Plan *plan, const Twohop__Worker__Import *import,
                  hop_error *error);
    /* Blocks, and returns how the call ended, in `arena`. No error holds a secret. */
    hop_answer *(*call)(void *self, const hop_import_call *call, hop_arena *arena);
    void (*close)(void *self);
} hop_import_binding;

/* The one symbol of such a library. */
#define HOP_IMPORT_BINDING_NAME "hop_import_binding_of_library"
__attribute__((
    visibility("default"))) extern const hop_import_binding hop_import_binding_of_library;
