/* One call of an HTTP API, for the parts of the import's binding. */
#pragma once

#include "components/container/import.h"
#include "runtime/base/buffer.h"
#include "runtime/schema/schema.h"

typedef Twohop__Worker__Import__Http__Operation hop_http_mapping;

typedef struct {
    const Twohop__Worker__Import__Http *api;
    const hop_http_mapping *mapping;
    const hop_operation_type *operation;
    hop_arena *arena;
    char *json; /* Of the input. */

    /* What came back. */
    long status;
    const char *content_type;
    uint64_t retry_after_ms;
    hop_buffer body;
} hop_api_call;

/* import_url.c: returns the URL with the input's fields in it, or NULL with HOP_INVALID. */
HOP_MUST_USE const char *hop_api_url(const hop_api_call *call, hop_error *error);

/* import_answer.c: what the response amounts to. */
HOP_NEVER_NULL hop_answer *hop_api_answer(const hop_api_call *call);
