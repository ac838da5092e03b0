#include "bindings/amqp/connection.h"

#include "runtime/base/arena.h"
#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"

#include <amqp_ssl_socket.h>
#include <amqp_tcp_socket.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define CONNECT_TIMEOUT_MS 5000
#define CLOSE_TIMEOUT_MS 2000
#define SILENCE_MS 60000
#define KEEPALIVE_S 10
#define LARGEST_FRAME (16 * HOP_MIB)
#define MS_PER_SECOND 1000

typedef Twohop__Worker__Broker__Address broker_address;

static const broker_address *address_of(const hop_amqp_connection *connection) {
    return connection->broker->addresses[connection->address];
}

/* With a time-out of nothing, the library would never notice a missed heartbeat. */
static struct timeval timeval_of(uint64_t duration_ms) {
    return (struct timeval){.tv_sec = (time_t)(duration_ms / MS_PER_SECOND),
                            .tv_usec = (suseconds_t)(duration_ms % MS_PER_SECOND * 1000 + 1)};
}

static void interrupt(void *argument) {
    hop_amqp_connection *connection = argument;
    pthread_mutex_lock(&connection->lock);
    if (connection->socket_copy >= 0)
        shutdown(connection->socket_copy, SHUT_RDWR);
    pthread_mutex_unlock(&connection->lock);
}

void hop_amqp_init(hop_amqp_connection *connection, const Twohop__Worker__Broker *broker,
                   const char *name) {
    *connection = (hop_amqp_connection){
        .broker = broker, .name = name, .deadline_ms = HOP_NEVER, .socket_copy = -1};
    pthread_mutex_init(&connection->lock, NULL);
    hop_alarm_init(&connection->alarm, interrupt, connection);
}

void hop_amqp_destroy(hop_amqp_connection *connection) {
    hop_amqp_close(connection);
    hop_alarm_destroy(&connection->alarm);
    pthread_mutex_destroy(&connection->lock);
}

bool hop_amqp_set_deadline(hop_amqp_connection *connection, uint64_t deadline_ms,
                           hop_error *error) {
    connection->deadline_ms = deadline_ms;
    return hop_alarm_set(&connection->alarm, deadline_ms) ||
           hop_error_set(error, HOP_UNREACHABLE, "cannot start a thread for AMQP");
}

static uint64_t time_left_ms(const hop_amqp_connection *connection) {
    return connection->deadline_ms - hop_min(connection->deadline_ms, hop_system_steady_ms());
}

hop_broker_text hop_amqp_describe(const hop_amqp_connection *connection) {
    const broker_address *address = address_of(connection);
    bool is_ipv6 = strchr(address->host, ':') != NULL;
    hop_broker_text result;
    snprintf(result.text, sizeof result.text, "the broker at %s%.255s%s:%u", is_ipv6 ? "[" : "",
             address->host, is_ipv6 ? "]" : "", address->port);
    return result;
}

/* ---- Errors */

bool hop_amqp_check_status(hop_amqp_connection *connection, int status, hop_error *error) {
    bool is_silent = status == AMQP_STATUS_HEARTBEAT_TIMEOUT || status == AMQP_STATUS_TIMEOUT;
    connection->is_garbled |= status == AMQP_STATUS_BAD_AMQP_DATA;
    return status == AMQP_STATUS_OK ||
           hop_error_set(error, HOP_UNREACHABLE, "the connection to %s is lost: %s",
                         hop_amqp_describe(connection).text,
                         is_silent ? "it does not answer" : amqp_error_string2(status));
}

/* Both kinds of close have the same arguments. */
static const amqp_channel_close_t *close_of(const amqp_method_t *method) {
    bool closes =
        method->id == AMQP_CHANNEL_CLOSE_METHOD || method->id == AMQP_CONNECTION_CLOSE_METHOD;
    return closes ? method->decoded : NULL;
}

static bool explain_close(const hop_amqp_connection *connection, const amqp_method_t *method,
                          hop_error *error) {
    const amqp_channel_close_t *close = close_of(method);
    bool is_refusal = method->id == AMQP_CHANNEL_CLOSE_METHOD;
    return hop_error_set(error, is_refusal ? HOP_CONFLICT : HOP_UNREACHABLE, "%s %s: %.*s",
                         hop_amqp_describe(connection).text,
                         is_refusal ? "refuses" : "has closed the connection",
                         close == NULL ? 0 : (int)close->reply_text.len,
                         close == NULL ? "" : (const char *)close->reply_text.bytes);
}

bool hop_amqp_check_reply(hop_amqp_connection *connection, hop_error *error) {
    amqp_rpc_reply_t reply = amqp_get_rpc_reply(connection->state);
    if (reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION)
        return explain_close(connection, &reply.reply, error);
    return reply.reply_type == AMQP_RESPONSE_NORMAL ||
           hop_amqp_check_status(connection, reply.library_error, error);
}

bool hop_amqp_send(hop_amqp_connection *connection, amqp_method_number_t method, void *arguments,
                   hop_error *error) {
    int status = amqp_send_method(connection->state, HOP_AMQP_CHANNEL, method, arguments);
    return hop_amqp_check_status(connection, status, error);
}

bool hop_amqp_next_frame(hop_amqp_connection *connection, uint64_t timeout_ms, amqp_frame_t *frame,
                         hop_error *error) {
    struct timeval timeout = timeval_of(timeout_ms);
    int status = amqp_simple_wait_frame_noblock(connection->state, frame, &timeout);
    if (status == AMQP_STATUS_TIMEOUT)
        frame->frame_type = 0;
    else if (!hop_amqp_check_status(connection, status, error))
        return false;
    if (frame->frame_type != AMQP_FRAME_METHOD)
        return true;

    const amqp_method_t *method = &frame->payload.method;
    if (method->id == AMQP_CONNECTION_BLOCKED_METHOD ||
        method->id == AMQP_CONNECTION_UNBLOCKED_METHOD)
        connection->is_blocked = method->id == AMQP_CONNECTION_BLOCKED_METHOD;
    return close_of(method) == NULL || explain_close(connection, method, error);
}

/* ---- Connecting */

static amqp_socket_t *new_tls_socket(const hop_amqp_connection *connection, hop_error *error) {
    const Twohop__Worker__Broker *broker = connection->broker;
    amqp_socket_t *socket = amqp_ssl_socket_new(connection->state);
    if (socket == NULL || amqp_ssl_socket_set_ssl_versions(socket, AMQP_TLSv1_2, AMQP_TLSvLATEST))
        hop_error_set(error, HOP_UNREACHABLE, "TLS does not start");
    else if (*broker->ca_file == '\0'
                 ? !SSL_CTX_set_default_verify_paths(amqp_ssl_socket_get_context(socket))
                 : amqp_ssl_socket_set_cacert(socket, broker->ca_file) != AMQP_STATUS_OK)
        hop_error_set(error, HOP_UNREACHABLE, "the ca_file holds no certificate in PEM");
    else if (*broker->key_file != '\0' &&
             amqp_ssl_socket_set_key(socket, broker->certificate_file, broker->key_file) != 0)
        hop_error_set(error, HOP_UNREACHABLE,
                      "certificate_file and key_file are no certificate in PEM with its key");
    else
        return socket;
    return NULL;
}

static const char *explain_no_socket(int status) {
    switch (status) {
    case AMQP_STATUS_HOSTNAME_RESOLUTION_FAILED:
        return "that host is not known. Check the url";
    case AMQP_STATUS_SSL_HOSTNAME_VERIFY_FAILED:
        return "its certificate is for another host. Give the url a name that it is for";
    case AMQP_STATUS_SSL_PEER_VERIFY_FAILED:
        return "its certificate is not trusted. To trust a private one, set ca_file";
    case AMQP_STATUS_SSL_CONNECTION_FAILED:
    case AMQP_STATUS_SSL_ERROR:
        return "the TLS handshake fails. Check that this port has TLS, and whether the broker "
               "wants a certificate_file";
    default:
        return "nothing answers there. Check the host and the port in the url, and that it runs";
    }
}

/* The library closes its socket when it sees fit, so another thread can only use a copy. */
static void adopt_socket(hop_amqp_connection *connection) {
    int socket = amqp_get_sockfd(connection->state);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &(int){KEEPALIVE_S}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &(int){KEEPALIVE_S}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &(int){SILENCE_MS}, sizeof(int));
    pthread_mutex_lock(&connection->lock);
    connection->socket_copy = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (connection->is_cut || time_left_ms(connection) == 0)
        shutdown(socket, SHUT_RDWR);
    pthread_mutex_unlock(&connection->lock);
}

static bool open_socket(hop_amqp_connection *connection, hop_error *error) {
    const broker_address *address = address_of(connection);
    amqp_socket_t *socket = address->has_tls ? new_tls_socket(connection, error)
                                             : amqp_tcp_socket_new(connection->state);
    if (socket == NULL)
        return false;
    struct timeval timeout = timeval_of(hop_min(CONNECT_TIMEOUT_MS, time_left_ms(connection)));
    int status = amqp_socket_open_noblock(socket, address->host, (int)address->port, &timeout);
    if (status != AMQP_STATUS_OK)
        return hop_error_set(error, HOP_UNREACHABLE, "%s", explain_no_socket(status));
    adopt_socket(connection);
    return true;
}

static bool explain_no_login(const hop_amqp_connection *connection, amqp_rpc_reply_t reply,
                             hop_error *error) {
    const broker_address *address = address_of(connection);
    const amqp_channel_close_t *close =
        reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION ? close_of(&reply.reply) : NULL;
    if (close == NULL)
        return hop_error_set(error, HOP_UNREACHABLE,
                             "what answers there does not greet in AMQP. Check the port, and %s",
                             address->has_tls ? "whether the broker wants a certificate_file"
                                              : "write amqps:// if it has TLS");
    if (close->reply_code == AMQP_ACCESS_REFUSED)
        return hop_error_set(
            error, HOP_UNREACHABLE,
            "it refuses the user \"%.128s\" or the password. Check both in the url", address->user);
    if (close->reply_code == AMQP_NOT_ALLOWED)
        return hop_error_set(error, HOP_UNREACHABLE,
                             "it has no virtual host \"%.128s\" that the user \"%.128s\" may use",
                             address->virtual_host, address->user);
    return hop_error_set(error, HOP_UNREACHABLE, "%.*s", (int)close->reply_text.len,
                         (const char *)close->reply_text.bytes);
}

static amqp_table_entry_t capability(const char *name) {
    return (amqp_table_entry_t){amqp_cstring_bytes(name),
                                {AMQP_FIELD_KIND_BOOLEAN, {.boolean = 1}}};
}

static bool log_in(hop_amqp_connection *connection, uint64_t heartbeat_ms, hop_error *error) {
    amqp_table_entry_t capabilities[] = {capability("connection.blocked"),
                                         capability("consumer_cancel_notify")};
    amqp_table_entry_t entries[] = {
        hop_amqp_text_entry("connection_name", connection->name),
        {amqp_cstring_bytes("capabilities"),
         {AMQP_FIELD_KIND_TABLE, {.table = {HOP_COUNT(capabilities), capabilities}}}}};
    amqp_table_t properties = {HOP_COUNT(entries), entries};

    struct timeval timeout = timeval_of(HOP_AMQP_TIMEOUT_MS);
    amqp_set_handshake_timeout(connection->state, &timeout);
    amqp_set_rpc_timeout(connection->state, &timeout);
    const broker_address *address = address_of(connection);
    amqp_rpc_reply_t reply = amqp_login_with_properties(
        connection->state, address->virtual_host, 0, AMQP_DEFAULT_FRAME_SIZE,
        (int)(hop_min(heartbeat_ms, SILENCE_MS) / MS_PER_SECOND), &properties,
        AMQP_SASL_METHOD_PLAIN, address->user, address->password);
    if (reply.reply_type != AMQP_RESPONSE_NORMAL)
        return explain_no_login(connection, reply, error);
    amqp_channel_open(connection->state, HOP_AMQP_CHANNEL);
    return hop_amqp_check_reply(connection, error);
}

static bool is_cut(hop_amqp_connection *connection) {
    pthread_mutex_lock(&connection->lock);
    bool is_so = connection->is_cut;
    pthread_mutex_unlock(&connection->lock);
    return is_so;
}

bool hop_amqp_connect(hop_amqp_connection *connection, uint64_t heartbeat_ms, hop_error *error) {
    size_t count = connection->broker->n_addresses;
    hop_error_set(error, HOP_UNREACHABLE, "the module is stopping");
    for (size_t tries = 0; tries < count && !is_cut(connection); tries++) {
        connection->state = amqp_new_connection();
        if (open_socket(connection, error) && log_in(connection, heartbeat_ms, error))
            return true;
        hop_error_prefix(error, "cannot connect to %s%s", hop_amqp_describe(connection).text,
                         count > 1 ? ", nor to the others" : "");
        error->code = HOP_UNREACHABLE;
        hop_amqp_drop(connection);
        connection->address = (connection->address + 1) % count;
        if (time_left_ms(connection) == 0)
            break;
    }
    return false;
}

bool hop_amqp_allow_large_frames(hop_amqp_connection *connection, hop_error *error) {
    amqp_connection_state_t state = connection->state;
    int status = amqp_tune_connection(state, amqp_get_channel_max(state), LARGEST_FRAME,
                                      amqp_get_heartbeat(state));
    return hop_amqp_check_status(connection, status, error);
}

/* ---- Closing */

void hop_amqp_drop(hop_amqp_connection *connection) {
    if (connection->state == NULL)
        return;
    pthread_mutex_lock(&connection->lock);
    if (connection->socket_copy >= 0) {
        shutdown(connection->socket_copy, SHUT_RDWR);
        close(connection->socket_copy);
    }
    connection->socket_copy = -1;
    pthread_mutex_unlock(&connection->lock);
    amqp_destroy_connection(connection->state);
    connection->state = NULL;
    connection->is_blocked = false;
}

void hop_amqp_close(hop_amqp_connection *connection) {
    if (connection->state != NULL && !connection->is_blocked) {
        struct timeval timeout = timeval_of(CLOSE_TIMEOUT_MS);
        amqp_set_rpc_timeout(connection->state, &timeout);
        amqp_channel_close(connection->state, HOP_AMQP_CHANNEL, AMQP_REPLY_SUCCESS);
        amqp_connection_close(connection->state, AMQP_REPLY_SUCCESS);
    }
    hop_amqp_drop(connection);
}

void hop_amqp_cut(hop_amqp_connection *connection) {
    pthread_mutex_lock(&connection->lock);
    connection->is_cut = true;
    pthread_mutex_unlock(&connection->lock);
    interrupt(connection);
}
