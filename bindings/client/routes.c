#include "bindings/client/routes.h"

#include "runtime/base/clock.h"

#include <zmq.h>

/* An engine gets this long to serve a request, and a new connection to be made. */
#define PATIENCE_MS 1000

/* The engine that is left has to shake hands anew, which a frozen one cannot do. */
static void change_to(hop_routes *routes, size_t next, uint64_t now_ms) {
    hop_route *left = &routes->items[routes->current];
    zmq_disconnect(left->socket, left->endpoint);
    zmq_connect(left->socket, left->endpoint);
    left->left_ms = now_ms;
    routes->current = next;
    routes->served_ms = now_ms;
    routes->unserved_ms = 0;
    /* What waits there is of an earlier connection. */
    while (zmq_recv(hop_routes_socket(routes), NULL, 0, ZMQ_DONTWAIT) >= 0)
        continue;
}

static bool is_worth_a_change(const hop_routes *routes, const hop_route *other, uint64_t now_ms) {
    bool is_new = other->left_ms == 0;
    return (is_new && now_ms >= routes->served_ms + PATIENCE_MS) ||
           (routes->unserved_ms != 0 && now_ms >= routes->unserved_ms + PATIENCE_MS);
}

static void review(hop_routes *routes, const zmq_pollitem_t *polled) {
    uint64_t now_ms = hop_system_steady_ms();
    bool is_connected = polled[routes->current].revents != 0;
    for (size_t step = 1; step < routes->count; step++) {
        size_t index = (routes->current + step) % routes->count;
        hop_route *other = &routes->items[index];
        if (polled[index].revents == 0 && now_ms >= other->left_ms + PATIENCE_MS)
            other->left_ms = 0;
        if (polled[index].revents != 0 &&
            (!is_connected || is_worth_a_change(routes, other, now_ms))) {
            change_to(routes, index, now_ms);
            break;
        }
    }
    if (routes->unserved_ms == 0)
        routes->unserved_ms = now_ms;
}

bool hop_routes_choose(hop_routes *routes, uint64_t wait_ms) {
    zmq_pollitem_t polled[HOP_MAX_ENDPOINTS];
    for (size_t index = 0; index < routes->count; index++)
        polled[index] =
            (zmq_pollitem_t){.socket = routes->items[index].socket, .events = ZMQ_POLLOUT};
    if (zmq_poll(polled, (int)routes->count, (long)wait_ms) <= 0)
        return false;
    if (routes->count > 1)
        review(routes, polled);
    return true;
}

void hop_routes_note_service(hop_routes *routes) {
    routes->served_ms = hop_system_steady_ms();
    routes->unserved_ms = 0;
}
