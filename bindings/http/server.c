#include "bindings/http/server.h"

#include "bindings/http/open_request.h"
#include "bindings/http/openapi.h"
#include "runtime/base/memory.h"

#include <stdlib.h>

#define MOST_CONNECTIONS 4096

static void release_site(void *owner) {
    hop_http_site *site = owner;
    hop_arena_free(&site->arena);
    free(site);
}

bool hop_http_listen(hop_engine *engine, const hop_assembly *assembly, hop_bindings *bindings,
                     hop_error *error) {
    hop_http_site *site = hop_allocate(1, sizeof *site);
    *site = (hop_http_site){.engine = engine,
                            .assembly = assembly,
                            .daemon = {.key = "http",
                                       .address = &assembly->listen.http,
                                       .listen = &assembly->listen,
                                       .most_connections = MOST_CONNECTIONS,
                                       .serve = hop_http_serve,
                                       .end_request = hop_http_end_request,
                                       .release = release_site,
                                       .owner = site}};
    if (!hop_http_daemon_start(&site->daemon, bindings, error)) {
        release_site(site);
        return false;
    }
    site->openapi = hop_bytes_of_text(hop_openapi_document(assembly, &site->arena));
    /* It is closed first, and so resumes its connections while the server is still there. */
    site->background = hop_background_open(bindings, error);
    return site->background != NULL;
}
