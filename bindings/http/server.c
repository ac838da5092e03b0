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

static void describe_routes(hop_http_site *site) {
    hop_arena_free(&site->arena);
    site->openapi = hop_bytes_of_text(hop_openapi_document(site->assembly, &site->arena));
}

static bool follow(void *owner, hop_engine *engine, const hop_assembly *assembly) {
    hop_http_site *site = owner;
    bool has_stragglers = site->straggler_count > 0;
    if (assembly != site->assembly) {
        site->straggler_count += site->open_count;
        site->open_count = 0;
    }
    site->engine = engine;
    site->assembly = assembly;
    describe_routes(site);
    return !has_stragglers;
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
                                       .follow = follow,
                                       .release = release_site,
                                       .owner = site}};
    if (!hop_http_daemon_start(&site->daemon, bindings, error)) {
        release_site(site);
        return false;
    }
    describe_routes(site);
    /* It is closed first, and so resumes its connections while the server is still there. */
    site->background = hop_background_open(bindings, error);
    return site->background != NULL;
}
