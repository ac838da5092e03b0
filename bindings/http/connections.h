/* The server's connections, in the order in which they were last served. Near the limit each new
 * one pushes out the one that has gone longest without, so slow or silent clients keep nobody out.
 */
#pragma once

#include <microhttpd.h>
#include <stdbool.h>
#include <sys/queue.h>

typedef struct {
    TAILQ_HEAD(, hop_http_connection) evictable;
    unsigned count;
    unsigned limit;
} hop_http_connections;

/* Below `most`, the limit follows that on open files, of which the workers need their share. */
void hop_http_connections_start(hop_http_connections *connections, unsigned most);

/* A MHD_NotifyConnectionCallback, whose first argument is the list. */
void hop_http_connections_notice(void *connections, struct MHD_Connection *connection,
                                 void **context, enum MHD_ConnectionNotificationCode code);

/* A connection is not pushed out while it waits for the engine. */
void hop_http_connections_protect(hop_http_connections *connections,
                                  struct MHD_Connection *connection, bool is_protected);
