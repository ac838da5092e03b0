/* One HTTP request to the module's exports, and its response. It knows no socket. */
#pragma once

#include "runtime/assembly/assembly.h"
#include "runtime/base/buffer.h"
#include "runtime/base/headers.h"
#include "runtime/base/id.h"
#include "runtime/schema/answer.h"

#define HOP_JSON_TYPE "application/json"
#define HOP_PROTOBUF_TYPE "application/x-protobuf"
#define HOP_PROBLEM_TYPE "application/problem+json"

typedef struct {
    unsigned status; /* 0 until there is one. */
    const char *content_type;
    hop_bytes body;
    hop_header_field header; /* Its name is NULL if the status needs none. */
} hop_http_response;

/* Start one with the first five members set. */
typedef struct {
    const hop_assembly *assembly;
    const char *method;
    const char *path;
    hop_header_field *headers;
    size_t header_count;

    hop_arena arena;
    hop_buffer body;
    const hop_destination_model *export;
    const hop_operation_type *operation;
    bool sends_json;
    bool wants_json;
    hop_http_response response;
} hop_http_exchange;

/* requests.c: the value of a header of the request, or "". */
const char *hop_http_header(const hop_http_exchange *exchange, const char *name);

/* requests.c: decides all that needs no body. That gives it an operation, or else a response. */
void hop_http_route(hop_http_exchange *exchange, hop_bytes openapi);

/* requests.c: responds with 413 if a body of `size` is too large. */
void hop_http_check_size(hop_http_exchange *exchange, uint64_t size);

/* requests.c: returns the call that a whole request makes, or NULL once it has a response. */
const Twohop__Wire__Call *hop_http_make_call(hop_http_exchange *exchange);

/* responses.c: responds as RFC 9457 says. Returns false. */
HOP_PRINTF(3, 4)
bool hop_http_refuse(hop_http_exchange *exchange, unsigned status, const char *format, ...);

/* responses.c: responds with what the engine has said. */
void hop_http_answer(hop_http_exchange *exchange, const hop_answer *answer, hop_id id);
