#include "bindings/postgres/crew.h"

#include "runtime/base/memory.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#define RECONNECT_PAUSE_MS 1000

typedef struct {
    hop_crew *crew;
    pthread_t thread;
    hop_agent agent;
} member;

struct hop_crew {
    int news_signal;
    size_t most_members;
    size_t member_count;

    pthread_mutex_t lock; /* Guards the rest, but for the members. */
    pthread_cond_t has_work;
    hop_commissions waiting;
    size_t waiting_count;
    size_t idle_count;
    hop_commissions done;
    bool is_stopping;
    member members[];
};

/* ---- On a member's thread */

/* Returns NULL once the crew stops. */
static hop_commission *await_commission(hop_crew *crew) {
    pthread_mutex_lock(&crew->lock);
    crew->idle_count++;
    while (crew->waiting_count == 0 && !crew->is_stopping)
        pthread_cond_wait(&crew->has_work, &crew->lock);
    crew->idle_count--;
    hop_commission *commission = crew->is_stopping ? NULL : STAILQ_FIRST(&crew->waiting);
    if (commission != NULL) {
        STAILQ_REMOVE_HEAD(&crew->waiting, link);
        crew->waiting_count--;
    }
    pthread_mutex_unlock(&crew->lock);
    return commission;
}

static void hand_in(hop_crew *crew, hop_commission *commission) {
    pthread_mutex_lock(&crew->lock);
    bool is_first = STAILQ_EMPTY(&crew->done);
    STAILQ_INSERT_TAIL(&crew->done, commission, link);
    pthread_mutex_unlock(&crew->lock);
    if (is_first)
        eventfd_write(crew->news_signal, 1);
}

/* Only the first member works without a connection, and so tells of an outage. That another gets
 * none may only mean that the server has none to spare. */
static bool get_ready(member *self) {
    hop_error ignored;
    while (self != self->crew->members && !hop_agent_connect(&self->agent, &ignored))
        if (poll(&(struct pollfd){.fd = self->agent.stop_signal, .events = POLLIN}, 1,
                 RECONNECT_PAUSE_MS) > 0)
            return false;
    return true;
}

static void *work(void *argument) {
    member *self = argument;
    for (hop_commission *commission;
         get_ready(self) && (commission = await_commission(self->crew)) != NULL;) {
        hop_agent_carry_out(&self->agent, commission);
        hand_in(self->crew, commission);
    }
    return NULL;
}

/* ---- On the engine's */

static bool start_member(hop_crew *crew, hop_agent agent) {
    member *added = &crew->members[crew->member_count];
    *added = (member){.crew = crew, .agent = agent};
    bool has_started = pthread_create(&added->thread, NULL, work, added) == 0;
    crew->member_count += has_started;
    return has_started;
}

hop_crew *hop_crew_start(hop_agent first, size_t most_threads, int news_signal, hop_error *error) {
    hop_crew *crew = hop_allocate(1, sizeof *crew + most_threads * sizeof(member));
    crew->news_signal = news_signal;
    crew->most_members = most_threads;
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->has_work, NULL);
    STAILQ_INIT(&crew->waiting);
    STAILQ_INIT(&crew->done);
    if (start_member(crew, first))
        return crew;
    hop_crew_stop(crew);
    hop_error_set(error, HOP_SYSTEM_FAILED, "cannot start a thread");
    return NULL;
}

void hop_crew_stop(hop_crew *crew) {
    if (crew == NULL)
        return;
    pthread_mutex_lock(&crew->lock);
    crew->is_stopping = true;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->has_work);
    for (size_t index = 0; index < crew->member_count; index++) {
        pthread_join(crew->members[index].thread, NULL);
        hop_agent_disconnect(&crew->members[index].agent);
    }
    hop_commissions_free(&crew->waiting);
    hop_commissions_free(&crew->done);
    pthread_cond_destroy(&crew->has_work);
    pthread_mutex_destroy(&crew->lock);
    free(crew);
}

void hop_crew_order(hop_crew *crew, hop_database_order order) {
    hop_commission *commission = hop_allocate(1, sizeof *commission);
    commission->report.order = order;
    pthread_mutex_lock(&crew->lock);
    STAILQ_INSERT_TAIL(&crew->waiting, commission, link);
    bool finds_none_idle = ++crew->waiting_count > crew->idle_count;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_signal(&crew->has_work);

    const hop_agent *first = &crew->members[0].agent;
    if (finds_none_idle && order.verb == HOP_COMMIT_BRANCH &&
        crew->member_count < crew->most_members)
        start_member(crew, (hop_agent){.url = first->url, .stop_signal = first->stop_signal});
}

void hop_crew_collect(hop_crew *crew, hop_commissions *done) {
    pthread_mutex_lock(&crew->lock);
    STAILQ_CONCAT(done, &crew->done);
    pthread_mutex_unlock(&crew->lock);
}
