#include "bindings/console/console.h"

#include "bindings/console/files.h"
#include "bindings/console/visit.h"
#include "bindings/http/daemon.h"
#include "runtime/admin/admin.h"
#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/base/quantity.h"

#include <netdb.h>
#include <sodium.h>
#include <stdlib.h>

#define MOST_CONNECTIONS 128
/* JSON is converted on the engine's loop. A larger payload can be edited with the command. */
#define LARGEST_BODY_SIZE HOP_MIB

typedef struct {
    hop_console console;
    hop_engine *engine;
    hop_schema *schema;
    hop_http_daemon daemon;
} console_server;

typedef struct {
    hop_task task;
    hop_console_visit visit;
    console_server *server;
    struct MHD_Connection *connection;
    hop_bytes responses[HOP_MAX_QUESTIONS]; /* In the turn's arena. */
    size_t discarded_size;
    char peer[NI_MAXHOST];
} open_visit;

static const char *header_of(struct MHD_Connection *connection, const char *name) {
    const char *value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
    return value == NULL ? "" : value;
}

static bool announces_large_body(const open_visit *self) {
    return strtoull(header_of(self->connection, "Content-Length"), NULL, 10) >
           self->visit.largest_body_size;
}

static void refuse_large_body(hop_console_visit *visit) {
    hop_console_say(visit, MHD_HTTP_CONTENT_TOO_LARGE,
                    "the request is past the console's limit of %s%s",
                    hop_format_size(visit->largest_body_size).text,
                    visit->is_of_command ? "" : ". Use the twohop command");
}

static open_visit *begin_visit(console_server *server, struct MHD_Connection *connection,
                               const char *method, const char *path) {
    open_visit *self = hop_allocate(1, sizeof *self);
    *self = (open_visit){.visit = {.console = &server->console,
                                   .method = method,
                                   .path = path,
                                   .host = header_of(connection, "Host"),
                                   .origin = header_of(connection, "Origin"),
                                   .fetch_site = header_of(connection, "Sec-Fetch-Site"),
                                   .authorization = header_of(connection, "Authorization"),
                                   .media_type = header_of(connection, "Content-Type"),
                                   .wanted_mark = header_of(connection, HOP_ENGINE_MARK_HEADER),
                                   .peer = self->peer,
                                   .largest_body_size = LARGEST_BODY_SIZE},
                         .server = server,
                         .connection = connection};
    getnameinfo(
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr,
        sizeof(struct sockaddr_in6), self->peer, sizeof self->peer, NULL, 0, NI_NUMERICHOST);
    hop_console_route(&self->visit);
    if (self->visit.status == 0 && announces_large_body(self))
        refuse_large_body(&self->visit);
    return self;
}

static void end_visit(void *server, struct MHD_Connection *connection, void **context,
                      enum MHD_RequestTerminationCode code) {
    (void)server;
    (void)connection;
    (void)code;
    open_visit *self = *context;
    if (self == NULL)
        return;
    hop_buffer_free(&self->visit.body);
    hop_arena_free(&self->visit.arena);
    free(self);
    *context = NULL;
}

/* The policy lets a page run nothing but the console's own files, whatever text it is given. */
static enum MHD_Result send_response(const open_visit *self) {
    static const char *const headers[][2] = {
        {"Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; "
                                    "img-src 'self'; connect-src 'self'; base-uri 'none'; "
                                    "form-action 'none'; frame-ancestors 'none'; "
                                    "require-trusted-types-for 'script'"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "no-referrer"},
        {"Cache-Control", "no-store"},
    };
    const hop_console_visit *visit = &self->visit;
    struct MHD_Response *response = MHD_create_response_from_buffer(
        visit->content.size, (void *)visit->content.data, MHD_RESPMEM_PERSISTENT);
    MHD_add_response_header(response, "Content-Type", visit->content_type);
    for (size_t index = 0; index < HOP_COUNT(headers); index++)
        MHD_add_response_header(response, headers[index][0], headers[index][1]);
    if (visit->is_of_command)
        MHD_add_response_header(response, HOP_ENGINE_MARK_HEADER, visit->console->mark);
    if (visit->status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    enum MHD_Result result = MHD_queue_response(self->connection, visit->status, response);
    MHD_destroy_response(response);
    return result;
}

static void apply(hop_task *task, hop_turn *turn) {
    open_visit *self = (open_visit *)task;
    for (size_t index = 0; index < self->visit.question_count; index++)
        self->responses[index] = hop_admin_serve(turn, self->visit.questions[index]);
}

static void finish(hop_task *task, const hop_error *failure) {
    open_visit *self = (open_visit *)task;
    if (failure != NULL) {
        hop_console_say(&self->visit, MHD_HTTP_SERVICE_UNAVAILABLE, "nothing was done: %s",
                        failure->text);
    } else {
        memcpy(self->visit.questions, self->responses, sizeof self->responses);
        self->visit.conclude(&self->visit);
    }
    hop_http_resume(&self->server->daemon, self->connection);
}

static enum MHD_Result take_whole_request(open_visit *self) {
    hop_console_visit *visit = &self->visit;
    if (visit->status == 0 && self->server->daemon.is_closing)
        hop_console_say(visit, MHD_HTTP_SERVICE_UNAVAILABLE, "the module is stopping");
    if (visit->status == 0 && visit->takes_body)
        hop_console_read_body(visit);
    if (visit->status != 0)
        return send_response(self);

    hop_http_suspend(&self->server->daemon, self->connection);
    self->task = (hop_task){.apply = apply, .finish = finish};
    hop_engine_submit(self->server->engine, &self->task);
    return MHD_YES;
}

static enum MHD_Result take_part(open_visit *self, hop_bytes part) {
    hop_console_visit *visit = &self->visit;
    if (visit->status != 0) {
        self->discarded_size += part.size;
        return self->discarded_size > HOP_MOST_DISCARDED_SIZE ? MHD_NO : MHD_YES;
    }
    hop_buffer_append(&visit->body, part);
    return hop_buffer_size(&visit->body) > visit->largest_body_size ? MHD_NO : MHD_YES;
}

static enum MHD_Result serve(void *server, struct MHD_Connection *connection, const char *path,
                             const char *method, const char *version, const char *part,
                             size_t *part_size, void **context) {
    (void)version;
    open_visit *self = *context;
    if (self == NULL) {
        self = begin_visit(server, connection, method, path);
        *context = self;
        bool is_refused = self->visit.status != 0;
        return is_refused && hop_http_refuses_at_once(connection) ? send_response(self) : MHD_YES;
    }
    if (*part_size == 0)
        return take_whole_request(self);
    hop_bytes taken = hop_bytes_at(part, *part_size);
    *part_size = 0;
    return take_part(self, taken);
}

static bool follow(void *owner, hop_engine *engine, const hop_assembly *assembly) {
    console_server *server = owner;
    server->engine = engine;
    server->console.assembly = assembly;
    return true;
}

static void release(void *owner) {
    console_server *server = owner;
    hop_schema_free(server->schema);
    free(server);
}

static void draw_mark(hop_console *console) {
    uint8_t drawn[HOP_ENGINE_MARK_LENGTH / 2];
    randombytes_buf(drawn, sizeof drawn);
    sodium_bin2hex(console->mark, sizeof console->mark, drawn, sizeof drawn);
}

static bool prepare(console_server *server, const char *data_path, hop_error *error) {
    hop_console *console = &server->console;
    draw_mark(console);
    server->schema = hop_schema_load(hop_admin_descriptors, error);
    if (server->schema == NULL)
        return false;
    console->request_type =
        hop_schema_type(server->schema, twohop__admin__request__descriptor.name);
    console->response_type =
        hop_schema_type(server->schema, twohop__admin__response__descriptor.name);
    return hop_token_provide(data_path, HOP_TOKEN_OF_OPERATOR,
                             &console->tokens[HOP_TOKEN_OF_OPERATOR], error) &&
           hop_token_provide(data_path, HOP_TOKEN_OF_READER, &console->tokens[HOP_TOKEN_OF_READER],
                             error);
}

bool hop_console_listen(hop_engine *engine, const hop_assembly *assembly, const char *data_path,
                        hop_bindings *bindings, hop_error *error) {
    console_server *server = hop_allocate(1, sizeof *server);
    *server = (console_server){.console.assembly = assembly,
                               .engine = engine,
                               .daemon = {.key = "console",
                                          .address = &assembly->listen.console,
                                          .listen = &assembly->listen,
                                          .most_connections = MOST_CONNECTIONS,
                                          .serve = serve,
                                          .end_request = end_visit,
                                          .follow = follow,
                                          .release = release,
                                          .owner = server}};
    if (prepare(server, data_path, error) &&
        hop_http_daemon_start(&server->daemon, bindings, error))
        return true;
    release(server);
    return false;
}
