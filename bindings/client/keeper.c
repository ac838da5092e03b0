#include "bindings/client/keeper.h"

#include "bindings/client/background.h"
#include "runtime/base/clock.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* So that it seldom competes for the lock with a program that receives quickly. */
#define SHORTEST_PAUSE_MS 10
#define SETUP_PAUSE_MS 40
#define LONGEST_PAUSE_MS 250

/* It watches the socket too, since a message's expiry counts from its arrival. */
static bool pause_unless_stopped(const hop_keeper *keeper, int socket, int pause_ms) {
    struct pollfd watched[] = {{.fd = keeper->stop_event, .events = POLLIN},
                               {.fd = socket, .events = POLLIN}};
    if (poll(watched, 1, SHORTEST_PAUSE_MS) <= 0)
        poll(watched, 2, pause_ms);
    return watched[0].revents == 0;
}

static void *run(void *argument) {
    const hop_keeper *keeper = argument;
    hop_leaseholder *holder = keeper->holder;
    for (;;) {
        pthread_mutex_lock(keeper->lock);
        hop_leaseholder_advance(holder, 0, HOP_IDLE_PING_MS);
        hop_leaseholder_release_hoard(holder, hop_system_steady_ms());
        int pause_ms = hop_leaseholder_is_ready(holder) ? LONGEST_PAUSE_MS : SETUP_PAUSE_MS;
        int socket = hop_connection_descriptor(holder->connection);
        pthread_mutex_unlock(keeper->lock);
        if (!pause_unless_stopped(keeper, socket, pause_ms))
            return NULL;
    }
}

bool hop_keeper_start(hop_keeper *keeper, hop_leaseholder *holder, pthread_mutex_t *lock,
                      hop_error *error) {
    *keeper = (hop_keeper){.holder = holder, .lock = lock, .stop_event = eventfd(0, EFD_CLOEXEC)};
    if (keeper->stop_event < 0)
        return hop_error_set_errno(error, "cannot start the session's thread");
    keeper->is_running = hop_start_background(&keeper->thread, run, keeper);
    if (keeper->is_running)
        return true;
    close(keeper->stop_event);
    return hop_error_set(error, HOP_SYSTEM_FAILED, "cannot start the session's thread");
}

void hop_keeper_stop(hop_keeper *keeper) {
    if (!keeper->is_running)
        return;
    eventfd_write(keeper->stop_event, 1);
    pthread_join(keeper->thread, NULL);
    close(keeper->stop_event);
    keeper->is_running = false;
}
