#include "bindings/http/connections.h"

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>

/* Room for those that are on their way out. */
#define LIMITS_PER_SLACK 8

typedef struct hop_http_connection {
    TAILQ_ENTRY(hop_http_connection) entry;
    int socket;
    bool is_evictable;
} tracked;

void hop_http_connections_start(hop_http_connections *connections, unsigned most) {
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    *connections = (hop_http_connections){.limit = (unsigned)hop_min(files.rlim_cur / 2, most)};
    TAILQ_INIT(&connections->evictable);
}

static void set_evictable(hop_http_connections *connections, tracked *connection,
                          bool is_evictable) {
    if (connection->is_evictable)
        TAILQ_REMOVE(&connections->evictable, connection, entry);
    if (is_evictable)
        TAILQ_INSERT_TAIL(&connections->evictable, connection, entry);
    connection->is_evictable = is_evictable;
}

/* The server then reads the end of the stream, and closes it. */
static void evict_oldest(hop_http_connections *connections) {
    tracked *oldest = TAILQ_FIRST(&connections->evictable);
    if (oldest == NULL)
        return;
    shutdown(oldest->socket, SHUT_RDWR);
    set_evictable(connections, oldest, false);
}

void hop_http_connections_notice(void *connections, struct MHD_Connection *connection,
                                 void **context, enum MHD_ConnectionNotificationCode code) {
    hop_http_connections *list = connections;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        set_evictable(list, *context, false);
        free(*context);
        list->count--;
        return;
    }
    if (++list->count > list->limit - list->limit / LIMITS_PER_SLACK)
        evict_oldest(list);
    tracked *added = hop_allocate(1, sizeof *added);
    added->socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    set_evictable(list, added, true);
    *context = added;
}

void hop_http_connections_protect(hop_http_connections *connections,
                                  struct MHD_Connection *connection, bool is_protected) {
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT);
    set_evictable(connections, info->socket_context, !is_protected);
}
