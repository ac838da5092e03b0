/* A request from its head to its end, as libmicrohttpd hands it over. Its connection is suspended
 * while it is with the engine or the background. */
#pragma once

#include "bindings/http/background.h"
#include "bindings/http/daemon.h"
#include "runtime/engine/engine.h"

/* What the requests of one server share. */
typedef struct {
    hop_engine *engine;
    const hop_assembly *assembly;
    hop_background *background;
    hop_http_daemon daemon;
    hop_bytes openapi;
    size_t buffered_size;
    size_t open_count;      /* The requests that have begun under this assembly, */
    size_t straggler_count; /* and under an earlier one. */
    hop_arena arena;
} hop_http_site;

/* A MHD_AccessHandlerCallback, whose first argument is the site. It is called for the head of a
 * request, for each part of its body, at its end, and once it resumes. */
enum MHD_Result hop_http_serve(void *site, struct MHD_Connection *connection, const char *path,
                               const char *method, const char *version, const char *part,
                               size_t *part_size, void **context);

/* A MHD_RequestCompletedCallback. */
void hop_http_end_request(void *site, struct MHD_Connection *connection, void **context,
                          enum MHD_RequestTerminationCode code);
