#include "bindings/zmq/zmq_link.h"

#include "bindings/client/connection.h"
#include "runtime/base/memory.h"
#include "runtime/engine/forwarder.h"

#include <stdlib.h>

#define MOST_REPLIES_PER_TURN 64

typedef struct {
    hop_forwarder *forwarder;
    hop_connection *connection;
    hop_arena arena;
} zmq_link;

static int descriptor(void *self) {
    return hop_connection_descriptor(((const zmq_link *)self)->connection);
}

static uint64_t patience_ms(void *self) {
    const zmq_link *link = self;
    return hop_connection_has_reply(link->connection) ? 0 : hop_forwarder_wait_ms(link->forwarder);
}

static void receive(void *self) {
    zmq_link *link = self;
    for (size_t count = 0; count < MOST_REPLIES_PER_TURN; count++) {
        hop_arena_reset(&link->arena);
        const Twohop__Wire__Reply *reply =
            hop_connection_receive(link->connection, &link->arena, 0);
        if (reply == NULL)
            break;
        hop_forwarder_take(link->forwarder, reply);
    }
    const Twohop__Wire__Request *request = hop_forwarder_next(link->forwarder, &link->arena);
    bool is_sent = request != NULL && hop_connection_send(link->connection, request, 0);
    (void)is_sent; /* To the forwarder, one that cannot leave is the same as one that is lost. */
}

static void close_link(void *self) {
    zmq_link *link = self;
    hop_connection_close(link->connection);
    hop_arena_free(&link->arena);
    free(link);
}

bool hop_zmq_open_links(hop_engine *engine, const hop_assembly *assembly, hop_bindings *bindings,
                        hop_error *error) {
    static const hop_binding_operations operations = {.descriptor = descriptor,
                                                      .patience_ms = patience_ms,
                                                      .receive = receive,
                                                      .close = close_link};
    for (size_t index = 0; index < assembly->destination_count; index++) {
        const hop_destination_model *destination = &assembly->destinations[index];
        if (!hop_destination_feeds_link(assembly, destination))
            continue;
        const hop_component_model *import = &assembly->components[destination->component];
        const Twohop__Worker__Import__Zmq *remote = import->import->zmq;
        zmq_link *link = hop_allocate(1, sizeof *link);
        hop_bindings_add(bindings, &operations, link);
        link->forwarder = hop_engine_forwarder(engine, index);
        link->connection = hop_connection_open(
            remote->endpoint, (hop_keys){remote->server_key, remote->secret_key}, error);
        if (link->connection == NULL)
            return hop_error_prefix(error, "import \"%s\"", import->name);
    }
    return true;
}
