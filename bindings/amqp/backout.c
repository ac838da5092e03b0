#include "bindings/amqp/backout.h"

#include "bindings/amqp/content.h"
#include "runtime/base/clock.h"

#include <stdlib.h>

void hop_amqp_backout_add(hop_amqp_backout *backout, hop_arrival *arrival) {
    pthread_mutex_lock(&backout->thread.lock);
    hop_arrivals_push(&backout->waiting, arrival);
    pthread_mutex_unlock(&backout->thread.lock);
    hop_amqp_thread_wake(&backout->thread);
}

void hop_amqp_backout_report(hop_amqp_backout *backout, hop_inlet *inlet) {
    pthread_mutex_lock(&backout->thread.lock);
    if (backout->has_news)
        hop_inlet_note_backout_trouble(
            inlet, backout->trouble.code == HOP_NO_ERROR ? NULL : backout->trouble.text);
    backout->has_news = false;
    pthread_mutex_unlock(&backout->thread.lock);
}

static void post_trouble(hop_amqp_backout *self, const hop_error *trouble) {
    pthread_mutex_lock(&self->thread.lock);
    self->trouble = *trouble;
    self->has_news = true;
    pthread_mutex_unlock(&self->thread.lock);
    hop_amqp_thread_tell_engine(&self->thread);
}

static bool try_once(hop_amqp_backout *self, const hop_arrival *arrival, hop_error *error) {
    const hop_amqp_site *site = self->thread.site;
    hop_arena arena = {0};
    hop_bytes origin = hop_arrival_origin(arrival, site->assembly, site->export, &arena);
    bool is_confirmed = hop_amqp_back_out(&self->publisher, site->amqp, arrival, origin, error);
    hop_arena_free(&arena);
    return is_confirmed || hop_error_prefix(error, "a message cannot be backed out");
}

/* Returns false if it is the broker's again, or is about to be. */
static bool back_out(hop_amqp_backout *self, const hop_arrival *arrival) {
    uint64_t failure_count = 0;
    bool is_confirmed = false;
    while (hop_amqp_consumer_holds(self->consumer, arrival)) {
        hop_error error;
        is_confirmed = try_once(self, arrival, &error);
        if (is_confirmed)
            break;
        post_trouble(self, &error);
        if (!hop_amqp_thread_back_off(&self->thread, ++failure_count))
            break;
    }
    if (failure_count > 0)
        post_trouble(self, &(hop_error){0});
    return is_confirmed;
}

/* Returns NULL once it is closing. */
static hop_arrival *await_arrival(hop_amqp_backout *self) {
    for (;;) {
        pthread_mutex_lock(&self->thread.lock);
        bool is_closing = self->thread.is_closing;
        hop_arrival *arrival = is_closing ? NULL : hop_arrivals_pop(&self->waiting);
        pthread_mutex_unlock(&self->thread.lock);
        if (arrival != NULL || is_closing)
            return arrival;
        hop_amqp_thread_sleep(&self->thread, -1, HOP_NEVER);
    }
}

static void *work(void *argument) {
    hop_amqp_backout *self = argument;
    for (hop_arrival *arrival; (arrival = await_arrival(self)) != NULL;) {
        if (!back_out(self, arrival)) {
            free(arrival);
            continue;
        }
        hop_arrivals done = {0};
        arrival->fate = HOP_FATE_ACKNOWLEDGE;
        hop_arrivals_push(&done, arrival);
        hop_amqp_consumer_settle(self->consumer, &done);
    }
    hop_amqp_close(&self->publisher.connection);
    return NULL;
}

bool hop_amqp_backout_start(hop_amqp_backout *backout, hop_amqp_consumer *consumer,
                            hop_error *error) {
    backout->consumer = consumer;
    return hop_amqp_thread_start(&backout->thread, consumer->thread.site,
                                 &backout->publisher.connection, work, error);
}

void hop_amqp_backout_stop(hop_amqp_backout *backout) {
    hop_amqp_thread_stop(&backout->thread);
    hop_arrivals_free(&backout->waiting);
}
