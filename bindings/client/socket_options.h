/* The options of a ZeroMQ socket that are integers. */
#pragma once

#include <stdbool.h>
#include <zmq.h>

static inline int hop_socket_option(void *socket, int option) {
    int value = 0;
    size_t size = sizeof value;
    zmq_getsockopt(socket, option, &value, &size);
    return value;
}

static inline void hop_socket_set_option(void *socket, int option, int value) {
    zmq_setsockopt(socket, option, &value, sizeof value);
}

/* A socket's descriptor is edge-triggered, and stays quiet while messages wait. This tells. */
static inline bool hop_socket_has_input(void *socket) {
    return (hop_socket_option(socket, ZMQ_EVENTS) & ZMQ_POLLIN) != 0;
}
