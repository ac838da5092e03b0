/* <twohop/client.h>. A call that has to wait drives the sender itself. So does one that
 * comes after a pause. In a burst, a call leaves its message behind to travel in one frame with the
 * next ones; a second thread, the courier, sees to those if the burst ends. */
#include "bindings/client/background.h"
#include "bindings/client/caller.h"
#include "bindings/client/offer.h"
#include "bindings/client/sender.h"
#include "bindings/client/status.h"
#include "runtime/base/clock.h"
#include "runtime/base/local_socket.h"
#include "runtime/base/memory.h"
#include "runtime/base/sized.h"
#include "runtime/base/text.h"
#include "runtime/schema/payload.h"

#include <pthread.h>
#include <twohop/client.h>

#define MAX_UNCONFIRMED_SIZE (64 * HOP_MIB)
#define BURST_GAP_NS 30000
#define LONGEST_BURST_NS HOP_NS_PER_MS
#define SHORTEST_COURIER_PAUSE_NS 100000
#define LONGEST_COURIER_PAUSE_NS (10 * HOP_NS_PER_MS)

struct hop_client {
    pthread_mutex_t lock; /* Guards all that follows but `error`, which is the caller's. */
    pthread_cond_t has_work;
    pthread_t courier;
    bool has_courier;
    bool is_closing;
    size_t window;
    uint64_t last_send_ns;
    uint64_t burst_began_ns; /* When the oldest unsent message was added. */
    hop_sender sender;
    hop_error unreported; /* A failure that the courier met. */
    hop_error error;
    hop_arena arena; /* Of the last send or call. */
    const hop_answer *answer;
};

static hop_client_status status_of(const hop_client *client, bool is_done) {
    return is_done ? HOP_CLIENT_OK : hop_status_of_error(&client->error);
}

static void pause_courier(hop_client *client, uint64_t pause_ns) {
    struct timespec until = hop_timespec_of(hop_system_steady_ns() + pause_ns);
    pthread_cond_clockwait(&client->has_work, &client->lock, CLOCK_MONOTONIC, &until);
}

static bool is_bursting(const hop_client *client, uint64_t now_ns) {
    return now_ns - client->last_send_ns < BURST_GAP_NS;
}

static bool should_let_burst_grow(const hop_client *client) {
    uint64_t now_ns = hop_system_steady_ns();
    return is_bursting(client, now_ns) && now_ns - client->burst_began_ns < LONGEST_BURST_NS;
}

static void *run_courier(void *argument) {
    hop_client *client = argument;
    const hop_outbox *outbox = &client->sender.outbox;
    pthread_mutex_lock(&client->lock);
    while (!client->is_closing) {
        if (outbox->count == 0) {
            pthread_cond_wait(&client->has_work, &client->lock);
            continue;
        }
        /* With all on its way there is only a lost frame to look out for. */
        if (outbox->first_unsent == NULL)
            pause_courier(client, LONGEST_COURIER_PAUSE_NS);
        if (outbox->first_unsent != NULL)
            pause_courier(client, SHORTEST_COURIER_PAUSE_NS);
        if (outbox->first_unsent != NULL && should_let_burst_grow(client))
            continue;
        hop_error failure;
        if (!hop_sender_advance(&client->sender, false, &failure))
            client->unreported = failure;
        else if (outbox->first_unsent != NULL) /* No engine is connected, or it is behind. */
            pause_courier(client, LONGEST_COURIER_PAUSE_NS);
    }
    pthread_mutex_unlock(&client->lock);
    return NULL;
}

static bool start_courier(hop_client *client) {
    client->has_courier = hop_start_background(&client->courier, run_courier, client);
    return client->has_courier ||
           hop_error_set(&client->error, HOP_SYSTEM_FAILED, "cannot start the client's thread");
}

hop_client_status hop_client_open(hop_client **client, const char *address,
                                  const hop_client_options *options) {
    hop_client_options chosen;
    hop_read_sized(&chosen, sizeof chosen, options);
    hop_client *opened = hop_allocate(1, sizeof *opened);
    *client = opened;
    pthread_mutex_init(&opened->lock, NULL);
    pthread_cond_init(&opened->has_work, NULL);
    opened->window = hop_max(chosen.window, 1);
    opened->sender.timeout_ms = chosen.timeout_ms == 0 ? HOP_DEFAULT_TIMEOUT_MS : chosen.timeout_ms;
    opened->sender.connection =
        hop_connection_open(address == NULL ? hop_default_data_path() : address,
                            (hop_keys){chosen.server_key, chosen.secret_key}, &opened->error);
    /* The courier touches nothing while the outbox is empty. */
    return status_of(opened, opened->sender.connection != NULL &&
                                 (opened->window == 1 || start_courier(opened)) &&
                                 hop_sender_enrol(&opened->sender, &opened->error));
}

static bool check_unreported(hop_client *client) {
    if (client->sender.connection == NULL)
        return false; /* The error is still that of hop_client_open. */
    if (client->unreported.code == HOP_NO_ERROR)
        return true;
    client->error = client->unreported;
    client->unreported.code = HOP_NO_ERROR;
    return false;
}

/* Whether fewer than `count` messages are unconfirmed. */
static bool has_fewer(const hop_client *client, size_t count) {
    const hop_outbox *outbox = &client->sender.outbox;
    return outbox->count < count && outbox->size < MAX_UNCONFIRMED_SIZE;
}

static bool wait_for_fewer(hop_client *client, size_t count) {
    while (!has_fewer(client, count))
        if (!hop_sender_advance(&client->sender, true, &client->error))
            return false;
    return true;
}

static bool check_parcel(hop_client *client, hop_parcel_draft *item, hop_error *error) {
    client->answer = NULL;
    hop_arena_reset(&client->arena);
    return hop_parcel_check(item, client->sender.max_message_size, &client->arena, error);
}

/* The outbox is empty, and there is no courier. */
static bool offer(hop_client *client, const hop_parcel_draft *item) {
    bool is_taken =
        hop_connection_offer(client->sender.connection, hop_parcel_to_wire(item, &client->arena),
                             client->sender.timeout_ms, &client->arena, &client->error);
    client->sender.confirmed_count += is_taken;
    return is_taken;
}

static bool move_along(hop_client *client, bool is_first_unsent) {
    uint64_t now_ns = hop_system_steady_ns();
    if (is_first_unsent)
        client->burst_began_ns = now_ns;
    bool is_full = !has_fewer(client, client->window);
    if (!is_full && is_bursting(client, now_ns)) {
        client->last_send_ns = now_ns;
        return true;
    }
    bool has_moved = is_full ? wait_for_fewer(client, client->window)
                             : hop_sender_advance(&client->sender, false, &client->error);
    client->last_send_ns = hop_system_steady_ns();
    return has_moved;
}

static bool send_locked(hop_client *client, hop_parcel_draft *item) {
    if (!check_unreported(client) || !hop_sender_enrol(&client->sender, &client->error))
        return false;
    hop_error refusal;
    if (!check_parcel(client, item, &refusal)) {
        /* So that here too the refused message is the first unconfirmed one. */
        if (wait_for_fewer(client, 1))
            client->error = refusal;
        return false;
    }
    if (item->options.best_effort && client->window == 1)
        return offer(client, item);
    const hop_outbox *outbox = &client->sender.outbox;
    bool was_empty = outbox->count == 0;
    bool was_all_sent = outbox->first_unsent == NULL;
    hop_sender_add(&client->sender, item);
    if (!move_along(client, was_all_sent))
        return false;
    if (outbox->count > 0 && (was_empty || (was_all_sent && outbox->first_unsent != NULL)))
        pthread_cond_signal(&client->has_work);
    return true;
}

static hop_client_status send_parcel(hop_client *client, hop_parcel_draft item,
                                     const hop_send_options *options) {
    hop_read_sized(&item.options, sizeof item.options, options);
    pthread_mutex_lock(&client->lock);
    bool is_sent = send_locked(client, &item);
    pthread_mutex_unlock(&client->lock);
    return status_of(client, is_sent);
}

hop_client_status hop_client_send(hop_client *client, const char *export_name,
                                  const char *operation, const ProtobufCMessage *message,
                                  const hop_send_options *options) {
    return send_parcel(client,
                       (hop_parcel_draft){.destination = export_name,
                                          .operation = operation,
                                          .message = message,
                                          .size = protobuf_c_message_get_packed_size(message)},
                       options);
}

hop_client_status hop_client_send_bytes(hop_client *client, const char *export_name,
                                        const char *operation, const void *bytes, size_t size,
                                        const hop_send_options *options) {
    return send_parcel(
        client,
        (hop_parcel_draft){
            .destination = export_name, .operation = operation, .bytes = bytes, .size = size},
        options);
}

/* The outbox is empty during the call, so the courier leaves the connection alone. */
static bool call_locked(hop_client *client, hop_parcel_draft *item) {
    if (!check_unreported(client) || !wait_for_fewer(client, 1) ||
        !hop_sender_enrol(&client->sender, &client->error) ||
        !check_parcel(client, item, &client->error))
        return false;
    hop_remote_call call = {.export_name = item->destination,
                            .operation = item->operation,
                            .payload = hop_arena_pack(&client->arena, item->message),
                            .headers = item->headers,
                            .idempotency_key = item->options.idempotency_key,
                            .connect_timeout_ms = client->sender.timeout_ms,
                            .timeout_ms = client->sender.timeout_ms};
    client->answer =
        hop_connection_call(client->sender.connection, &call, &client->arena, &client->error);
    return client->answer != NULL;
}

static void *decode_answer(hop_client *client, const ProtobufCMessageDescriptor *type) {
    hop_bytes payload = hop_bytes_of_field(client->answer->payload);
    return hop_payload_check(type, payload, &client->error)
               ? hop_arena_unpack(&client->arena, type, payload)
               : NULL;
}

static hop_client_status status_of_answer(const hop_answer *answer) {
    static const hop_client_status statuses[] = {
        [HOP_ANSWER(DONE)] = HOP_CLIENT_OK,
        [HOP_ANSWER(FAULT)] = HOP_CLIENT_FAULT,
        [HOP_ANSWER(EXCEPTION)] = HOP_CLIENT_EXCEPTION,
        [HOP_ANSWER(REJECTED)] = HOP_CLIENT_EXCEPTION,
        [HOP_ANSWER(UNAVAILABLE)] = HOP_CLIENT_UNAVAILABLE,
        [HOP_ANSWER(TIMEOUT)] = HOP_CLIENT_OUTCOME_UNKNOWN,
        [HOP_ANSWER(REFUSED)] = HOP_CLIENT_REFUSED,
    };
    return (size_t)answer->kind < HOP_COUNT(statuses) ? statuses[answer->kind]
                                                      : HOP_CLIENT_EXCEPTION;
}

hop_client_status hop_client_call(hop_client *client, const char *export_name,
                                  const char *operation, const ProtobufCMessage *message,
                                  const ProtobufCMessageDescriptor *answer_type, void **answer,
                                  const hop_send_options *options) {
    hop_parcel_draft item = {.destination = export_name,
                             .operation = operation,
                             .message = message,
                             .size = protobuf_c_message_get_packed_size(message),
                             .is_call = true};
    hop_read_sized(&item.options, sizeof item.options, options);
    *answer = NULL;
    pthread_mutex_lock(&client->lock);
    bool is_answered = call_locked(client, &item);
    pthread_mutex_unlock(&client->lock);
    if (!is_answered)
        return status_of(client, false);

    const hop_answer *result = client->answer;
    if (result->kind != HOP_ANSWER(DONE)) {
        hop_error_set(&client->error, HOP_INVALID, "%s%s%s",
                      result->kind == HOP_ANSWER(FAULT) ? "fault " : "", result->fault_type,
                      result->error);
        return status_of_answer(result);
    }
    *answer = decode_answer(client, answer_type);
    return *answer != NULL ? HOP_CLIENT_OK : HOP_CLIENT_EXCEPTION;
}

void *hop_client_fault(hop_client *client, const ProtobufCMessageDescriptor *type) {
    const hop_answer *answer = client->answer;
    return answer != NULL && hop_text_equals(answer->fault_type, type->name)
               ? decode_answer(client, type)
               : NULL;
}

hop_client_status hop_client_flush(hop_client *client) {
    pthread_mutex_lock(&client->lock);
    bool is_flushed = check_unreported(client) && wait_for_fewer(client, 1);
    pthread_mutex_unlock(&client->lock);
    return status_of(client, is_flushed);
}

uint64_t hop_client_confirmed(hop_client *client) {
    pthread_mutex_lock(&client->lock);
    uint64_t count = client->sender.confirmed_count;
    pthread_mutex_unlock(&client->lock);
    return count;
}

const char *hop_client_error(const hop_client *client) {
    return client->error.text;
}

void hop_client_close(hop_client *client) {
    if (client == NULL)
        return;
    pthread_mutex_lock(&client->lock);
    wait_for_fewer(client, 1);
    client->is_closing = true;
    pthread_cond_signal(&client->has_work);
    pthread_mutex_unlock(&client->lock);
    if (client->has_courier)
        pthread_join(client->courier, NULL);

    hop_sender_finish(&client->sender);
    hop_connection_close(client->sender.connection);
    hop_arena_free(&client->arena);
    pthread_cond_destroy(&client->has_work);
    pthread_mutex_destroy(&client->lock);
    free(client);
}
