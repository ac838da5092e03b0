#include "bindings/http/daemon.h"

#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"

#include <errno.h>
#include <netdb.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#define IDLE_TIMEOUT_S 30
#define MEMORY_PER_CONNECTION (64 * HOP_KIB)
#define RUNS_TO_FLUSH 3
#define TLS_PRIORITIES "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"
#define BEARER "Bearer "

static int descriptor(void *self) {
    return MHD_get_daemon_info(((hop_http_daemon *)self)->library, MHD_DAEMON_INFO_EPOLL_FD)
        ->epoll_fd;
}

static uint64_t patience_ms(void *self) {
    const hop_http_daemon *daemon = self;
    MHD_UNSIGNED_LONG_LONG timeout_ms = 0;
    if (daemon->has_resumed)
        return 0;
    return MHD_get_timeout(daemon->library, &timeout_ms) == MHD_YES ? timeout_ms : HOP_NEVER;
}

static void receive(void *self) {
    hop_http_daemon *daemon = self;
    daemon->has_resumed = false;
    MHD_run(daemon->library);
}

static bool follow(void *self, hop_engine *engine, const hop_assembly *assembly) {
    const hop_http_daemon *daemon = self;
    return daemon->follow(daemon->owner, engine, assembly);
}

static void close_daemon(void *self) {
    hop_http_daemon *daemon = self;
    daemon->is_closing = true;
    for (size_t count = 0; count < RUNS_TO_FLUSH; count++)
        MHD_run(daemon->library);
    MHD_stop_daemon(daemon->library);
    daemon->release(daemon->owner);
}

/* Returns -1 with errno on failure, which libmicrohttpd would keep to itself. */
static int open_socket(const hop_address *model) {
    char port[8];
    snprintf(port, sizeof port, "%u", model->port);
    struct addrinfo *address = NULL;
    errno = EADDRNOTAVAIL;
    if (getaddrinfo(model->host, port,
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

static struct MHD_Daemon *start_library(hop_http_daemon *daemon, int listener) {
    const hop_listen_model *model = daemon->listen;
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
        daemon->serve, daemon->owner,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_NOTIFY_COMPLETED, daemon->end_request, daemon->owner,
        MHD_OPTION_NOTIFY_CONNECTION, hop_http_connections_notice, &daemon->connections,
        MHD_OPTION_CONNECTION_LIMIT, daemon->connections.limit,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_TIMEOUT_S,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, MEMORY_PER_CONNECTION,
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
        MHD_OPTION_ARRAY, tls,
        MHD_OPTION_END);
    // clang-format on
}

bool hop_http_daemon_start(hop_http_daemon *daemon, hop_bindings *bindings, hop_error *error) {
    static const hop_binding_operations operations = {.descriptor = descriptor,
                                                      .patience_ms = patience_ms,
                                                      .receive = receive,
                                                      .follow = follow,
                                                      .close = close_daemon};
    int listener = open_socket(daemon->address);
    if (listener < 0)
        return hop_error_set(error, HOP_SYSTEM_FAILED,
                             "cannot listen on %s: %s. Free that port, or change listen.%s",
                             daemon->address->text, strerror(errno), daemon->key);
    hop_http_connections_start(&daemon->connections, daemon->most_connections);
    daemon->library = start_library(daemon, listener);
    if (daemon->library == NULL)
        return hop_error_set(error, HOP_SYSTEM_FAILED, "cannot serve HTTP on %s%s",
                             daemon->address->text,
                             daemon->listen->tls_key == NULL
                                 ? ""
                                 : ". See that the key of listen.tls belongs to its certificate, "
                                   "and has no passphrase");
    hop_bindings_add(bindings, &operations, daemon);
    return true;
}

void hop_http_suspend(hop_http_daemon *daemon, struct MHD_Connection *connection) {
    hop_http_connections_protect(&daemon->connections, connection, true);
    MHD_suspend_connection(connection);
}

void hop_http_resume(hop_http_daemon *daemon, struct MHD_Connection *connection) {
    hop_http_connections_protect(&daemon->connections, connection, false);
    MHD_resume_connection(connection);
    daemon->has_resumed = true;
}

bool hop_http_bears(const char *authorization, const char *token) {
    return strlen(authorization) == strlen(BEARER) + strlen(token) &&
           strncasecmp(authorization, BEARER, strlen(BEARER)) == 0 &&
           sodium_memcmp(authorization + strlen(BEARER), token, strlen(token)) == 0;
}

bool hop_http_refuses_at_once(struct MHD_Connection *connection) {
    const char *length = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Content-Length");
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Expect") != NULL ||
           (length != NULL && strtoull(length, NULL, 10) > HOP_MOST_DISCARDED_SIZE);
}
