/* Enlisted databases, when a worker, the engine or the server goes down. */
#include "runtime/base/text.h"
#include "tests/postgres/enlisted.h"

#include <signal.h>
#include <stdlib.h>

SUITE(enlistment_recovery);

#define PATIENT "retry: {max_failed_deliveries: 100, delay: 10ms, factor: 1}\n"
#define BOTH "row(one) row(two) next()"

typedef struct {
    int database;
    commit_mishap mishap;
    const char *mark;
} step;

static const step steps[] = {
    {TWO, HOLD_THE_ANSWER, "insert into"},         {ONE, HOLD_THE_STATEMENT, "prepare transaction"},
    {ONE, HOLD_THE_ANSWER, "prepare transaction"}, {TWO, HOLD_THE_STATEMENT, "prepare transaction"},
    {TWO, HOLD_THE_ANSWER, "prepare transaction"}, {TWO, HOLD_THE_STATEMENT, "commit prepared"},
    {TWO, HOLD_THE_ANSWER, "commit prepared"},
};

static void kill_the_worker(enlisted *self) {
    run_shell("pkill -KILL -P %d", self->engine->pid);
}

static void kill_the_engine(enlisted *self) {
    kill_engine(self->engine);
    self->engine = start_engine(NULL);
}

static void kill_the_database(enlisted *self) {
    database_kill(self->server);
    database_start_again(self->server);
}

static void expect_each_once(const enlisted *self, size_t count) {
    wait_until_idle();
    for (int database = ONE; database < DATABASE_COUNT; database++)
        EXPECT_TEXT(run_sql(self->urls[database],
                            "select count(*) || ' ' || count(distinct text) from rows"),
                    text_of("%zu %zu", count, count));
    EXPECT_NUMBER(number_at(destination_status("queue.done"), "depth"), count);
    AWAIT(*prepared_in(self->server) == '\0');
}

static size_t prepared_count(const enlisted *self) {
    return count_of(prepared_in(self->server), "twohop:");
}

/* The engine is left stopped, with the outcome in its pipe. */
static void prepare_unheard(const enlisted *self, const char *label) {
    send_until_held(self, ONE, "prepare transaction", HOLD_THE_ANSWER, job_line(label, BOTH));
    kill(self->engine->pid, SIGSTOP);
    commit_relay_release(self->relays[ONE]);
    AWAIT(prepared_count(self) == 2);
}

Test(enlistment_recovery, enlisted_database_commits_with_the_unit) {
    static void (*const kills[])(enlisted *) = {kill_the_worker, kill_the_engine,
                                                kill_the_database};
    enlisted module = enlisted_start(PATIENT A_THEN_QUEUE(""));
    size_t count = 0;
    for (size_t victim = 0; victim < HOP_COUNT(kills); victim++) {
        for (const step *at = steps; at < steps + HOP_COUNT(steps); at++) {
            send_until_held(&module, at->database, at->mark, at->mishap,
                            job_line(text_of("%zu", ++count), BOTH));
            kills[victim](&module);
            commit_relay_release(module.relays[at->database]);
            expect_each_once(&module, count);
        }
        prepare_unheard(&module, text_of("%zu", ++count));
        kills[victim](&module);
        kill(module.engine->pid, SIGCONT);
        expect_each_once(&module, count);
    }
    stop_engine(module.engine);
    output_of(TWOHOP("verify"));
}

static const char *plant(const enlisted *self, const char *name) {
    run_sql(self->urls[ONE], "begin; insert into rows values ('planted'); prepare transaction '%s'",
            name);
    return name;
}

Test(enlistment_recovery, recovery_touches_only_its_own_branches) {
    enlisted module = enlisted_start(PATIENT A_THEN_QUEUE(""));
    kill_the_engine(&module);
    send_until_held(&module, TWO, "prepare transaction", HOLD_THE_STATEMENT,
                    job_line("live", BOTH));
    const char *live = prepared_in(module.server);
    const char *store = text_of("%.23s", live);
    cr_assert(hop_text_starts_with(live, text_of("%s:2:", store)), "it is named %s", live);

    const char *spared[] = {live, plant(&module, "stranger"),
                            plant(&module, "twohop:0000000000000002:1:1:0"),
                            plant(&module, text_of("%s:3:1:0", store))};
    for (int epoch = 1; epoch <= 2; epoch++) {
        const char *abandoned = plant(&module, text_of("%s:%d:77:0", store, epoch));
        AWAIT(strstr(prepared_in(module.server), abandoned) == NULL);
    }
    for (size_t index = 0; index < HOP_COUNT(spared); index++)
        EXPECT_CONTAINS(prepared_in(module.server), spared[index]);
    EXPECT_NUMBER(logged(module.engine, "from a later start of this store"), 1);

    commit_relay_release(module.relays[TWO]);
    wait_until_idle();
    EXPECT_TEXT(rows_in(&module, ONE), "live");
    EXPECT_LACKS(prepared_in(module.server), live);
}

Test(enlistment_recovery, database_outage_holds_the_destination) {
    enlisted module = enlisted_start(
        "retry: {max_failed_deliveries: 1, delay: 20ms, max_delay: 200ms}\n" A_THEN_QUEUE(
            "style: async"));
    send_job("before", BOTH);
    wait_until_idle();
    database_stop(module.server);
    for (int number = 0; number < 3; number++)
        send_job(text_of("%d", number), BOTH);
    AWAIT(hop_text_equals(text_at(destination_status("component.a"), "state"), "held"));
    EXPECT_CONTAINS(output_of(TWOHOP("status")), "database \"one\" is unavailable");
    database_start_again(module.server);
    expect_each_once(&module, 4);
    EXPECT_LACKS(stop_engine(module.engine), DATABASE_PASSWORD);

    database_stop(module.server);
    module.server->settings = NULL;
    database_start_again(module.server);
    const char *refusal = errors_of(TWOHOP("run", "module.yaml"), 1);
    EXPECT_CONTAINS(refusal, "database \"one\"");
    EXPECT_CONTAINS(refusal, "max_prepared_transactions");
}

Test(enlistment_recovery, decided_unit_waits_for_its_database_in_plain_view) {
    enlisted module = enlisted_start(A_THEN_QUEUE(""));
    send_until_held(&module, TWO, "commit prepared", HOLD_THE_STATEMENT, job_line("a", BOTH));
    database_kill(module.server);
    commit_relay_release(module.relays[TWO]);
    AWAIT(strstr(output_of(TWOHOP("transactions", "list")), "database \"") != NULL);
    const json_t *unit = parse_json(output_of(TWOHOP("transactions", "list", "--json")));
    EXPECT_TEXT(text_at(unit, "state"), "committing");
    EXPECT_CONTAINS(errors_of(TWOHOP("transactions", "rollback", text_at(unit, "id")), 1),
                    "not decided by hand");
    stop_engine(module.engine);
    output_of(TWOHOP("verify"));
    EXPECT_NUMBER(number_at(module_status(), "in_doubt"), 1);

    write_descriptor(A_THEN_QUEUE(""));
    EXPECT_CONTAINS(errors_of(TWOHOP("run", "module.yaml"), 1), "no longer has the database one");
    module.engine = start_engine(text_of("%s" A_THEN_QUEUE(""), module.setting));
    database_start_again(module.server);
    expect_each_once(&module, 1);
    EXPECT_NUMBER(logged(module.engine, "ran a"), 0);
}

Test(enlistment_recovery, orderly_stop_leaves_no_branch_prepared) {
    enlisted module = enlisted_start(A_THEN_QUEUE(""));
    send_jobs("in", 2000, "a", BOTH);
    AWAIT(*rows_in(&module, TWO) != '\0');
    stop_engine(module.engine);
    EXPECT_TEXT(prepared_in(module.server), "");
    EXPECT_NUMBER(count_of(rows_in(&module, ONE), "a"),
                  number_at(destination_status("queue.done"), "depth"));
}
