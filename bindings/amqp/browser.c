#include "bindings/amqp/browser.h"

#include "bindings/amqp/content.h"
#include "runtime/base/clock.h"

#include <stdlib.h>

/* A queue that somebody else has declared may drop what has been delivered 20 times. So a message
 * that has been looked at this often is replaced by a copy. */
#define MOST_DELIVERIES 10

/* ---- The mailbox */

void hop_amqp_browser_follow(hop_amqp_browser *browser, hop_shelf *shelf) {
    hop_shelf_wishes wishes = hop_shelf_wishes_of(shelf);
    pthread_mutex_lock(&browser->thread.lock);
    bool is_new =
        memcmp(&wishes, &browser->wishes, sizeof wishes) != 0 || hop_shelf_removed(shelf)->count > 0;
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

/* `*arrival` is NULL if the queue has no more. */
static bool fetch_one(hop_amqp_browser *self, hop_arrival **arrival, hop_error *error) {
    amqp_rpc_reply_t reply =
        amqp_basic_get(self->connection.state, HOP_AMQP_CHANNEL,
                       amqp_cstring_bytes(self->thread.site->amqp->backout_queue), false);
    *arrival = NULL;
    if (!hop_amqp_check_reply(&self->connection, error))
        return false;
    if (reply.reply.id != AMQP_BASIC_GET_OK_METHOD)
        return true;
    const amqp_basic_get_ok_t *delivery = reply.reply.decoded;
    hop_envelope envelope = {.connection = self->served.opening,
                             .tag = delivery->delivery_tag,
                             .is_redelivered = delivery->redelivered,
                             .is_backed_out = true};
    *arrival = hop_amqp_read_arrival(&self->thread, envelope, &self->scratch, error);
    if (*arrival == NULL)
        return false;
    self->held_count++;
    self->held_size += (*arrival)->body.size;
    return true;
}

static bool is_full(const hop_amqp_browser *self) {
    return self->held_count >= HOP_SHELF_MAX_COUNT || self->held_size >= HOP_SHELF_MAX_SIZE;
}

/* The copy is fetched in its turn. If none can be made, the message is still to be seen. */
static bool fetch(hop_amqp_browser *self, hop_amqp_publisher *copier, hop_arrivals *fetched,
                  hop_error *error) {
    for (bool may_copy = true; !is_full(self);) {
        hop_arrival *arrival = NULL;
        if (!fetch_one(self, &arrival, error))
            return false;
        if (arrival == NULL)
            break;
        bool is_worn = may_copy && arrival->deliveries > MOST_DELIVERIES;
        if (is_worn)
            may_copy =
                hop_amqp_back_out(copier, self->thread.site->amqp, arrival, (hop_bytes){0}, error);
        if (!is_worn || !may_copy) {
            hop_arrivals_push(fetched, arrival);
            continue;
        }
        bool is_replaced = acknowledge(self, arrival, error);
        free(arrival);
        if (!is_replaced)
            return false;
    }
    return true;
}

static bool serve_round(hop_amqp_browser *self, hop_error *error) {
    if (self->connection.state == NULL && !hop_amqp_connect(&self->connection, 0, error))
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
    return self->connection.state == NULL || hop_amqp_next_frame(&self->connection, 0, &frame, error);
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
        hop_amqp_thread_sleep(&self->thread, state == NULL ? -1 : amqp_get_sockfd(state), HOP_NEVER);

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
