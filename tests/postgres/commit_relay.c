#include "tests/postgres/commit_relay.h"

#include "runtime/base/buffer.h"

#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define MOST_PAIRS 16
#define POLL_MS 10

/* The message that ends a pipeline, and so commits it, and the start of the server's answer. */
static const char sync_message[] = {'S', 0, 0, 0, 4};
static const char ready_message[] = {'Z', 0, 0, 0, 5};

typedef enum { ENGINE, SERVER, SIDE_COUNT } side;

typedef struct {
    struct pollfd *ends; /* One for each side. */
    bool is_marked;
    bool is_muted;
    hop_buffer held; /* While it has bytes, nothing more is read from either side. */
} pair;

struct commit_relay {
    const char *url;
    int server_port;
    pthread_t thread;
    struct pollfd watched[1 + SIDE_COUNT * MOST_PAIRS]; /* The listener comes first. */
    pair pairs[MOST_PAIRS];

    commit_mishap mishap;
    bool then_refuses;
    const char *_Atomic mark;
    atomic_bool has_spoilt;
    atomic_bool is_holding;
    atomic_bool is_refusing;
    atomic_bool is_cutting;
    atomic_bool is_ending;
};

static struct sockaddr_in loopback(int port) {
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)port),
                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static void cut_side(const pair *ends, side which) {
    if (ends->ends[which].fd >= 0)
        close(ends->ends[which].fd);
    ends->ends[which].fd = -1;
}

static void cut(const pair *ends) {
    cut_side(ends, ENGINE);
    cut_side(ends, SERVER);
}

static void accept_engine(commit_relay *self) {
    int engine = accept4(self->watched[0].fd, NULL, NULL, SOCK_CLOEXEC);
    for (size_t index = 0; index < MOST_PAIRS && !self->is_refusing; index++) {
        pair *vacant = &self->pairs[index];
        if (vacant->ends[SERVER].fd >= 0)
            continue;
        struct sockaddr_in address = loopback(self->server_port);
        *vacant = (pair){.ends = vacant->ends};
        vacant->ends[ENGINE].fd = engine;
        vacant->ends[SERVER].fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (connect(vacant->ends[SERVER].fd, (struct sockaddr *)&address, sizeof address) != 0)
            cut(vacant);
        return;
    }
    close(engine);
}

static void pass_on(const pair *ends, side target, hop_bytes bytes) {
    if (send(ends->ends[target].fd, bytes.data, bytes.size, MSG_NOSIGNAL) != (ssize_t)bytes.size)
        cut(ends);
}

static bool holds(hop_bytes bytes, const char *part, size_t size) {
    return memmem(bytes.data, bytes.size, part, size) != NULL;
}

static void spoil(commit_relay *self, const pair *ends) {
    self->is_refusing = self->then_refuses;
    if (self->mishap != STALL)
        cut_side(ends, ENGINE);
    if (self->mishap == CUT_BEFORE_THE_END || self->mishap == CUT_THE_ANSWER)
        cut_side(ends, SERVER);
    self->has_spoilt = true;
}

static void listen_to(const pair *ends, short events) {
    ends->ends[ENGINE].events = events;
    ends->ends[SERVER].events = events;
}

static bool is_held(const pair *ends) {
    return hop_buffer_size(&ends->held) > 0;
}

static void hold(commit_relay *self, pair *ends, hop_bytes bytes) {
    hop_buffer_append(&ends->held, bytes);
    listen_to(ends, 0);
    self->is_holding = true;
    self->has_spoilt = true;
}

static void let_go(pair *ends) {
    pass_on(ends, ends->is_muted ? ENGINE : SERVER, hop_buffer_bytes(&ends->held));
    hop_buffer_free(&ends->held);
    *ends = (pair){.ends = ends->ends};
    listen_to(ends, POLLIN);
}

static void carry_from_engine(commit_relay *self, pair *ends, hop_bytes bytes) {
    const char *mark = self->mark;
    if (mark != NULL && holds(bytes, mark, strlen(mark))) {
        self->mark = NULL;
        if (self->mishap == HOLD_THE_STATEMENT) {
            hold(self, ends, bytes);
            return;
        }
        ends->is_marked = ends->is_muted = true;
    }
    bool withholds = ends->is_marked && self->mishap != CUT_THE_ANSWER &&
                     bytes.size >= sizeof sync_message &&
                     holds(hop_bytes_after(bytes, bytes.size - sizeof sync_message), sync_message,
                           sizeof sync_message);
    bytes.size -= withholds ? sizeof sync_message : 0;
    pass_on(ends, SERVER, bytes);
    if (withholds)
        spoil(self, ends);
}

static void carry_from_server(commit_relay *self, pair *ends, hop_bytes bytes) {
    if (!ends->is_muted)
        pass_on(ends, ENGINE, bytes);
    else if (self->mishap == HOLD_THE_ANSWER)
        hold(self, ends, bytes);
    else if (holds(bytes, ready_message, sizeof ready_message))
        spoil(self, ends);
}

static void serve(commit_relay *self, pair *ends, side source) {
    if (ends->ends[source].revents == 0 || ends->ends[source].fd < 0 || is_held(ends))
        return;
    uint8_t buffer[65536];
    ssize_t size = read(ends->ends[source].fd, buffer, sizeof buffer);
    if (size <= 0)
        cut(ends);
    else if (source == ENGINE)
        carry_from_engine(self, ends, hop_bytes_at(buffer, (size_t)size));
    else
        carry_from_server(self, ends, hop_bytes_at(buffer, (size_t)size));
}

static void *run(void *argument) {
    commit_relay *self = argument;
    while (!self->is_ending) {
        for (size_t index = 0; index < MOST_PAIRS && self->is_cutting; index++)
            cut(&self->pairs[index]);
        for (size_t index = 0; index < MOST_PAIRS; index++)
            if (is_held(&self->pairs[index]) && !self->is_holding)
                let_go(&self->pairs[index]);
        if (poll(self->watched, HOP_COUNT(self->watched), POLL_MS) <= 0)
            continue;
        for (size_t index = 0; index < MOST_PAIRS; index++)
            for (side source = ENGINE; source < SIDE_COUNT; source++)
                serve(self, &self->pairs[index], source);
        if (self->watched[0].revents != 0)
            accept_engine(self);
    }
    return NULL;
}

static void end(void *argument) {
    commit_relay *self = argument;
    self->is_ending = true;
    pthread_join(self->thread, NULL);
    for (size_t index = 0; index < MOST_PAIRS; index++) {
        cut(&self->pairs[index]);
        hop_buffer_free(&self->pairs[index].held);
    }
    close(self->watched[0].fd);
}

int listen_on(int port) {
    struct sockaddr_in address = loopback(port);
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
              bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
              listen(listener, MOST_PAIRS) == 0);
    return listener;
}

commit_relay *commit_relay_start(const database_server *server) {
    commit_relay *self = HOP_NEW(test_arena(), commit_relay);
    int port = free_port();
    self->url = database_url("postgres:" DATABASE_PASSWORD, port, "postgres");
    self->server_port = server->port;
    for (size_t index = 0; index < HOP_COUNT(self->watched); index++)
        self->watched[index] = (struct pollfd){.fd = -1, .events = POLLIN};
    for (size_t index = 0; index < MOST_PAIRS; index++)
        self->pairs[index].ends = &self->watched[1 + SIDE_COUNT * index];
    self->watched[0].fd = listen_on(port);
    cr_assert_eq(pthread_create(&self->thread, NULL, run, self), 0);
    at_test_end(end, self);
    return self;
}

const char *commit_relay_url(const commit_relay *self) {
    return self->url;
}

void commit_relay_spoil(commit_relay *self, const char *mark, commit_mishap mishap,
                        bool then_refuses) {
    self->mishap = mishap;
    self->then_refuses = then_refuses;
    self->has_spoilt = false;
    self->mark = mark;
}

bool commit_relay_has_spoilt(const commit_relay *self) {
    return self->has_spoilt;
}

void commit_relay_release(commit_relay *self) {
    self->is_holding = false;
}

void commit_relay_cut_off(commit_relay *self) {
    self->is_refusing = self->is_cutting = true;
}

void commit_relay_accept_again(commit_relay *self) {
    self->is_cutting = false;
    self->is_refusing = false;
}
