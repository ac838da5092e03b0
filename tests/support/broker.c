#include "tests/support/broker.h"

#include "runtime/base/text.h"

#include <amqp_tcp_socket.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHANNEL 1

/* ---- The server */

const char *broker_url(int port) {
    return text_of("amqp://twohop:" BROKER_PASSWORD "@127.0.0.1:%d", port);
}

static void disconnect(void *argument) {
    broker_server *broker = argument;
    if (broker->client != NULL)
        amqp_destroy_connection(broker->client);
    broker->client = NULL;
}

static bool try_to_connect(broker_server *broker) {
    disconnect(broker);
    broker->client = amqp_new_connection();
    amqp_socket_t *socket = amqp_tcp_socket_new(broker->client);
    return amqp_socket_open(socket, "127.0.0.1", broker->port) == AMQP_STATUS_OK &&
           amqp_login(broker->client, "/", 0, AMQP_DEFAULT_FRAME_SIZE, 0, AMQP_SASL_METHOD_PLAIN,
                      "twohop", BROKER_PASSWORD)
                   .reply_type == AMQP_RESPONSE_NORMAL &&
           amqp_channel_open(broker->client, CHANNEL) != NULL &&
           amqp_confirm_select(broker->client, CHANNEL) != NULL;
}

static bool has_died(const broker_server *broker) {
    return broker->process != NULL && !is_alive(broker->process->pid);
}

static void await_broker(broker_server *broker) {
    AWAIT(has_died(broker) || try_to_connect(broker));
    cr_assert_not(has_died(broker), "%s%s", read_whole(broker->process->output_path),
                  read_whole(broker->process->errors_path));
}

static broker_server *new_server(const char *folder, int port, int tls_port) {
    broker_server *broker = HOP_NEW(test_arena(), broker_server);
    *broker = (broker_server){
        .folder = folder, .port = port, .tls_port = tls_port, .url = broker_url(port)};
    at_test_end(disconnect, broker);
    return broker;
}

void broker_start_again(broker_server *broker) {
    broker->process = start_process(broker->command);
    await_broker(broker);
}

broker_server *broker_start(void) {
    broker_server *broker = new_server(scratch_path("broker"), free_port(), free_port());
    const char *const command[] = {BROKER_SCRIPT,
                                   broker->folder,
                                   "run",
                                   text_of("%d", broker->port),
                                   text_of("%d", broker->tls_port),
                                   text_of("%d", free_port()),
                                   text_of("%d", free_port()),
                                   NULL};
    broker->command = memcpy(hop_arena_take(test_arena(), sizeof command), command, sizeof command);
    broker_start_again(broker);
    return broker;
}

broker_server *broker_shared(void) {
    char *rest = getenv("TWOHOP_TEST_BROKER");
    if (rest == NULL)
        return broker_start();
    int port = (int)strtol(rest, &rest, 10);
    int tls_port = (int)strtol(rest, &rest, 10);
    broker_server *broker = new_server(rest + 1, port, tls_port);
    await_broker(broker);
    return broker;
}

void broker_kill(broker_server *broker) {
    kill(-broker->process->pid, SIGKILL);
    finish_process(broker->process);
}

const char *broker_control(const broker_server *broker, const char *arguments) {
    return output_of(run_shell(BROKER_SCRIPT " '%s' control %s", broker->folder, arguments));
}

/* ---- Queues */

const char *broker_name(const char *stem) {
    const char *folder = scratch_path("");
    return text_of("%s-%.6s", stem, strrchr(folder, '-') + 1);
}

static amqp_table_entry_t text_entry(const char *name, const char *value) {
    return (amqp_table_entry_t){amqp_cstring_bytes(name),
                                {AMQP_FIELD_KIND_UTF8, {.bytes = amqp_cstring_bytes(value)}}};
}

const char *broker_declare(broker_server *broker, const char *name, const char *kind,
                           int max_length) {
    amqp_table_entry_t arguments[] = {
        text_entry("x-queue-type", kind),
        text_entry("x-overflow", "reject-publish"),
        {amqp_cstring_bytes("x-max-length"), {AMQP_FIELD_KIND_I32, {.i32 = max_length}}}};
    cr_assert_not_null(amqp_queue_declare(broker->client, CHANNEL, amqp_cstring_bytes(name), false,
                                          true, false, false,
                                          (amqp_table_t){max_length == 0 ? 1 : 3, arguments}));
    return name;
}

const char *broker_queue(broker_server *broker, const char *stem) {
    return broker_declare(broker, broker_name(stem), "quorum", 0);
}

size_t broker_depth(broker_server *broker, const char *queue) {
    const amqp_queue_declare_ok_t *found =
        amqp_queue_declare(broker->client, CHANNEL, amqp_cstring_bytes(queue), true, false, false,
                           false, amqp_empty_table);
    cr_assert_not_null(found, "there is no queue %s", queue);
    return found == NULL ? 0 : found->message_count;
}

/* ---- Messages */

static void set(amqp_basic_properties_t *properties, amqp_flags_t flag, amqp_bytes_t *property,
                const char *text) {
    if (text == NULL)
        return;
    properties->_flags |= flag;
    *property = amqp_cstring_bytes(text);
}

static amqp_basic_properties_t properties_of(const broker_message *message) {
    amqp_table_entry_t *entries = NULL;
    size_t count = 0;
    for (const char *const *next = message->headers; next != NULL && *next != NULL; next += 2)
        HOP_PUSH(test_arena(), entries, count, text_entry(next[0], next[1]));
    amqp_basic_properties_t all = {._flags =
                                       AMQP_BASIC_DELIVERY_MODE_FLAG | AMQP_BASIC_HEADERS_FLAG,
                                   .delivery_mode = AMQP_DELIVERY_PERSISTENT,
                                   .headers = {(int)count, entries}};
    set(&all, AMQP_BASIC_CONTENT_TYPE_FLAG, &all.content_type, message->content_type);
    set(&all, AMQP_BASIC_MESSAGE_ID_FLAG, &all.message_id, message->id);
    set(&all, AMQP_BASIC_TYPE_FLAG, &all.type, message->type);
    set(&all, AMQP_BASIC_REPLY_TO_FLAG, &all.reply_to, message->reply_to);
    set(&all, AMQP_BASIC_CORRELATION_ID_FLAG, &all.correlation_id, message->correlation_id);
    set(&all, AMQP_BASIC_EXPIRATION_FLAG, &all.expiration, message->expiration);
    return all;
}

void broker_publish_all(broker_server *broker, const char *queue, const broker_message *messages,
                        size_t count) {
    cr_assert(try_to_connect(broker)); /* So that its confirmations count from 1. */
    for (const broker_message *message = messages; message < messages + count; message++) {
        amqp_basic_properties_t properties = properties_of(message);
        amqp_bytes_t body = {message->size != 0 ? message->size : strlen(message->body),
                             (void *)message->body};
        cr_assert_eq(amqp_basic_publish(broker->client, CHANNEL, amqp_empty_bytes,
                                        amqp_cstring_bytes(queue), true, false, &properties, body),
                     AMQP_STATUS_OK);
    }
    for (uint64_t confirmed = 0; confirmed < count;) {
        amqp_method_t method;
        cr_assert_eq(
            amqp_simple_wait_method(broker->client, CHANNEL, AMQP_BASIC_ACK_METHOD, &method),
            AMQP_STATUS_OK);
        confirmed = ((const amqp_basic_ack_t *)method.decoded)->delivery_tag;
    }
}

void broker_publish(broker_server *broker, const char *queue, broker_message message) {
    broker_publish_all(broker, queue, &message, 1);
}

static const char *text_in(amqp_bytes_t bytes) {
    return hop_arena_text(test_arena(), hop_bytes_at(bytes.bytes, bytes.len));
}

static const char *text_if(const amqp_message_t *message, amqp_flags_t flag, amqp_bytes_t bytes) {
    return (message->properties._flags & flag) != 0 ? text_in(bytes) : "";
}

static const char *const *headers_in(const amqp_basic_properties_t *properties) {
    const char **words = NULL;
    size_t count = 0;
    bool has_any = (properties->_flags & AMQP_BASIC_HEADERS_FLAG) != 0;
    for (int index = 0; has_any && index < properties->headers.num_entries; index++) {
        const amqp_table_entry_t *entry = &properties->headers.entries[index];
        if (entry->value.kind != AMQP_FIELD_KIND_UTF8)
            continue;
        HOP_PUSH(test_arena(), words, count, text_in(entry->key));
        HOP_PUSH(test_arena(), words, count, text_in(entry->value.value.bytes));
    }
    HOP_PUSH(test_arena(), words, count, NULL);
    return words;
}

static const amqp_basic_get_ok_t *try_to_get(broker_server *broker, const char *queue,
                                             bool removes) {
    amqp_rpc_reply_t reply =
        amqp_basic_get(broker->client, CHANNEL, amqp_cstring_bytes(queue), removes);
    cr_assert_eq(reply.reply_type, AMQP_RESPONSE_NORMAL);
    return reply.reply.id == AMQP_BASIC_GET_OK_METHOD ? reply.reply.decoded : NULL;
}

/* Returns whether it is redelivered. */
static bool fetch(broker_server *broker, const char *queue, bool removes, amqp_message_t *message) {
    const amqp_basic_get_ok_t *delivery = NULL;
    AWAIT((delivery = try_to_get(broker, queue, removes)) != NULL);
    bool is_redelivered = delivery->redelivered;
    cr_assert_eq(amqp_read_message(broker->client, CHANNEL, message, 0).reply_type,
                 AMQP_RESPONSE_NORMAL);
    return is_redelivered;
}

int64_t broker_look(broker_server *broker, const char *queue, size_t count) {
    int64_t delivery_count = 0;
    while (count-- > 0) {
        amqp_message_t read;
        fetch(broker, queue, false, &read);
        const amqp_table_t *headers = &read.properties.headers;
        for (int index = 0; index < headers->num_entries; index++)
            if (hop_text_equals(text_in(headers->entries[index].key), "x-delivery-count"))
                delivery_count = headers->entries[index].value.value.i64;
        amqp_destroy_message(&read);
    }
    cr_assert(try_to_connect(broker));
    return delivery_count;
}

broker_message broker_take(broker_server *broker, const char *queue) {
    amqp_message_t read;
    bool is_redelivered = fetch(broker, queue, true, &read);
    const amqp_basic_properties_t *all = &read.properties;
    broker_message message = {
        .body = text_in(read.body),
        .size = read.body.len,
        .content_type = text_if(&read, AMQP_BASIC_CONTENT_TYPE_FLAG, all->content_type),
        .id = text_if(&read, AMQP_BASIC_MESSAGE_ID_FLAG, all->message_id),
        .type = text_if(&read, AMQP_BASIC_TYPE_FLAG, all->type),
        .reply_to = text_if(&read, AMQP_BASIC_REPLY_TO_FLAG, all->reply_to),
        .correlation_id = text_if(&read, AMQP_BASIC_CORRELATION_ID_FLAG, all->correlation_id),
        .expiration = text_if(&read, AMQP_BASIC_EXPIRATION_FLAG, all->expiration),
        .headers = headers_in(all),
        .is_redelivered = is_redelivered,
        .is_persistent = all->delivery_mode == AMQP_DELIVERY_PERSISTENT};
    amqp_destroy_message(&read);
    return message;
}

const char *broker_header(broker_message message, const char *name) {
    for (const char *const *next = message.headers; *next != NULL; next += 2)
        if (hop_text_equals(next[0], name))
            return next[1];
    return "";
}

broker_message job_message(const char *label, const char *script) {
    return (broker_message){.body =
                                text_of("{\"label\": \"%s\", \"script\": \"%s\"}", label, script),
                            .content_type = "application/json",
                            .id = label};
}

void broker_publish_jobs(broker_server *broker, const char *queue, size_t count,
                         const char *script) {
    broker_message *messages = HOP_NEW_ARRAY(test_arena(), broker_message, count);
    for (size_t index = 0; index < count; index++)
        messages[index] = job_message(text_of("%zu", index), script);
    broker_publish_all(broker, queue, messages, count);
}
