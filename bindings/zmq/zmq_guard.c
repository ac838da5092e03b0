#include "bindings/zmq/zmq_guard.h"

#include "bindings/client/socket_options.h"
#include "runtime/base/clock.h"
#include "runtime/base/curve.h"
#include "runtime/base/memory.h"
#include "runtime/base/text.h"

#include <stdlib.h>
#include <zmq.h>

#define DOMAIN "twohop"
#define KEY_SIZE 32
#define MOST_CLIENTS_PER_TURN 256
#define LOG_INTERVAL_MS 10000

/* The frames of a request, as RFC 27 of ZeroMQ has them. */
enum { VERSION, REQUEST_ID, ZAP_DOMAIN, ADDRESS, IDENTITY, MECHANISM, CLIENT_KEY, FRAME_COUNT };

struct hop_zmq_guard {
    const hop_listen_model *listen;
    hop_logger logger;
    void *socket;
    uint64_t quiet_until_ms; /* A refused client tries again many times a second. */
};

static bool receive_request(const hop_zmq_guard *guard, hop_bytes *frames, hop_arena *arena) {
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    size_t count = 0;
    for (bool has_more = true; has_more && zmq_msg_recv(&frame, guard->socket, ZMQ_DONTWAIT) >= 0;
         count++) {
        has_more = zmq_msg_more(&frame);
        if (count < FRAME_COUNT)
            frames[count] =
                hop_arena_copy(arena, hop_bytes_at(zmq_msg_data(&frame), zmq_msg_size(&frame)));
    }
    zmq_msg_close(&frame);
    return count > 0;
}

static bool admits(hop_zmq_guard *guard, const hop_bytes *frames, hop_arena *arena) {
    char key[HOP_CURVE_KEY_LENGTH + 1] = "";
    if (frames[CLIENT_KEY].size == KEY_SIZE)
        zmq_z85_encode(key, frames[CLIENT_KEY].data, KEY_SIZE);
    const hop_texts *allowed = &guard->listen->allowed_keys;
    for (size_t index = 0; index < allowed->count; index++)
        if (hop_text_equals(allowed->items[index], key))
            return true;

    if (hop_system_steady_ms() >= guard->quiet_until_ms) {
        guard->quiet_until_ms = hop_system_steady_ms() + LOG_INTERVAL_MS;
        hop_logger_printf(
            guard->logger, HOP_LEVEL_WARNING, "access",
            "refused a client at %s: its public key %s is not under listen.curve.allow",
            hop_arena_text(arena, frames[ADDRESS]), key);
    }
    return false;
}

static void reply(const hop_zmq_guard *guard, hop_bytes request_id, bool is_admitted) {
    const hop_bytes empty = hop_bytes_of_text("");
    const hop_bytes frames[] = {hop_bytes_of_text("1.0"),
                                request_id,
                                hop_bytes_of_text(is_admitted ? "200" : "400"),
                                empty,
                                empty,
                                empty};
    for (size_t index = 0; index < HOP_COUNT(frames); index++)
        zmq_send(guard->socket, frames[index].data, frames[index].size,
                 ZMQ_DONTWAIT | (index + 1 < HOP_COUNT(frames) ? ZMQ_SNDMORE : 0));
}

static void receive(void *self) {
    hop_zmq_guard *guard = self;
    hop_arena arena = {0};
    for (size_t count = 0; count < MOST_CLIENTS_PER_TURN; count++) {
        hop_bytes frames[FRAME_COUNT] = {0};
        if (!receive_request(guard, frames, &arena))
            break;
        reply(guard, frames[REQUEST_ID], admits(guard, frames, &arena));
    }
    hop_arena_free(&arena);
}

static int descriptor(void *self) {
    return hop_socket_option(((const hop_zmq_guard *)self)->socket, ZMQ_FD);
}

static uint64_t patience_ms(void *self) {
    return hop_socket_has_input(((const hop_zmq_guard *)self)->socket) ? 0 : HOP_NEVER;
}

hop_zmq_guard *hop_zmq_guard_open(void *context, const hop_listen_model *listen, hop_logger logger,
                                  hop_bindings *bindings) {
    static const hop_binding_operations operations = {
        .descriptor = descriptor, .patience_ms = patience_ms, .receive = receive};
    hop_zmq_guard *guard = hop_allocate(1, sizeof *guard);
    *guard =
        (hop_zmq_guard){.listen = listen, .logger = logger, .socket = zmq_socket(context, ZMQ_REP)};
    hop_bindings_add(bindings, &operations, guard);
    return guard;
}

void hop_zmq_guard_close(hop_zmq_guard *guard) {
    if (guard->socket != NULL)
        zmq_close(guard->socket);
    free(guard);
}

bool hop_zmq_guard_protect(const hop_zmq_guard *guard, void *socket) {
    return guard->socket != NULL &&
           zmq_setsockopt(guard->socket, ZMQ_LINGER, &(int){0}, sizeof(int)) == 0 &&
           zmq_bind(guard->socket, "inproc://zeromq.zap.01") == 0 &&
           zmq_setsockopt(socket, ZMQ_ZAP_DOMAIN, DOMAIN, strlen(DOMAIN)) == 0 &&
           zmq_setsockopt(socket, ZMQ_CURVE_SERVER, &(int){true}, sizeof(int)) == 0 &&
           zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, guard->listen->curve_secret_key,
                          HOP_CURVE_KEY_LENGTH + 1) == 0;
}
