#include "bindings/http/server.h"

#include "bindings/http/connections.h"
#include "bindings/http/exchange.h"
#include "bindings/http/openapi.h"
#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/engine/calls.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define IDLE_TIMEOUT_S 30
#define BODY_TIMEOUT_MS 120000
#define MEMORY_PER_CONNECTION (64 * HOP_KIB)
/* A body up to this size is always read, so that its connection can be kept. */
#define SMALL_BODY_SIZE (64 * HOP_KIB)
#define MOST_BUFFERED_SIZE (256 * HOP_MIB)
#define RUNS_TO_FLUSH 3
#define TLS_PRIORITIES "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"

typedef struct {
    hop_engine *engine;
    const hop_assembly *assembly;
    struct MHD_Daemon *daemon;
    hop_http_connections connections;
    hop_arena arena;
    hop_bytes openapi;
    size_t buffered_size;
    bool has_resumed; /* Which wakes neither the descriptor nor the time-out. */
    bool is_closing;
} http_server;

typedef struct {
    hop_http_exchange exchange;
    http_server *server;
    struct MHD_Connection *connection;
    uint64_t received_size;
    uint64_t deadline_ms;
} open_request;

static enum MHD_Result add_header(void *argument, enum MHD_ValueKind kind, const char *name,
                                  const char *value) {
    (void)kind;
    hop_http_exchange *exchange = argument;
    hop_header_field header = {name, value == NULL ? "" : value};
    HOP_PUSH(&exchange->arena, exchange->headers, exchange->header_count, header);
    return MHD_YES;
}

static open_request *begin_request(http_server *server, struct MHD_Connection *connection,
                                   const char *method, const char *path) {
    open_request *self = hop_allocate(1, sizeof *self);
    *self =
        (open_request){.exchange = {.assembly = server->assembly, .method = method, .path = path},
                       .server = server,
                       .connection = connection,
                       .deadline_ms = hop_system_steady_ms() + BODY_TIMEOUT_MS};
    MHD_get_connection_values(connection, MHD_HEADER_KIND, add_header, &self->exchange);
    hop_http_route(&self->exchange, server->openapi);
    return self;
}

static void drop_body(open_request *self) {
    self->server->buffered_size -= hop_buffer_size(&self->exchange.body);
    hop_buffer_free(&self->exchange.body);
}

static void end_request(void *server, struct MHD_Connection *connection, void **context,
                        enum MHD_RequestTerminationCode code) {
    (void)server;
    (void)connection;
    (void)code;
    open_request *self = *context;
    if (self == NULL)
        return;
    drop_body(self);
    hop_arena_free(&self->exchange.arena);
    free(self);
    *context = NULL;
}

/* The body lasts until the request ends. */
static enum MHD_Result send_response(const open_request *self) {
    const hop_http_response *content = &self->exchange.response;
    struct MHD_Response *response = MHD_create_response_from_buffer(
        content->body.size, (void *)content->body.data, MHD_RESPMEM_PERSISTENT);
    MHD_add_response_header(response, "Content-Type", content->content_type);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (content->header.name != NULL)
        MHD_add_response_header(response, content->header.name, content->header.value);
    enum MHD_Result result = MHD_queue_response(self->connection, content->status, response);
    MHD_destroy_response(response);
    return result;
}

static bool should_respond_at_once(const hop_http_exchange *exchange) {
    return exchange->response.status != 0 &&
           (*hop_http_header(exchange, "Expect") != '\0' ||
            strtoull(hop_http_header(exchange, "Content-Length"), NULL, 10) > SMALL_BODY_SIZE);
}

/* No response can leave in the middle of a body. So the rest of one that is refused is thrown away,
 * and if that goes on and on the connection is closed. */
static enum MHD_Result take_body(open_request *self, hop_bytes part) {
    hop_http_exchange *exchange = &self->exchange;
    http_server *server = self->server;
    self->received_size += part.size;
    if (exchange->response.status == 0)
        hop_http_check_size(exchange, self->received_size);
    if (exchange->response.status == 0 && self->received_size > SMALL_BODY_SIZE &&
        server->buffered_size > MOST_BUFFERED_SIZE)
        hop_http_refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE,
                        "too many large requests are on their way in");
    if (exchange->response.status == 0) {
        hop_buffer_append(&exchange->body, part);
        server->buffered_size += part.size;
    } else {
        drop_body(self);
    }
    bool is_hopeless =
        self->received_size > server->assembly->max_message_size + HOP_DEFAULT_MESSAGE_SIZE ||
        hop_system_steady_ms() > self->deadline_ms;
    return is_hopeless ? MHD_NO : MHD_YES;
}

static void take_answer(void *argument, const hop_answer *answer, hop_id id) {
    open_request *self = argument;
    hop_http_answer(&self->exchange, answer, id);
    hop_http_connections_protect(&self->server->connections, self->connection, false);
    MHD_resume_connection(self->connection);
    self->server->has_resumed = true;
}

static enum MHD_Result take_whole_request(open_request *self) {
    hop_http_exchange *exchange = &self->exchange;
    http_server *server = self->server;
    if (exchange->response.status == 0 && server->is_closing)
        hop_http_refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "the module is stopping");
    const Twohop__Wire__Call *call =
        exchange->response.status == 0 ? hop_http_make_call(exchange) : NULL;
    if (call == NULL)
        return send_response(self);

    hop_http_connections_protect(&server->connections, self->connection, true);
    MHD_suspend_connection(self->connection);
    hop_caller caller = {take_answer, self};
    if (exchange->operation->is_one_way)
        hop_engine_post(server->engine, call, caller);
    else
        hop_engine_call(server->engine, call, caller);
    return MHD_YES;
}

/* Called for the head of a request, for each part of its body, at its end, and once it resumes. */
static enum MHD_Result serve(void *server, struct MHD_Connection *connection, const char *path,
                             const char *method, const char *version, const char *part,
                             size_t *part_size, void **context) {
    (void)version;
    open_request *self = *context;
    if (self == NULL) {
        self = begin_request(server, connection, method, path);
        *context = self;
        return should_respond_at_once(&self->exchange) ? send_response(self) : MHD_YES;
    }
    if (*part_size == 0)
        return take_whole_request(self);
    hop_bytes taken = hop_bytes_at(part, *part_size);
    *part_size = 0;
    return take_body(self, taken);
}

static int descriptor(void *self) {
    return MHD_get_daemon_info(((http_server *)self)->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

static uint64_t patience_ms(void *self) {
    const http_server *server = self;
    MHD_UNSIGNED_LONG_LONG timeout_ms = 0;
    if (server->has_resumed)
        return 0;
    return MHD_get_timeout(server->daemon, &timeout_ms) == MHD_YES ? timeout_ms : HOP_NEVER;
}

static void receive(void *self) {
    http_server *server = self;
    server->has_resumed = false;
    MHD_run(server->daemon);
}

static void close_server(void *self) {
    http_server *server = self;
    server->is_closing = true;
    for (size_t count = 0; count < RUNS_TO_FLUSH; count++)
        MHD_run(server->daemon);
    MHD_stop_daemon(server->daemon);
    hop_arena_free(&server->arena);
    free(server);
}

/* Returns -1 with errno on failure, which libmicrohttpd would keep to itself. */
static int open_socket(const hop_listen_model *model) {
    char port[8];
    snprintf(port, sizeof port, "%u", model->http_port);
    struct addrinfo *address = NULL;
    errno = EADDRNOTAVAIL;
    if (getaddrinfo(model->http_host, port,
                    &(struct addrinfo){.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM},
                    &address) != 0)
        return -1;
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool is_open = listener >= 0 &&
                   setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){true}, sizeof(int)) == 0 &&
                   bind(listener, address->ai_addr, address->ai_addrlen) == 0 &&
                   listen(listener, SOMAXCONN) == 0;
    int cause = errno;
    freeaddrinfo(address);
    if (!is_open && listener >= 0)
        close(listener);
    errno = cause;
    return is_open ? listener : -1;
}

static struct MHD_Daemon *start_daemon(http_server *server, int listener) {
    const hop_listen_model *model = &server->assembly->listen;
    bool has_tls = model->tls_key != NULL;
    struct MHD_OptionItem tls[] = {
        {has_tls ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, (void *)model->tls_key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)model->tls_certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_PRIORITIES},
        {MHD_OPTION_END, 0, NULL},
    };
    // clang-format off
    return MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (has_tls ? MHD_USE_TLS : 0), 0, NULL, NULL,
        serve, server,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_NOTIFY_COMPLETED, end_request, server,
        MHD_OPTION_NOTIFY_CONNECTION, hop_http_connections_notice, &server->connections,
        MHD_OPTION_CONNECTION_LIMIT, server->connections.limit,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_TIMEOUT_S,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, MEMORY_PER_CONNECTION,
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
        MHD_OPTION_ARRAY, tls,
        MHD_OPTION_END);
    // clang-format on
}

bool hop_http_listen(hop_engine *engine, const hop_assembly *assembly, hop_bindings *bindings,
                     hop_error *error) {
    static const hop_binding_operations operations = {.descriptor = descriptor,
                                                      .patience_ms = patience_ms,
                                                      .receive = receive,
                                                      .close = close_server};
    int listener = open_socket(&assembly->listen);
    if (listener < 0)
        return hop_error_set(error, HOP_SYSTEM_FAILED,
                             "cannot listen on %s: %s. Free that port, or change listen.http",
                             assembly->listen.http_address, strerror(errno));
    http_server *server = hop_allocate(1, sizeof *server);
    server->engine = engine;
    server->assembly = assembly;
    hop_http_connections_start(&server->connections);
    server->daemon = start_daemon(server, listener);
    if (server->daemon == NULL) {
        free(server);
        return hop_error_set(error, HOP_SYSTEM_FAILED, "cannot serve HTTP on %s%s",
                             assembly->listen.http_address,
                             assembly->listen.tls_key == NULL
                                 ? ""
                                 : ". See that the key of listen.tls belongs to its certificate, "
                                   "and has no passphrase");
    }
    server->openapi = hop_bytes_of_text(hop_openapi_document(assembly, &server->arena));
    hop_bindings_add(bindings, &operations, server);
    return true;
}
