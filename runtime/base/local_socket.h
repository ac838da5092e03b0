/* Where a module's data directory is, and the socket in it, for the engine and its clients alike.
 */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define HOP_SOCKET_FILE_NAME "socket"

static inline const char *hop_default_data_path(void) {
    const char *path = getenv("TWOHOP_DATA");
    return path != NULL && *path != '\0' ? path : ".twohop";
}

typedef struct {
    char text[64];
} hop_local_endpoint;

/* A socket's path holds only 107 bytes, so it is named through the open directory. */
static inline hop_local_endpoint hop_local_endpoint_in(int directory) {
    hop_local_endpoint endpoint;
    snprintf(endpoint.text, sizeof endpoint.text, "ipc:///proc/self/fd/%d/" HOP_SOCKET_FILE_NAME,
             directory);
    return endpoint;
}
