/* The ledger sample, with SIGKILL for a worker, the engine or the database in mid-work. */
#include "runtime/base/clock.h"
#include "tests/crash/load.h"
#include "tests/support/database.h"
#include "tests/support/module.h"

#include <stdlib.h>

SUITE(ledger_kills);

#define KILL_COUNT 200
#define TRANSFERS_PER_KILL 50
#define TRANSFER_COUNT (KILL_COUNT * TRANSFERS_PER_KILL)
#define ACCOUNT_COUNT 100
#define OPENING_CENTS 1000000 /* Every transfer is covered, in any order. */
#define LARGEST_CENTS 100
#define LONGEST_PAUSE_MS 20

typedef struct {
    hop_random random;
    database_server *server;
    process *engine;
    size_t sent_count;
    int64_t balances[ACCOUNT_COUNT];
} bank;

static size_t draw(bank *self, size_t limit) {
    return hop_random_next(&self->random) % limit;
}

static void open_bank(bank *self) {
    static const char *const settings[] = {PREPARED_TRANSACTIONS, NULL};
    *self = (bank){.random = seeded_random(), .server = database_start(settings)};
    run_sql(self->server->url, "%s insert into accounts select generate_series(0, %d), %d",
            read_whole(LEDGER_SOURCES "/schema.sql"), ACCOUNT_COUNT - 1, OPENING_CENTS);
    setenv("BANK_URL", self->server->url, true);
    write_scratch("module.yaml",
                  text_of("%slibrary: " LEDGER_LIBRARY "\nworkers: {max: 3}\n"
                          "retry: {max_failed_deliveries: 1000, delay: 5ms, factor: 1}\n",
                          read_whole(LEDGER_SOURCES "/module.yaml")));
    self->engine = start_engine(NULL);
}

static void send_transfers(bank *self) {
    const char *lines = "";
    for (size_t count = 0; count < TRANSFERS_PER_KILL; count++) {
        size_t payer = draw(self, ACCOUNT_COUNT);
        size_t payee = (payer + 1 + draw(self, ACCOUNT_COUNT - 1)) % ACCOUNT_COUNT;
        int cents = 1 + (int)draw(self, LARGEST_CENTS);
        self->balances[payer] -= cents;
        self->balances[payee] += cents;
        lines = text_of("%s{\"id\":\"%zu\",\"payer\":\"%zu\",\"payee\":\"%zu\",\"cents\":%d}\n",
                        lines, ++self->sent_count, payer, payee, cents);
    }
    output_of(TWOHOP("send", "transfers", "Post", "--file", write_scratch("more.jsonl", lines)));
}

static size_t entry_count(const bank *self) {
    return strtoul(run_sql(self->server->url, "select count(*) from entries"), NULL, 10);
}

static void kill_the_worker(bank *self) {
    AWAIT(kill_a_worker(self->engine));
}

static void kill_the_engine(bank *self) {
    kill_engine(self->engine);
    self->engine = start_engine(NULL);
}

static void kill_the_database(bank *self) {
    database_kill(self->server);
    database_start_again(self->server);
}

static const char *expected_balances(const bank *self) {
    const char *text = "";
    for (size_t account = 0; account < ACCOUNT_COUNT; account++)
        text = text_of("%s%d ", text, (int)(OPENING_CENTS + self->balances[account]));
    return text;
}

/* Five kills in a row may make an innocent message a failed event before its time. */
static void drain(void) {
    wait_until_idle();
    output_of(TWOHOP("failed", "resubmit", "--all"));
    wait_until_idle();
}

Test(ledger_kills, ledger_applies_each_transfer_once_in_a_kill_storm) {
    static void (*const kills[])(bank *) = {kill_the_worker, kill_the_engine, kill_the_database};
    bank self;
    open_bank(&self);
    size_t busy_count = 0;
    for (size_t count = 0; count < KILL_COUNT; count++) {
        size_t earlier_count = entry_count(&self);
        send_transfers(&self);
        size_t later_count = 0;
        AWAIT((later_count = entry_count(&self)) > earlier_count);
        busy_count += later_count < self.sent_count;
        hop_system_sleep_ms(draw(&self, LONGEST_PAUSE_MS));
        kills[draw(&self, HOP_COUNT(kills))](&self);
    }
    cr_expect_gt(busy_count, KILL_COUNT / 4, "most kills have met an idle module");
    drain();
    stop_engine(self.engine);
    output_of(TWOHOP("verify"));

    const char *url = self.server->url;
    EXPECT_TEXT(prepared_in(self.server), "");
    EXPECT_TEXT(
        run_sql(url, "select string_agg(cents || ' ', '' order by name::int) from accounts"),
        expected_balances(&self));
    EXPECT_NUMBER(number_at(destination_status("queue.receipts"), "depth"), TRANSFER_COUNT);
    uint64_t distinct_count =
        strtoul(run_sql(url, "select count(distinct transfer) from entries"), NULL, 10);
    expect_clean_audit((audit){.confirmed = self.sent_count,
                               .lost = self.sent_count - distinct_count,
                               .doubled = entry_count(&self) - distinct_count},
                       "ledger-kills", KILL_COUNT);
}
