#include "bindings/http/server.h"

#include "bindings/http/open_request.h"
#include "bindings/http/openapi.h"
#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define IDLE_TIMEOUT_S 30
#define MEMORY_PER_CONNECTION (64 * HOP_KIB)
#define RUNS_TO_FLUSH 3
#define TLS_PRIORITIES "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"

typedef struct {
    hop_http_site site;
    struct MHD_Daemon *daemon;
    hop_arena arena;
} http_server;

static int descriptor(void *self) {
    return MHD_get_daemon_info(((http_server *)self)->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

static uint64_t patience_ms(void *self) {
    const http_server *server = self;
    MHD_UNSIGNED_LONG_LONG timeout_ms = 0;
    if (server->site.has_resumed)
        return 0;
    return MHD_get_timeout(server->daemon, &timeout_ms) == MHD_YES ? timeout_ms : HOP_NEVER;
}

static void receive(void *self) {
    http_server *server = self;
    server->site.has_resumed = false;
    MHD_run(server->daemon);
}

static void close_server(void *self) {
    http_server *server = self;
    server->site.is_closing = true;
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
    const hop_listen_model *model = &server->site.assembly->listen;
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
        hop_http_serve, &server->site,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_NOTIFY_COMPLETED, hop_http_end_request, NULL,
        MHD_OPTION_NOTIFY_CONNECTION, hop_http_connections_notice, &server->site.connections,
        MHD_OPTION_CONNECTION_LIMIT, server->site.connections.limit,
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
    server->site.engine = engine;
    server->site.assembly = assembly;
    hop_http_connections_start(&server->site.connections);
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
    server->site.openapi = hop_bytes_of_text(hop_openapi_document(assembly, &server->arena));
    hop_bindings_add(bindings, &operations, server);
    /* It is closed first, and so resumes its connections while the server is still there. */
    server->site.background = hop_background_open(bindings, error);
    return server->site.background != NULL;
}
