#include "tests/crash/load.h"

#include "runtime/base/clock.h"
#include "runtime/base/text.h"
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define LONGEST_PAUSE_MS 60

hop_random seeded_random(void) {
    const char *seed = getenv("TWOHOP_SEED");
    return (hop_random){.state = seed == NULL ? 1 : strtoull(seed, NULL, 10)};
}

bool kill_a_worker(const process *engine) {
    const char *workers = run_shell("pgrep -P %d | shuf -n 1", engine->pid).output;
    pid_t worker = (pid_t)strtol(workers, NULL, 10);
    return worker > 0 && kill(worker, SIGKILL) == 0;
}

size_t load_draw(load *self, size_t limit) {
    return hop_random_next(&self->random) % limit;
}

void load_start_producer(load *self, size_t place) {
    static const char *const windows[PRODUCERS_AT_ONCE] = {"1", "16", "256"};
    const char *number = text_of("%zu", self->producer_count);
    producer started = {.count_path =
                            write_scratch_bytes(text_of("count-%s", number),
                                                hop_bytes_at(&(uint64_t){0}, sizeof(uint64_t)))};
    started.process = start_process(
        WORDS(PRODUCER_COMMAND, self->endpoint, number, windows[place], started.count_path));
    AWAIT(*read_whole(started.process->output_path) != '\0');
    self->running[place] = self->producer_count;
    HOP_PUSH(test_arena(), self->producers, self->producer_count, started);
}

const char *load_descriptor(const char *endpoint) {
    return text_of("listen: {zmq: \"%s\"}\n"
                   "retry: {max_failed_deliveries: 1000, delay: 1ms, factor: 1}\n"
                   "workers: {min: 2, max: 3}\n" A_THEN_B("style: async, max_depth: 300"),
                   endpoint);
}

load *load_start_on(process *engine, const char *endpoint) {
    load *self = HOP_NEW(test_arena(), load);
    self->random = seeded_random();
    self->endpoint = endpoint;
    self->engine = engine;
    for (size_t place = 0; place < PRODUCERS_AT_ONCE; place++)
        load_start_producer(self, place);
    return self;
}

load *load_start(void) {
    const char *endpoint = text_of("tcp://127.0.0.1:%d", free_port());
    return load_start_on(start_engine(load_descriptor(endpoint)), endpoint);
}

static uint64_t confirmed_to(const producer *one) {
    uint64_t count = 0;
    memcpy(&count, read_whole(one->count_path), sizeof count);
    return count;
}

uint64_t load_confirmed(const load *self) {
    uint64_t count = 0;
    for (size_t index = 0; index < self->producer_count; index++)
        count += confirmed_to(&self->producers[index]);
    return count;
}

void load_await_progress(load *self) {
    uint64_t earlier_count = load_confirmed(self);
    AWAIT(load_confirmed(self) > earlier_count);
    hop_system_sleep_ms(load_draw(self, LONGEST_PAUSE_MS));
}

void load_kill_producer(load *self, size_t place) {
    producer *victim = &self->producers[self->running[place]];
    kill(victim->process->pid, SIGKILL);
    errors_of(finish_process(victim->process), 128 + SIGKILL);
    victim->was_killed = true;
}

void load_stop_producers(load *self) {
    for (size_t place = 0; place < PRODUCERS_AT_ONCE; place++)
        kill(self->producers[self->running[place]].process->pid, SIGTERM);
    for (size_t place = 0; place < PRODUCERS_AT_ONCE; place++)
        output_of(finish_process(self->producers[self->running[place]].process));
}

/* How often each sequence number of one producer is in the ledger. */
typedef struct {
    uint64_t *counts;
    size_t size;
} account;

static void enter(account *accounts, const char *entry) {
    char *slash = NULL;
    account *owner = &accounts[strtoull(entry, &slash, 10)];
    cr_assert_eq(*slash, '/', "this is no entry: %.200s", entry);
    uint64_t sequence = strtoull(slash + 1, NULL, 10);
    while (owner->size <= sequence)
        HOP_PUSH(test_arena(), owner->counts, owner->size, 0);
    owner->counts[sequence]++;
}

/* Five kills in a row may make an innocent message a failed event before its time. */
static const char *read_ledger(void) {
    wait_until_idle();
    output_of(run_shell("$TWOHOP failed list --json | sed -n "
                        "'/\"reason\":\"crash\"/s/.*\"id\":\"\\([^\"]*\\).*/\\1/p' | xargs -r "
                        "$TWOHOP failed resubmit"));
    wait_until_idle();
    return output_of(run_shell("$TWOHOP failed list --json | sed 's/.*\"error\":\"//'"));
}

static void settle_account(const producer *owner, const account *entries, audit *found) {
    uint64_t confirmed = confirmed_to(owner);
    found->confirmed += confirmed;
    for (uint64_t sequence = 1; sequence <= confirmed || sequence < entries->size; sequence++) {
        uint64_t count = sequence < entries->size ? entries->counts[sequence] : 0;
        uint64_t most = sequence <= confirmed || owner->was_killed;
        found->lost += count == 0; /* They are stored in order, so a gap is a loss as well. */
        found->doubled += count > most ? count - most : 0;
    }
}

audit load_audit(load *self) {
    account *accounts = HOP_NEW_ARRAY(test_arena(), account, self->producer_count);
    for (const char *line = read_ledger(); *line != '\0'; line = strchr(line, '\n') + 1)
        enter(accounts, line);
    stop_engine(self->engine);
    output_of(TWOHOP("verify"));

    audit found = {0};
    for (size_t index = 0; index < self->producer_count; index++)
        settle_account(&self->producers[index], &accounts[index], &found);
    return found;
}

void expect_clean_audit(audit found, const char *fault, size_t fault_count) {
    cr_assert_gt(found.confirmed, 0);
    cr_assert(found.lost == 0 && found.doubled == 0,
              "of %" PRIu64 " confirmed, %" PRIu64 " are lost and %" PRIu64 " doubled",
              found.confirmed, found.lost, found.doubled);
    output_of(run_shell("echo %s %zu %" PRIu64 " >>\"${TWOHOP_TALLY:-/dev/null}\"", fault,
                        fault_count, found.confirmed));
}
