/* What the console has at each path. */
#include "bindings/console/files.h"
#include "bindings/console/metrics.h"
#include "bindings/console/visit.h"
#include "runtime/admin/admin.h"
#include "runtime/base/text.h"

#include <microhttpd.h>

void hop_console_respond(hop_console_visit *visit, const char *content_type, hop_bytes content) {
    visit->status = MHD_HTTP_OK;
    visit->content_type = content_type;
    visit->content = content;
}

bool hop_console_say(hop_console_visit *visit, unsigned status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text =
        hop_text_keep(&visit->arena, hop_arena_vprintf(&visit->arena, format, arguments));
    va_end(arguments);
    hop_console_respond(visit, "text/plain; charset=utf-8",
                        hop_bytes_of_text(hop_arena_printf(&visit->arena, "%s\n", text)));
    visit->status = status;
    return false;
}

static void ask_for(hop_console_visit *visit, Twohop__Admin__Request__KindCase kind) {
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = kind;
    request.get_status = hop_arena_message(&visit->arena, &twohop__admin__nothing__descriptor);
    visit->questions[visit->question_count++] = hop_arena_pack(&visit->arena, &request.base);
}

static const Twohop__Admin__Response *response_at(hop_console_visit *visit, size_t index) {
    return hop_arena_unpack(&visit->arena, &twohop__admin__response__descriptor,
                            visit->questions[index]);
}

/* ---- For machines */

/* That it answers at all shows that the engine's loop turns. */
static void serve_health(hop_console_visit *visit) {
    hop_console_say(visit, MHD_HTTP_OK, "alive");
}

static void conclude_readiness(hop_console_visit *visit) {
    const Twohop__Admin__Status *status = response_at(visit, 0)->status;
    if (status->stopping || *status->trouble != '\0')
        hop_console_say(visit, MHD_HTTP_SERVICE_UNAVAILABLE, "not ready: %s",
                        status->stopping ? "it is stopping" : "its store takes no messages");
    else
        hop_console_say(visit, MHD_HTTP_OK, "ready");
}

static void serve_readiness(hop_console_visit *visit) {
    ask_for(visit, TWOHOP__ADMIN__REQUEST__KIND_GET_STATUS);
    visit->conclude = conclude_readiness;
}

static void conclude_metrics(hop_console_visit *visit) {
    const char *text = hop_metrics_text(response_at(visit, 0)->status,
                                        response_at(visit, 1)->groups, &visit->arena);
    hop_console_respond(visit, "text/plain; version=0.0.4; charset=utf-8", hop_bytes_of_text(text));
}

static void serve_metrics(hop_console_visit *visit) {
    bool is_local = visit->console->assembly->listen.console.is_loopback;
    if (!(is_local ? hop_console_check_host(visit) : hop_console_check_token(visit)))
        return;
    ask_for(visit, TWOHOP__ADMIN__REQUEST__KIND_GET_STATUS);
    ask_for(visit, TWOHOP__ADMIN__REQUEST__KIND_LIST_GROUPS);
    visit->conclude = conclude_metrics;
}

/* ---- For the pages */

static void serve_session(hop_console_visit *visit) {
    if (hop_console_admit(visit))
        hop_console_respond(visit, HOP_CONSOLE_JSON_TYPE,
                            hop_bytes_of_text(visit->is_read_only ? "{\"is_read_only\":true}"
                                                                  : "{\"is_read_only\":false}"));
}

static const char *content_type_of(const char *path) {
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".svg", "image/svg+xml"}};
    for (size_t index = 0; index < HOP_COUNT(types); index++)
        if (hop_text_equals(strrchr(path, '.'), types[index][0]))
            return types[index][1];
    return "text/javascript; charset=utf-8";
}

/* Each view has a path with no dot, and all of them are one page. The pages hold no data. */
static void serve_file(hop_console_visit *visit) {
    if (!hop_console_check_host(visit))
        return;
    const char *path = strchr(visit->path, '.') == NULL ? "/index.html" : visit->path;
    const hop_console_file *file = hop_console_files;
    while (file->path != NULL && !hop_text_equals(file->path, path))
        file++;
    if (file->path == NULL)
        hop_console_say(visit, MHD_HTTP_NOT_FOUND, "there is nothing at this path");
    else
        hop_console_respond(visit, content_type_of(path), file->content);
}

typedef struct {
    const char *path; /* NULL for all the rest. */
    const char *method;
    void (*serve)(hop_console_visit *visit);
} route;

void hop_console_route(hop_console_visit *visit) {
    static const route routes[] = {
        {"/healthz", "GET", serve_health},
        {"/readyz", "GET", serve_readiness},
        {"/metrics", "GET", serve_metrics},
        {"/api/session", "GET", serve_session},
        {HOP_ADMIN_PATH, "POST", hop_console_serve_admin},
        {NULL, "GET", serve_file},
    };
    const route *found = routes;
    while (found->path != NULL && !hop_text_equals(found->path, visit->path))
        found++;
    if (hop_text_equals(found->method,
                        hop_text_equals(visit->method, "HEAD") ? "GET" : visit->method))
        found->serve(visit);
    else
        hop_console_say(visit, MHD_HTTP_METHOD_NOT_ALLOWED, "this path takes only %s",
                        found->method);
}
