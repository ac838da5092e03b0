/* SIGKILL for the engine and for consumers, at any moment. session_roles.c has the programs. */
#include "probe.pb-c.h"
#include "runtime/base/clock.h"
#include "tests/crash/load.h"
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

#include <signal.h>
#include <stdlib.h>
#include <twohop/client.h>

SUITE(session_kills);

#define KILL_COUNT 30
#define LONGEST_PAUSE_MS 60
#define CONSUMER_COUNT 3
#define PATIENCE_MS 60000

#define MODULE                                                                                     \
    "retry: {max_failed_deliveries: 1000, delay: 1ms, factor: 1}\n"                                \
    "queues: {left: {}, right: {}}\n"                                                              \
    "topics: {news: {service: probe.Step}}\n" LONE_A("")

typedef struct {
    hop_random random;
    process *engine;
    process *consumers[CONSUMER_COUNT];
} storm;

static size_t draw(storm *self, size_t limit) {
    return hop_random_next(&self->random) % limit;
}

static int64_t status_number(const char *destination, const char *name) {
    return number_at(destination_status(destination), name);
}

/* Two movers compete, so that one takes up what the other has lost. */
static void start_consumer(storm *self, size_t place) {
    self->consumers[place] = start_process(place == 0 ? WORDS(SESSION_COMMAND, "record", "ledger")
                                                      : WORDS(SESSION_COMMAND, "move"));
}

static void kill_consumer(storm *self, size_t place) {
    kill(self->consumers[place]->pid, SIGKILL);
    errors_of(finish_process(self->consumers[place]), 128 + SIGKILL);
}

static void kill_something(storm *self) {
    if (draw(self, 2) == 0) {
        kill_engine(self->engine);
        self->engine = start_engine(NULL);
        return;
    }
    size_t place = draw(self, CONSUMER_COUNT);
    kill_consumer(self, place);
    start_consumer(self, place);
}

static void await_progress(storm *self) {
    int64_t earlier_depth = status_number("queue.left", "depth");
    AWAIT(status_number("queue.left", "depth") > earlier_depth);
    hop_system_sleep_ms(draw(self, LONGEST_PAUSE_MS));
}

/* How often each number up to `published` has come. Place 0 counts any other. */
typedef struct {
    uint64_t published;
    uint64_t *counts;
} tally;

static tally new_tally(uint64_t published) {
    return (tally){published, HOP_NEW_ARRAY(test_arena(), uint64_t, published + 1)};
}

static void enter(tally entries, uint64_t number) {
    entries.counts[number <= entries.published ? number : 0]++;
}

static tally read_ledger(uint64_t published) {
    tally entries = new_tally(published);
    for (char *rest = read_whole(scratch_path("ledger")); *rest != '\0'; rest++)
        enter(entries, strtoull(rest, &rest, 10));
    return entries;
}

static tally drain(const char *queue, uint64_t published) {
    tally entries = new_tally(published);
    int64_t left = status_number(queue, "depth");
    hop_session *session = NULL;
    hop_received *received = NULL;
    bool is_subscribed =
        hop_session_open(&session, scratch_path(".twohop"),
                         HOP_SESSION(.mode = HOP_NO_ACKNOWLEDGE)) == HOP_CLIENT_OK &&
        hop_session_subscribe(session, queue, NULL) == HOP_CLIENT_OK;
    while (is_subscribed && left-- > 0 &&
           hop_session_receive(session, PATIENCE_MS, &received) == HOP_CLIENT_OK &&
           received != NULL) {
        const Probe__Job *job = hop_received_message(received, &probe__job__descriptor);
        enter(entries, job->count);
    }
    hop_session_close(session);
    return entries;
}

static void add_to_audit(audit *found, tally entries, bool may_repeat) {
    found->doubled += entries.counts[0];
    for (uint64_t number = 1; number <= entries.published; number++) {
        found->lost += entries.counts[number] == 0;
        found->doubled += !may_repeat && entries.counts[number] > 1;
    }
}

static audit drain_and_audit(storm *self, uint64_t published) {
    AWAIT(status_number("topic.news", "depth") == 0 &&
          status_number("subscription.moved", "depth") == 0 &&
          status_number("subscription.recorded", "depth") == 0);
    for (size_t place = 0; place < CONSUMER_COUNT; place++)
        kill_consumer(self, place);
    audit found = {.confirmed = published};
    add_to_audit(&found, drain("queue.left", published), false);
    add_to_audit(&found, drain("queue.right", published), false);
    add_to_audit(&found, read_ledger(published), true);
    stop_engine(self->engine);
    output_of(TWOHOP("verify"));
    return found;
}

Test(session_kills, sessions_lose_nothing_in_a_kill_storm) {
    storm self = {.random = seeded_random(), .engine = start_engine(MODULE)};
    write_scratch("ledger", "");
    for (size_t place = 0; place < CONSUMER_COUNT; place++)
        start_consumer(&self, place);
    AWAIT(count_of(output_of(TWOHOP("status", "--json")), "\"subscription.") == 2);
    process *publisher = start_process(WORDS(SESSION_COMMAND, "publish"));
    await_progress(&self);

    for (size_t count = 0; count < KILL_COUNT; count++) {
        /* Without this, the kill hits sessions that are still attaching. */
        if (draw(&self, 5) != 0)
            await_progress(&self);
        kill_something(&self);
    }
    kill(publisher->pid, SIGTERM);
    uint64_t published = strtoull(output_of(finish_process(publisher)), NULL, 10);
    expect_clean_audit(drain_and_audit(&self, published), "session-kills", KILL_COUNT);
}
