/* One HTTP request to the console, and its response. It knows no socket. */
#pragma once

#include "bindings/console/admin_route.h"
#include "bindings/console/tokens.h"
#include "runtime/base/buffer.h"
#include "runtime/engine/engine.h"

/* What the requests of one console share. */
typedef struct {
    const hop_assembly *assembly;
    hop_console_token tokens[2]; /* By role. */
    char mark[HOP_ENGINE_MARK_LENGTH + 1];
    const hop_type *request_type;
    const hop_type *response_type;
} hop_console;

#define HOP_MAX_QUESTIONS 2
#define HOP_CONSOLE_JSON_TYPE "application/json"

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
    const char *media_type;
    const char *wanted_mark;
    const char *peer;

    hop_arena arena;
    hop_buffer body;
    size_t largest_body_size;
    bool takes_body;
    bool is_of_command; /* Or else it is of a page. */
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

/* admin_route.c: the first before the body, and the second once that is whole. It then has a
 * response or questions. */
void hop_console_serve_admin(hop_console_visit *visit);
void hop_console_read_body(hop_console_visit *visit);

/* routes.c: responds with status 200. `content` has to last as long as the visit. */
void hop_console_respond(hop_console_visit *visit, const char *content_type, hop_bytes content);

/* routes.c: responds with a line of text. Returns false. */
HOP_PRINTF(3, 4)
bool hop_console_say(hop_console_visit *visit, unsigned status, const char *format, ...);

/* access.c: each refuses the visit unless it passes. The second sets `is_read_only`. */
HOP_MUST_USE bool hop_console_check_host(hop_console_visit *visit);
HOP_MUST_USE bool hop_console_check_token(hop_console_visit *visit);

/* access.c: those two, and the check of its origin. */
HOP_MUST_USE bool hop_console_admit(hop_console_visit *visit);
