#include "bindings/http/background.h"

#include "runtime/base/clock.h"
#include "runtime/base/memory.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct hop_background {
    pthread_t thread;
    int finished_signal;

    pthread_mutex_t lock; /* Guards all that follows. */
    pthread_cond_t has_work;
    hop_chore *first; /* Those before `undone` have been worked on. */
    hop_chore *undone;
    hop_chore *last;
    bool is_closing;
};

static void *work_on_chores(void *argument) {
    hop_background *self = argument;
    pthread_mutex_lock(&self->lock);
    while (!self->is_closing) {
        hop_chore *chore = self->undone;
        if (chore == NULL) {
            pthread_cond_wait(&self->has_work, &self->lock);
            continue;
        }
        pthread_mutex_unlock(&self->lock);
        chore->work(chore);
        pthread_mutex_lock(&self->lock);
        self->undone = chore->next;
        eventfd_write(self->finished_signal, 1);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

void hop_background_add(hop_background *background, hop_chore *chore) {
    pthread_mutex_lock(&background->lock);
    chore->next = NULL;
    if (background->first == NULL)
        background->first = chore;
    else
        background->last->next = chore;
    background->last = chore;
    if (background->undone == NULL)
        background->undone = chore;
    pthread_cond_signal(&background->has_work);
    pthread_mutex_unlock(&background->lock);
}

/* The signal is cleared under the lock, so it is never left set with nothing to finish. */
static hop_chore *take_done(hop_background *self) {
    pthread_mutex_lock(&self->lock);
    hop_chore *chore = self->first == self->undone ? NULL : self->first;
    if (chore != NULL) {
        self->first = chore->next;
        eventfd_read(self->finished_signal, &(eventfd_t){0});
    }
    pthread_mutex_unlock(&self->lock);
    return chore;
}

static void receive(void *self) {
    for (hop_chore *chore; (chore = take_done(self)) != NULL;)
        chore->finish(chore, false);
}

static int descriptor(void *self) {
    return ((const hop_background *)self)->finished_signal;
}

static uint64_t patience_ms(void *self) {
    (void)self;
    return HOP_NEVER;
}

static void free_background(hop_background *self) {
    pthread_cond_destroy(&self->has_work);
    pthread_mutex_destroy(&self->lock);
    close(self->finished_signal);
    free(self);
}

static void close_background(void *argument) {
    hop_background *self = argument;
    pthread_mutex_lock(&self->lock);
    self->is_closing = true;
    pthread_cond_signal(&self->has_work);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->thread, NULL);

    self->undone = NULL;
    for (hop_chore *chore; (chore = take_done(self)) != NULL;)
        chore->finish(chore, true);
    free_background(self);
}

hop_background *hop_background_open(hop_bindings *bindings, hop_error *error) {
    static const hop_binding_operations operations = {.descriptor = descriptor,
                                                      .patience_ms = patience_ms,
                                                      .receive = receive,
                                                      .close = close_background};
    hop_background *self = hop_allocate(1, sizeof *self);
    self->finished_signal = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->has_work, NULL);
    if (self->finished_signal < 0 ||
        pthread_create(&self->thread, NULL, work_on_chores, self) != 0) {
        free_background(self);
        hop_error_set(error, HOP_SYSTEM_FAILED, "cannot start a thread for HTTP");
        return NULL;
    }
    hop_bindings_add(bindings, &operations, self);
    return self;
}
