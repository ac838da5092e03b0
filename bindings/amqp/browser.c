#include "bindings/amqp/browser.h"

#include "bindings/amqp/content.h"
#include "bindings/amqp/queues.h"
#include "runtime/base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A queue that somebody else has declared may drop what has been delivered 20 times. So a message
 * that has been looked at this often is replaced by a copy. */
#define MOST_DELIVERIES 10

#define SMALLEST_BATCH 8
#define LARGEST_BATCH 256
/* Somebody else may take the messages that a batch waits for. */
#define BATCH_SILENCE_MS 1000

/* ---- The mailbox */

void hop_amqp_browser_follow(hop_amqp_browser *browser, hop_shelf *shelf) {
    hop_shelf_wishes wishes = hop_shelf_wishes_of(shelf);
    pthread_mutex_lock(&browser->thread.lock);
    bool is_new = memcmp(&wishes, &browser->wishes, sizeof wishes) != 0 ||
                  hop_shelf_removed(shelf)->count > 0;
    browser->wishes = wishes;
    hop_arrivals_join(&browser->removed, hop_shelf_removed(shelf));
    pthread_mutex_unlock(&browser->thread.lock);
    if (is_new)
        hop_amqp_thread_wake(&browser->thread);
}

void hop_amqp_browser_report(hop_amqp_browser *browser, hop_shelf *shelf) {
    pthread_mutex_lock(&browser->thread.lock);
    hop_browser_news *news = &browser->news;
    if (news->served.round != 0 && news->failure.code != HOP_NO_ERROR)
        hop_shelf_fail(shelf, news->served.opening, news->failure.text);
    else if (news->served.round != 0)
        hop_shelf_fill(shelf, news->served, &news->fetched, news->has_more);
    news->served.round = 0;
    pthread_mutex_unlock(&browser->thread.lock);
}

static void post(hop_amqp_browser *self, hop_browser_news *news) {
    pthread_mutex_lock(&self->thread.lock);
    if (self->news.served.opening != news->served.opening)
        hop_arrivals_free(&self->news.fetched);
    hop_arrivals_join(&self->news.fetched, &news->fetched);
    news->fetched = self->news.fetched;
    self->news = *news;
    pthread_mutex_unlock(&self->thread.lock);
    hop_amqp_thread_tell_engine(&self->thread);
}

/* ---- Talking to the broker */

static bool acknowledge(hop_amqp_browser *self, const hop_arrival *arrival, hop_error *error) {
    self->held_count--;
    self->held_size -= arrival->body.size;
    int status = amqp_basic_ack(self->connection.state, HOP_AMQP_CHANNEL, arrival->tag, false);
    return hop_amqp_check_status(&self->connection, status, error);
}

static bool is_full(const hop_amqp_browser *self) {
    return self->held_count >= HOP_SHELF_MAX_COUNT || self->held_size >= HOP_SHELF_MAX_SIZE;
}

typedef struct {
    hop_amqp_browser *browser;
    hop_arrivals fresh;
    uint64_t left_count; /* On the queue, as the broker has last said. */
    uint64_t delivered_count;
    uint64_t surplus_count; /* The last deliveries, for which the shelf has no room. */
    uint64_t last_tag;
    size_t largest_size;
    bool is_contested;
} fetching;

static bool take_delivery(fetching *self, uint64_t tag, bool is_redelivered, hop_error *error) {
    hop_amqp_browser *browser = self->browser;
    hop_envelope envelope = {.connection = browser->served.opening,
                             .tag = tag,
                             .is_redelivered = is_redelivered,
                             .is_backed_out = true};
    hop_arrival *arrival =
        hop_amqp_read_arrival(&browser->thread, envelope, &browser->scratch, error);
    if (arrival == NULL)
        return false;
    self->delivered_count++;
    self->last_tag = tag;
    if (is_full(browser)) {
        self->surplus_count++;
        free(arrival);
        return true;
    }
    browser->held_count++;
    browser->held_size += arrival->body.size;
    self->largest_size = hop_max(self->largest_size, arrival->body.size);
    hop_arrivals_push(&self->fresh, arrival);
    return true;
}

/* Sets `method` to 0 if nothing has come in time. */
static bool read_method(fetching *self, uint64_t timeout_ms, amqp_method_number_t *method,
                        hop_error *error) {
    amqp_frame_t frame;
    do {
        if (!hop_amqp_next_frame(&self->browser->connection, timeout_ms, &frame, error))
            return false;
    } while (frame.frame_type != 0 && frame.frame_type != AMQP_FRAME_METHOD);
    *method = frame.frame_type == 0 ? 0 : frame.payload.method.id;
    const amqp_basic_deliver_t *pushed = hop_amqp_method(&frame, AMQP_BASIC_DELIVER_METHOD);
    const amqp_basic_get_ok_t *got = hop_amqp_method(&frame, AMQP_BASIC_GET_OK_METHOD);
    if (pushed != NULL)
        return take_delivery(self, pushed->delivery_tag, pushed->redelivered, error);
    if (got == NULL)
        return true;
    self->left_count = got->message_count;
    return take_delivery(self, got->delivery_tag, got->redelivered, error);
}

static bool await_either(fetching *self, amqp_method_number_t one, amqp_method_number_t other,
                         hop_error *error) {
    for (amqp_method_number_t method = 0; method != one && method != other;) {
        if (!read_method(self, HOP_AMQP_TIMEOUT_MS, &method, error))
            return false;
        if (method == 0)
            return hop_amqp_check_status(&self->browser->connection, AMQP_STATUS_TIMEOUT, error);
    }
    return true;
}

/* Only this tells that the queue is empty. It takes a quorum queue as long as a whole batch. */
static bool fetch_one(fetching *self, hop_error *error) {
    hop_amqp_browser *browser = self->browser;
    amqp_basic_get_t request = {.queue =
                                    amqp_cstring_bytes(browser->thread.site->amqp->backout_queue)};
    self->left_count = 0;
    return hop_amqp_send(&browser->connection, AMQP_BASIC_GET_METHOD, &request, error) &&
           await_either(self, AMQP_BASIC_GET_OK_METHOD, AMQP_BASIC_GET_EMPTY_METHOD, error);
}

static uint64_t batch_count(const fetching *self) {
    const hop_amqp_browser *browser = self->browser;
    if (self->is_contested || is_full(browser))
        return 0;
    uint64_t room = hop_min(HOP_SHELF_MAX_COUNT - browser->held_count,
                            (HOP_SHELF_MAX_SIZE - browser->held_size) / (self->largest_size + 1));
    return hop_min(hop_min(room, self->left_count), LARGEST_BATCH);
}

/* Nothing is acknowledged meanwhile, so the prefetch is all that comes. Each batch has a name of
 * its own, or a quorum queue would count what earlier ones hold against it. */
static bool fetch_batch(fetching *self, hop_error *error) {
    hop_amqp_connection *connection = &self->browser->connection;
    uint64_t count = batch_count(self);
    if (count < SMALLEST_BATCH)
        return true;
    char name[48];
    snprintf(name, sizeof name, "twohop-browser-%" PRIu64, self->last_tag);
    uint64_t end_count = self->delivered_count + count;
    if (!hop_amqp_subscribe(connection, self->browser->thread.site->amqp->backout_queue, name,
                            count, error))
        return false;
    while (self->delivered_count < end_count && !self->is_contested) {
        amqp_method_number_t method = 0;
        if (!read_method(self, BATCH_SILENCE_MS, &method, error))
            return false;
        self->is_contested = method == 0;
    }
    return hop_amqp_unsubscribe(connection, name, error) &&
           await_either(self, AMQP_BASIC_CANCEL_OK_METHOD, AMQP_BASIC_CANCEL_OK_METHOD, error);
}

static bool return_surplus(fetching *self, hop_error *error) {
    hop_amqp_connection *connection = &self->browser->connection;
    for (; self->surplus_count > 0; self->surplus_count--) {
        amqp_basic_nack_t refusal = {.delivery_tag = self->last_tag + 1 - self->surplus_count,
                                     .requeue = true};
        if (!hop_amqp_send(connection, AMQP_BASIC_NACK_METHOD, &refusal, error))
            return false;
    }
    return true;
}

/* The copy is fetched in its turn. If none can be made, the message is still to be seen. */
static bool replace_worn(fetching *self, hop_amqp_publisher *copier, bool *may_copy,
                         hop_arrivals *fetched, hop_error *error) {
    const hop_amqp_model *amqp = self->browser->thread.site->amqp;
    for (hop_arrival *arrival; (arrival = hop_arrivals_pop(&self->fresh)) != NULL;) {
        bool is_worn = *may_copy && arrival->deliveries > MOST_DELIVERIES;
        if (is_worn)
            *may_copy = hop_amqp_back_out(copier, amqp, arrival, (hop_bytes){0}, error);
        if (!is_worn || !*may_copy) {
            hop_arrivals_push(fetched, arrival);
            continue;
        }
        bool is_replaced = acknowledge(self->browser, arrival, error);
        free(arrival);
        if (!is_replaced)
            return false;
    }
    return true;
}

static bool fetch(hop_amqp_browser *browser, hop_amqp_publisher *copier, hop_arrivals *fetched,
                  hop_error *error) {
    fetching self = {.browser = browser};
    bool may_copy = true;
    bool is_sound = true;
    for (bool has_come = true; is_sound && has_come && !is_full(browser);) {
        uint64_t former_count = self.delivered_count;
        is_sound = fetch_one(&self, error) && fetch_batch(&self, error) &&
                   return_surplus(&self, error) &&
                   replace_worn(&self, copier, &may_copy, fetched, error);
        has_come = self.delivered_count > former_count;
    }
    hop_arrivals_free(&self.fresh);
    return is_sound;
}

static bool serve_round(hop_amqp_browser *self, hop_error *error) {
    if (self->connection.state == NULL && !(hop_amqp_connect(&self->connection, 0, error) &&
                                            hop_amqp_allow_large_frames(&self->connection, error)))
        return false;
    hop_amqp_publisher copier = {0};
    hop_amqp_init(&copier.connection, self->connection.broker, self->connection.name);
    hop_browser_news news = {.served = self->served};
    bool is_fetched = fetch(self, &copier, &news.fetched, error);
    hop_amqp_destroy(&copier.connection);
    news.has_more = is_full(self);
    if (is_fetched)
        post(self, &news);
    else
        hop_arrivals_free(&news.fetched);
    return is_fetched;
}

static bool acknowledge_all(hop_amqp_browser *self, const hop_arrivals *removed, hop_error *error) {
    for (const hop_arrival *arrival = removed->first; arrival != NULL; arrival = arrival->next)
        if (self->connection.state != NULL && arrival->connection == self->served.opening &&
            !acknowledge(self, arrival, error))
            return false;
    return true;
}

/* Nothing is due from the broker, but it may say that it has closed the channel. */
static bool check_connection(hop_amqp_browser *self, hop_error *error) {
    amqp_frame_t frame;
    return self->connection.state == NULL ||
           hop_amqp_next_frame(&self->connection, 0, &frame, error);
}

static bool follow(hop_amqp_browser *self, hop_shelf_wishes wishes, hop_error *error) {
    if (wishes.round == 0 || wishes.opening != self->served.opening) {
        hop_amqp_close(&self->connection);
        self->held_count = 0;
        self->held_size = 0;
    }
    bool is_new = wishes.round != 0 && wishes.round != self->served.round;
    self->served = wishes;
    return !is_new || wishes.opening == self->failed_opening || serve_round(self, error);
}

static void give_up(hop_amqp_browser *self, const hop_error *cause) {
    hop_amqp_drop(&self->connection);
    self->failed_opening = self->served.opening;
    post(self, &(hop_browser_news){.served = self->served, .failure = *cause});
}

static void *browse(void *argument) {
    hop_amqp_browser *self = argument;
    for (bool is_closing = false; !is_closing;) {
        amqp_connection_state_t state = self->connection.state;
        hop_amqp_thread_sleep(&self->thread, state == NULL ? -1 : amqp_get_sockfd(state),
                              HOP_NEVER);

        hop_arrivals removed = {0};
        pthread_mutex_lock(&self->thread.lock);
        is_closing = self->thread.is_closing;
        hop_shelf_wishes wishes = is_closing ? (hop_shelf_wishes){0} : self->wishes;
        hop_arrivals_join(&removed, &self->removed);
        pthread_mutex_unlock(&self->thread.lock);

        hop_error error;
        if (!check_connection(self, &error) || !acknowledge_all(self, &removed, &error))
            give_up(self, &error);
        hop_arrivals_free(&removed);
        if (!follow(self, wishes, &error))
            give_up(self, &error);
    }
    return NULL;
}

bool hop_amqp_browser_start(hop_amqp_browser *browser, const hop_amqp_site *site,
                            hop_error *error) {
    return hop_amqp_thread_start(&browser->thread, site, &browser->connection, browse, error);
}

void hop_amqp_browser_stop(hop_amqp_browser *browser) {
    hop_amqp_thread_stop(&browser->thread);
    hop_arrivals_free(&browser->removed);
    hop_arrivals_free(&browser->news.fetched);
    hop_arena_free(&browser->scratch);
}
