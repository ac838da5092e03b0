#include "bindings/amqp/thread.h"

#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"
#include "runtime/destinations/retry.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define FINISHING_S 2

bool hop_amqp_thread_start(hop_amqp_thread *thread, const hop_amqp_site *site,
                           hop_amqp_connection *connection, void *(*work)(void *),
                           hop_error *error) {
    *thread = (hop_amqp_thread){.site = site,
                                .connection = connection,
                                .wake_signal = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)};
    hop_amqp_init(connection, site->amqp->broker, site->connection_name);
    pthread_mutex_init(&thread->lock, NULL);
    thread->has_started =
        thread->wake_signal >= 0 && pthread_create(&thread->id, NULL, work, thread) == 0;
    return thread->has_started ||
           hop_error_set(error, HOP_SYSTEM_FAILED, "cannot start a thread for AMQP");
}

static void join(const hop_amqp_thread *thread) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += FINISHING_S;
    if (pthread_timedjoin_np(thread->id, NULL, &deadline) == 0)
        return;
    hop_amqp_cut(thread->connection);
    pthread_join(thread->id, NULL);
}

void hop_amqp_thread_stop(hop_amqp_thread *thread) {
    if (thread->site == NULL)
        return;
    pthread_mutex_lock(&thread->lock);
    thread->is_closing = true;
    pthread_mutex_unlock(&thread->lock);
    hop_amqp_thread_wake(thread);
    if (thread->has_started)
        join(thread);
    hop_amqp_destroy(thread->connection);
    pthread_mutex_destroy(&thread->lock);
    close(thread->wake_signal);
}

void hop_amqp_thread_wake(const hop_amqp_thread *thread) {
    eventfd_write(thread->wake_signal, 1);
}

void hop_amqp_thread_sleep(const hop_amqp_thread *thread, int socket, uint64_t timeout_ms) {
    struct pollfd watched[] = {{.fd = thread->wake_signal, .events = POLLIN},
                               {.fd = socket, .events = POLLIN}};
    poll(watched, HOP_COUNT(watched), timeout_ms == HOP_NEVER ? -1 : (int)timeout_ms);
    if (watched[0].revents != 0)
        eventfd_read(thread->wake_signal, &(eventfd_t){0});
}

static bool is_closing(hop_amqp_thread *thread) {
    pthread_mutex_lock(&thread->lock);
    bool is_so = thread->is_closing;
    pthread_mutex_unlock(&thread->lock);
    return is_so;
}

bool hop_amqp_thread_back_off(hop_amqp_thread *thread, uint64_t failure_count) {
    static const hop_retry_policy backoff = {.delay_ms = 100, .factor = 2, .max_delay_ms = 3000};
    uint64_t end_ms = hop_system_steady_ms() + hop_retry_wait_ms(backoff, failure_count, 0);
    for (uint64_t now_ms; !is_closing(thread) && (now_ms = hop_system_steady_ms()) < end_ms;)
        hop_amqp_thread_sleep(thread, -1, end_ms - now_ms);
    return !is_closing(thread);
}

void hop_amqp_thread_tell_engine(const hop_amqp_thread *thread) {
    eventfd_write(thread->site->news_signal, 1);
}
