#include "bindings/client/connection.h"

#include <fcntl.h>
#include <unistd.h>
#include <zmq.h>

#include "bindings/client/routes.h"
#include "bindings/client/socket_options.h"
#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"
#include "runtime/base/curve.h"
#include "runtime/base/local_socket.h"
#include "runtime/base/memory.h"
#include "runtime/base/quantity.h"

#define RECONNECT_MS 10
#define LONGEST_RECONNECT_MS 100
#define LINGER_MS 100
#define ASK_AGAIN_MS 1000
#define TRY_AGAIN_MS 100
/* A connection whose bytes have gone unacknowledged for this long is made anew. */
#define LONGEST_CUT_MS 30000
#define MAX_REPLY_GROWTH (8 * HOP_MIB)

struct hop_connection {
    void *context;
    hop_routes routes;
    hop_arena arena;
    bool awaits_directory;
    int directory; /* -1 unless the socket is in one. */
    uint64_t last_tag;
    char address[];
};

/* Returns false, with errno, while the data directory cannot be opened. */
static bool find_directory(hop_connection *connection) {
    if (!connection->awaits_directory)
        return true;
    connection->directory = open(connection->address, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (connection->directory < 0)
        return false;
    connection->awaits_directory = false;
    return zmq_connect(hop_routes_socket(&connection->routes),
                       hop_local_endpoint_in(connection->directory).text) == 0;
}

static bool is_given(const char *key) {
    return key != NULL && *key != '\0';
}

static bool use_keys(void *socket, hop_keys keys, hop_error *error) {
    if (!is_given(keys.server_key) && !is_given(keys.secret_key))
        return true;
    char public_key[HOP_CURVE_KEY_LENGTH + 1];
    bool is_set =
        is_given(keys.server_key) && hop_is_curve_key(keys.server_key) &&
        is_given(keys.secret_key) && hop_is_curve_key(keys.secret_key) &&
        zmq_curve_public(public_key, keys.secret_key) == 0 &&
        zmq_setsockopt(socket, ZMQ_CURVE_SERVERKEY, keys.server_key, sizeof public_key) == 0 &&
        zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, keys.secret_key, sizeof public_key) == 0 &&
        zmq_setsockopt(socket, ZMQ_CURVE_PUBLICKEY, public_key, sizeof public_key) == 0;
    return is_set || hop_error_set(error, HOP_USAGE,
                                   "CURVE needs the server's public key and the client's secret "
                                   "key, each as \"twohop keygen\" writes it");
}

static bool add_route(hop_connection *connection, const char *endpoint, hop_keys keys,
                      hop_error *error) {
    if (connection->routes.count == HOP_MAX_ENDPOINTS)
        return hop_error_set(error, HOP_USAGE, "an address names at most %d endpoints",
                             HOP_MAX_ENDPOINTS);
    void *socket = zmq_socket(connection->context, ZMQ_DEALER);
    if (socket == NULL)
        return hop_error_set_errno(error, "cannot make a socket");
    connection->routes.items[connection->routes.count++] =
        (hop_route){.endpoint = endpoint, .socket = socket};
    /* Nothing is queued while there is no engine, so a request that was not sent is known as such.
     */
    hop_socket_set_option(socket, ZMQ_IMMEDIATE, true);
    hop_socket_set_option(socket, ZMQ_RECONNECT_IVL, RECONNECT_MS);
    hop_socket_set_option(socket, ZMQ_RECONNECT_IVL_MAX, LONGEST_RECONNECT_MS);
    hop_socket_set_option(socket, ZMQ_LINGER, LINGER_MS);
    hop_socket_set_option(socket, ZMQ_IPV6, strchr(endpoint, '[') != NULL);
    hop_socket_set_option(socket, ZMQ_TCP_MAXRT, LONGEST_CUT_MS);
    return use_keys(socket, keys, error);
}

static bool connect_to_directory(hop_connection *connection, hop_keys keys, hop_error *error) {
    connection->awaits_directory = true;
    return add_route(connection, connection->address, keys, error) &&
           (find_directory(connection) || errno == ENOENT ||
            hop_error_set_errno(error, "cannot use the data directory %s", connection->address));
}

static bool connect_to_endpoints(hop_connection *connection, hop_keys keys, hop_error *error) {
    char *rest = hop_arena_text(&connection->arena, hop_bytes_of_text(connection->address));
    for (const char *endpoint; (endpoint = strsep(&rest, ",")) != NULL;) {
        endpoint += strspn(endpoint, " ");
        if (!add_route(connection, endpoint, keys, error))
            return false;
        if (zmq_connect(connection->routes.items[connection->routes.count - 1].socket, endpoint) !=
            0)
            return hop_error_set(error, HOP_USAGE,
                                 "\"%s\" is not an endpoint. Write one like tcp://127.0.0.1:7400",
                                 endpoint);
    }
    return true;
}

hop_connection *hop_connection_open(const char *address, hop_keys keys, hop_error *error) {
    size_t address_size = strlen(address) + 1;
    hop_connection *connection = hop_allocate(1, sizeof *connection + address_size);
    connection->directory = -1;
    memcpy(connection->address, address, address_size);
    connection->context = zmq_ctx_new();
    if (strstr(address, "://") == NULL ? connect_to_directory(connection, keys, error)
                                       : connect_to_endpoints(connection, keys, error))
        return connection;
    hop_connection_close(connection);
    return NULL;
}

void hop_connection_close(hop_connection *connection) {
    if (connection == NULL)
        return;
    for (size_t index = 0; index < connection->routes.count; index++)
        zmq_close(connection->routes.items[index].socket);
    if (connection->context != NULL)
        TEMP_FAILURE_RETRY(zmq_ctx_term(connection->context));
    if (connection->directory >= 0)
        close(connection->directory);
    hop_arena_free(&connection->arena);
    free(connection);
}

uint64_t hop_connection_new_tag(hop_connection *connection) {
    return ++connection->last_tag;
}

static bool await_reply(const hop_connection *connection, uint64_t wait_ms) {
    zmq_pollitem_t item = {.socket = hop_routes_socket(&connection->routes), .events = ZMQ_POLLIN};
    return zmq_poll(&item, 1, (long)wait_ms) > 0;
}

bool hop_connection_send(hop_connection *connection, const Twohop__Wire__Request *request,
                         uint64_t wait_ms) {
    if (!find_directory(connection))
        wait_ms = hop_min(wait_ms, RECONNECT_MS);
    zmq_msg_t frame;
    if (!hop_routes_choose(&connection->routes, wait_ms) ||
        zmq_msg_init_size(&frame, protobuf_c_message_get_packed_size(&request->base)) != 0)
        return false;
    protobuf_c_message_pack(&request->base, zmq_msg_data(&frame));
    bool is_sent = zmq_msg_send(&frame, hop_routes_socket(&connection->routes), ZMQ_DONTWAIT) >= 0;
    zmq_msg_close(&frame);
    return is_sent;
}

static bool puts_off(const Twohop__Wire__Reply *reply) {
    if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_ANSWER)
        return reply->answer->kind == TWOHOP__WIRE__ANSWER__KIND__UNAVAILABLE;
    return reply->kind_case == TWOHOP__WIRE__REPLY__KIND_PROBLEM &&
           reply->problem->code == TWOHOP__WIRE__PROBLEM__CODE__TRY_AGAIN;
}

const Twohop__Wire__Reply *hop_connection_receive(hop_connection *connection, hop_arena *arena,
                                                  uint64_t wait_ms) {
    if (wait_ms > 0 && !await_reply(connection, wait_ms))
        return NULL;
    const Twohop__Wire__Reply *reply = NULL;
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    if (zmq_msg_recv(&frame, hop_routes_socket(&connection->routes), ZMQ_DONTWAIT) >= 0)
        reply = hop_arena_unpack_within(arena, &twohop__wire__reply__descriptor,
                                        hop_bytes_at(zmq_msg_data(&frame), zmq_msg_size(&frame)),
                                        MAX_REPLY_GROWTH);
    zmq_msg_close(&frame);
    if (reply != NULL && !puts_off(reply))
        hop_routes_note_service(&connection->routes);
    return reply;
}

int hop_connection_descriptor(const hop_connection *connection) {
    return hop_socket_option(hop_routes_socket(&connection->routes), ZMQ_FD);
}

bool hop_connection_has_reply(const hop_connection *connection) {
    return hop_socket_has_input(hop_routes_socket(&connection->routes));
}

static const Twohop__Wire__Reply *ask_once(hop_connection *connection,
                                           const Twohop__Wire__Request *request, uint64_t wait_ms,
                                           hop_arena *arena) {
    if (!hop_connection_send(connection, request, wait_ms))
        return NULL;
    const Twohop__Wire__Reply *reply = hop_connection_receive(connection, arena, wait_ms);
    while (reply != NULL && reply->tag != request->tag)
        reply = hop_connection_receive(connection, arena, wait_ms);
    return reply;
}

const Twohop__Wire__Reply *hop_connection_ask(hop_connection *connection,
                                              Twohop__Wire__Request *request, uint64_t timeout_ms,
                                              hop_arena *arena, hop_error *error) {
    request->tag = hop_connection_new_tag(connection);
    const char *cause = "";
    uint64_t deadline_ms = hop_system_steady_ms() + timeout_ms;
    for (uint64_t now_ms; (now_ms = hop_system_steady_ms()) < deadline_ms;) {
        const Twohop__Wire__Reply *reply =
            ask_once(connection, request, hop_min(deadline_ms - now_ms, ASK_AGAIN_MS), arena);
        if (reply == NULL)
            continue;
        if (reply->kind_case != TWOHOP__WIRE__REPLY__KIND_PROBLEM)
            return reply;
        if (reply->problem->code != TWOHOP__WIRE__PROBLEM__CODE__TRY_AGAIN) {
            hop_error_set(error, HOP_INVALID, "%s", reply->problem->text);
            return NULL;
        }
        cause = reply->problem->text;
        hop_system_sleep_ms(TRY_AGAIN_MS);
    }
    hop_connection_explain_silence(connection, HOP_UNREACHABLE, timeout_ms, cause, error);
    return NULL;
}

bool hop_connection_explain_silence(const hop_connection *connection, hop_error_code code,
                                    uint64_t timeout_ms, const char *cause, hop_error *error) {
    hop_quantity_text timeout = hop_format_duration(timeout_ms);
    if (*cause != '\0')
        return hop_error_set(error, code == HOP_UNREACHABLE ? HOP_CONFLICT : code,
                             "the engine at %s took nothing for %s: %s", connection->address,
                             timeout.text, cause);
    return hop_error_set(error, code,
                         "no engine answered at %s for %s. Is the module running there%s?",
                         connection->address, timeout.text,
                         strstr(connection->address, "://") == NULL
                             ? ""
                             : ", and are the keys the ones that its listen.curve wants, if any");
}
