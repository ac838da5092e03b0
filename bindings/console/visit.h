/* One HTTP request to the console, and its response. It knows no socket. */
#pragma once

#include "bindings/console/tokens.h"
#include "runtime/base/buffer.h"
#include "runtime/engine/engine.h"

/* What the requests of one console share. */
typedef struct {
    const hop_assembly *assembly;
    hop_console_token tokens[2]; /* By role. */
    const hop_type *request_type;
    const hop_type *response_type;
} hop_console;

#define HOP_MAX_QUESTIONS 2

typedef struct hop_console_visit hop_console_visit;

/* Start one with all down to `peer` set. A header that it lacks is "". */
struct hop_console_visit {
    const hop_console *console;
    const char *method;
    const char *path;
    const char *host;
    const char *origin;
    const char *fetch_site;
    const char *authorization;
    const char *peer;

    hop_arena arena;
    hop_buffer body;
    bool takes_body;
    bool is_read_only;

    /* Packed requests to the admin service, each of which gives way to its response. */
    hop_bytes questions[HOP_MAX_QUESTIONS];
    size_t question_count;
    void (*conclude)(hop_console_visit *visit);

    unsigned status; /* 0 until there is a response. */
    const char *content_type;
    hop_bytes content;
};

/* routes.c: decides all that needs no body. It then has a response, or questions, or takes a body.
 */
void hop_console_route(hop_console_visit *visit);

/* routes.c: once its body is whole. It then has a response or questions. */
void hop_console_read_body(hop_console_visit *visit);

/* routes.c: responds with a line of text. Returns false. */
HOP_PRINTF(3, 4)
bool hop_console_say(hop_console_visit *visit, unsigned status, const char *format, ...);

/* access.c: each refuses the visit unless it passes. The second sets `is_read_only`. */
HOP_MUST_USE bool hop_console_check_host(hop_console_visit *visit);
HOP_MUST_USE bool hop_console_check_token(hop_console_visit *visit);
HOP_MUST_USE bool hop_console_check_origin(hop_console_visit *visit);
