#include "bindings/amqp/consumer.h"

#include "bindings/amqp/content.h"
#include "bindings/amqp/queues.h"
#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_PER_READING 256
#define MOST_SIZE_PER_READING (256 * HOP_KIB)
#define MOST_HELD_SIZE (256 * HOP_MIB)
/* A connection that has lasted this long was no failed try. */
#define STEADY_MS 5000
/* A message that ends each connection would use up the deliveries of its neighbours too. */
#define WARY_MS 5000
/* The broker delivers nothing on a channel while it counts. */
#define BUSY_COUNT_INTERVAL_MS 1000

/* ---- The mailbox */

static void lock(hop_amqp_consumer *self) {
    pthread_mutex_lock(&self->thread.lock);
}

static void unlock(hop_amqp_consumer *self) {
    pthread_mutex_unlock(&self->thread.lock);
}

void hop_amqp_consumer_settle(hop_amqp_consumer *consumer, hop_arrivals *decided) {
    if (decided->count == 0)
        return;
    lock(consumer);
    hop_arrivals_join(&consumer->decided, decided);
    unlock(consumer);
    hop_amqp_thread_wake(&consumer->thread);
}

bool hop_amqp_consumer_holds(hop_amqp_consumer *consumer, const hop_arrival *arrival) {
    lock(consumer);
    bool is_held = arrival->connection == consumer->news.connection;
    unlock(consumer);
    return is_held;
}

void hop_amqp_consumer_wish(hop_amqp_consumer *consumer, hop_inlet_wishes wishes) {
    lock(consumer);
    bool is_new = memcmp(&wishes, &consumer->wishes, sizeof wishes) != 0;
    consumer->wishes = wishes;
    unlock(consumer);
    if (is_new)
        hop_amqp_thread_wake(&consumer->thread);
}

void hop_amqp_consumer_report(hop_amqp_consumer *consumer, hop_inlet *inlet) {
    lock(consumer);
    hop_consumer_news news = consumer->news;
    consumer->news = (hop_consumer_news){.connection = news.connection};
    unlock(consumer);

    if (news.has_changed && news.outage.code != HOP_NO_ERROR)
        hop_inlet_disconnect(inlet, news.outage.text);
    if (news.has_changed && news.connection != 0)
        hop_inlet_connect(inlet, news.connection);
    hop_inlet_add(inlet, &news.arrivals);
    news.counts.age_ms = hop_system_steady_ms() - news.counted_ms;
    if (news.has_counts)
        hop_inlet_note_counts(inlet, news.counts);
}

/* `outage` is NULL for a new connection. */
static void post_change(hop_amqp_consumer *self, const hop_error *outage) {
    lock(self);
    self->news.has_changed = true;
    self->news.has_counts = false;
    self->news.connection = outage == NULL ? self->connection_number : 0;
    if (outage != NULL)
        self->news.outage = *outage;
    unlock(self);
    hop_amqp_thread_tell_engine(&self->thread);
}

static void post_arrivals(hop_amqp_consumer *self, hop_arrivals *arrivals) {
    lock(self);
    bool is_first = self->news.arrivals.count == 0 && arrivals->count > 0;
    hop_arrivals_join(&self->news.arrivals, arrivals);
    unlock(self);
    if (is_first)
        hop_amqp_thread_tell_engine(&self->thread);
}

/* ---- Talking to the broker */

static bool ask_counts(hop_amqp_consumer *self, hop_error *error) {
    const hop_amqp_model *amqp = self->thread.site->amqp;
    self->counts = (hop_broker_counts){.has_unsettled =
                                           hop_acknowledgements_are_open(&self->acknowledgements)};
    self->counted_ms = hop_system_steady_ms();
    self->awaited_counts = 2;
    return hop_amqp_ask_count(&self->connection, amqp->queue, error) &&
           hop_amqp_ask_count(&self->connection, amqp->backout_queue, error);
}

static void take_count(hop_amqp_consumer *self, uint64_t count) {
    if (--self->awaited_counts > 0) {
        self->counts.ready = count;
        return;
    }
    self->counts.backed_out = count;
    lock(self);
    self->news.has_counts = true;
    self->news.counts = self->counts;
    self->news.counted_ms = self->counted_ms;
    unlock(self);
    hop_amqp_thread_tell_engine(&self->thread);
}

typedef struct {
    char text[32];
} subscription_name;

static subscription_name name_subscription(const hop_amqp_consumer *self) {
    subscription_name name;
    snprintf(name.text, sizeof name.text, "twohop-%" PRIu64, self->subscription_number);
    return name;
}

/* A subscription keeps the prefetch that it began with. What it has delivered outlasts it. */
static bool subscribe(hop_amqp_consumer *self, uint64_t prefetch, hop_error *error) {
    hop_amqp_connection *connection = &self->connection;
    if (self->prefetch != 0 &&
        !hop_amqp_unsubscribe(connection, name_subscription(self).text, error))
        return false;
    self->prefetch = prefetch;
    self->subscription_number++;
    return prefetch == 0 || hop_amqp_subscribe(connection, self->thread.site->amqp->queue,
                                               name_subscription(self).text, prefetch, error);
}

static uint64_t allowed_prefetch(hop_amqp_consumer *self, uint64_t wished) {
    if (self->wary_end_ms != 0 && self->wary_end_ms <= hop_system_steady_ms())
        self->wary_end_ms = 0;
    return self->wary_end_ms == 0 ? wished : hop_min(wished, 1);
}

static bool settle(hop_amqp_consumer *self, hop_arrivals *decided, bool is_final,
                   hop_error *error) {
    bool is_sent = true;
    for (const hop_arrival *arrival = decided->first; is_sent && arrival != NULL;
         arrival = arrival->next) {
        if (arrival->connection != self->connection_number)
            continue;
        self->held_size -= arrival->body.size;
        if (arrival->fate == HOP_FATE_RETURN)
            is_sent = hop_acknowledgements_return(&self->acknowledgements, &self->connection,
                                                  arrival->tag, error);
        else
            hop_acknowledgements_add(&self->acknowledgements, arrival->tag);
    }
    is_sent = is_sent && hop_acknowledgements_send(&self->acknowledgements, &self->connection,
                                                   is_final, error);
    hop_arrivals_free(decided);
    return is_sent;
}

static bool take_frame(hop_amqp_consumer *self, const amqp_frame_t *frame, hop_arrivals *arrivals,
                       hop_error *error) {
    if (hop_amqp_method(frame, AMQP_BASIC_CANCEL_METHOD) != NULL)
        return hop_error_set(error, HOP_UNREACHABLE, "%s has ended the subscription to \"%s\"",
                             hop_amqp_describe(&self->connection).text,
                             self->thread.site->amqp->queue);
    const amqp_queue_declare_ok_t *queue = hop_amqp_method(frame, AMQP_QUEUE_DECLARE_OK_METHOD);
    if (queue != NULL && self->awaited_counts > 0)
        take_count(self, queue->message_count);
    const amqp_basic_deliver_t *delivery = hop_amqp_method(frame, AMQP_BASIC_DELIVER_METHOD);
    if (delivery == NULL)
        return true;
    if (delivery->delivery_tag != hop_acknowledgements_expect(&self->acknowledgements))
        return hop_amqp_check_status(&self->connection, AMQP_STATUS_BAD_AMQP_DATA, error);
    hop_envelope envelope = {.connection = self->connection_number,
                             .tag = delivery->delivery_tag,
                             .is_redelivered = delivery->redelivered};
    hop_arrival *arrival = hop_amqp_read_arrival(&self->thread, envelope, &self->scratch, error);
    self->has_choked = arrival == NULL;
    if (arrival == NULL)
        return false;
    self->counts.has_unsettled = true;
    self->held_size += arrival->body.size;
    hop_arrivals_push(arrivals, arrival);
    return true;
}

static bool is_full(const hop_amqp_consumer *self) {
    return self->held_size >= MOST_HELD_SIZE;
}

/* Clears `may_have_more` once all that has come is read. */
static bool read_some(hop_amqp_consumer *self, bool *may_have_more, hop_error *error) {
    hop_arrivals arrivals = {0};
    bool is_read = true;
    while (is_read && *may_have_more && arrivals.count < MOST_PER_READING &&
           arrivals.size < MOST_SIZE_PER_READING && !is_full(self)) {
        amqp_frame_t frame = {0};
        is_read = hop_amqp_next_frame(&self->connection, 0, &frame, error) &&
                  take_frame(self, &frame, &arrivals, error);
        *may_have_more = frame.frame_type != 0;
    }
    post_arrivals(self, &arrivals);
    return is_read;
}

static uint64_t heartbeat_interval_ms(const hop_amqp_consumer *self) {
    return (uint64_t)amqp_get_heartbeat(self->connection.state) * 1000 / 2;
}

static uint64_t longest_sleep_ms(const hop_amqp_consumer *self) {
    return hop_min(hop_acknowledgements_wait_ms(&self->acknowledgements),
                   heartbeat_interval_ms(self));
}

/* The library sends heartbeats only while it waits for input. */
static bool keep_alive(hop_amqp_consumer *self, uint64_t now_ms, hop_error *error) {
    if (now_ms < self->heartbeat_due_ms)
        return true;
    self->heartbeat_due_ms = now_ms + heartbeat_interval_ms(self);
    amqp_frame_t heartbeat = {.frame_type = AMQP_FRAME_HEARTBEAT};
    return hop_amqp_check_status(&self->connection,
                                 amqp_send_frame(self->connection.state, &heartbeat), error);
}

static bool wait_for_room(hop_amqp_consumer *self, hop_error *error) {
    hop_amqp_thread_sleep(&self->thread, -1, longest_sleep_ms(self));
    return keep_alive(self, hop_system_steady_ms(), error);
}

static uint64_t count_due_ms(const hop_amqp_consumer *self, hop_inlet_wishes wishes) {
    if (self->awaited_counts > 0)
        return HOP_NEVER;
    bool is_busy = hop_acknowledgements_are_open(&self->acknowledgements);
    return self->counted_ms +
           hop_max(wishes.count_interval_ms, is_busy ? BUSY_COUNT_INTERVAL_MS : 0);
}

static bool listen_once(hop_amqp_consumer *self, hop_inlet_wishes wishes, hop_error *error) {
    uint64_t now_ms = hop_system_steady_ms();
    bool may_have_more = true;
    if (!keep_alive(self, now_ms, error) ||
        (count_due_ms(self, wishes) <= now_ms && !ask_counts(self, error)) ||
        !read_some(self, &may_have_more, error))
        return false;
    if (may_have_more)
        return true;
    hop_amqp_release_frames(&self->connection);
    uint64_t due_ms = count_due_ms(self, wishes);
    uint64_t until_count_ms = due_ms - hop_min(due_ms, hop_system_steady_ms());
    hop_amqp_thread_sleep(&self->thread, amqp_get_sockfd(self->connection.state),
                          hop_min(longest_sleep_ms(self), until_count_ms));
    return true;
}

/* Returns true once it is closing. A subscription ends before anything is returned, or that would
 * come straight back. */
static bool serve(hop_amqp_consumer *self, hop_error *error) {
    for (;;) {
        hop_arrivals decided = {0};
        lock(self);
        hop_inlet_wishes wishes = self->wishes;
        bool is_closing = self->thread.is_closing;
        hop_arrivals_join(&decided, &self->decided);
        unlock(self);

        uint64_t prefetch = allowed_prefetch(self, wishes.prefetch);
        if (prefetch != self->prefetch && !subscribe(self, prefetch, error)) {
            hop_arrivals_free(&decided);
            return false;
        }
        if (!settle(self, &decided, is_closing, error))
            return false;
        if (is_closing)
            return true;
        if (is_full(self) ? !wait_for_room(self, error) : !listen_once(self, wishes, error))
            return false;
    }
}

static bool connect_and_serve(hop_amqp_consumer *self, hop_error *error) {
    const hop_amqp_model *amqp = self->thread.site->amqp;
    if (!hop_amqp_connect(&self->connection, amqp->heartbeat_ms, error) ||
        !hop_amqp_check_queues(&self->connection, amqp, error) ||
        !hop_amqp_allow_large_frames(&self->connection, error))
        return false;
    bool is_wary = self->has_choked || self->connection.is_garbled;
    self->wary_end_ms = is_wary ? hop_system_steady_ms() + WARY_MS : 0;
    self->has_choked = false;
    self->connection.is_garbled = false;
    self->awaited_counts = 0;
    self->connection_number++;
    self->prefetch = 0;
    self->held_size = 0;
    self->counted_ms = 0;
    hop_acknowledgements_reset(&self->acknowledgements);
    post_change(self, NULL);
    return serve(self, error);
}

static void *consume(void *argument) {
    hop_amqp_consumer *self = argument;
    uint64_t failure_count = 0;
    do {
        uint64_t began_ms = hop_system_steady_ms();
        hop_error error;
        if (connect_and_serve(self, &error))
            break;
        hop_amqp_drop(&self->connection);
        post_change(self, &error);
        failure_count = hop_system_steady_ms() < began_ms + STEADY_MS ? failure_count + 1 : 1;
    } while (hop_amqp_thread_back_off(&self->thread, failure_count));
    hop_amqp_close(&self->connection);
    return NULL;
}

bool hop_amqp_consumer_start(hop_amqp_consumer *consumer, const hop_amqp_site *site,
                             hop_error *error) {
    consumer->wishes.count_interval_ms = HOP_AMQP_TIMEOUT_MS;
    return hop_amqp_thread_start(&consumer->thread, site, &consumer->connection, consume, error);
}

void hop_amqp_consumer_stop(hop_amqp_consumer *consumer) {
    hop_amqp_thread_stop(&consumer->thread);
    hop_arrivals_free(&consumer->decided);
    hop_arrivals_free(&consumer->news.arrivals);
    hop_acknowledgements_reset(&consumer->acknowledgements);
    hop_arena_free(&consumer->scratch);
}
