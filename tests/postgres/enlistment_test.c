/* What handlers can do with an enlisted database, and what becomes of their mistakes. */
#include "tests/postgres/enlisted.h"

SUITE(enlistment);

#define ONE_DELIVERY "retry: {max_failed_deliveries: 1}\n"

static int64_t depth_of(const char *destination) {
    return number_at(destination_status(destination), "depth");
}

Test(enlistment, caught_exception_rolls_back_the_callees_rows) {
    enlisted module = enlisted_start(ONE_DELIVERY A_THEN_B_THEN_C("style: sync", "style: sync"));
    send_job("a", "row(one 1) try(next(row(one 2) row(two 2) fail(no))) row(one 3)");
    send_job("b", "try(next(next(row(one 1)) fail(no))) next(row(one 2) next(row(two 2)))");
    send_job("c", "next(row(one 1) try(next(row(one 2) sql(one nonsense))) row(one 3))");
    send_job("d", "try(next(row(one 1) careless(one nonsense))) row(one 2)");
    wait_until_idle();
    EXPECT_TEXT(rows_in(&module, ONE), "a1 a3 b2 c1 c3 d2");
    EXPECT_TEXT(rows_in(&module, TWO), "b2");
    EXPECT_NUMBER(number_at(module_status(), "failed"), 0);
}

Test(enlistment, fault_keeps_the_callees_rows) {
    enlisted module = enlisted_start(A_ASKS_Q("q", "style: sync"));
    send_job("a", "try(ask(row(one 1) fault(no)))");
    wait_until_idle();
    EXPECT_TEXT(rows_in(&module, ONE), "a1");
}

Test(enlistment, failed_unit_leaves_no_row) {
    enlisted module = enlisted_start(QUICK_RETRIES A_THEN_QUEUE(""));
    send_job("a", "row(one) row(two) next() once(fail(no))");
    send_job("b", "row(one) next() reject(no)");
    wait_until_idle();
    EXPECT_TEXT(rows_in(&module, ONE), "a");
    EXPECT_TEXT(rows_in(&module, TWO), "a");
    EXPECT_NUMBER(depth_of("queue.done"), 1);
}

static const json_t *event_of(const char *script) {
    output_of(TWOHOP("failed", "discard", "--all"));
    send_job("x", script);
    wait_until_idle();
    EXPECT_NUMBER(depth_of("queue.done"), 0);
    return only_event();
}

Test(enlistment, handler_that_commits_by_itself_is_rejected) {
    enlisted module = enlisted_start(QUICK_RETRIES A_THEN_QUEUE(""));
    const char *scripts[] = {
        "row(one 1) sql(one commit) next()", "row(one 2) sql(one commit; begin) next()",
        "row(one 3) sql(one rollback) next()", "row(one 4) sql(one commit) fail(later)",
        "row(one 5) sql(one commit; begin; select 1/0)"};
    for (size_t index = 0; index < HOP_COUNT(scripts); index++) {
        const json_t *event = event_of(scripts[index]);
        EXPECT_CONTAINS(text_at(event, "error"), "committed or rolled back by a handler itself");
        EXPECT_NUMBER(number_at(event, "attempts"), 1);
    }
    EXPECT_TEXT(rows_in(&module, ONE), "x1 x2 x4 x5");
}

Test(enlistment, aborted_transaction_is_no_success) {
    enlisted module = enlisted_start(ONE_DELIVERY A_THEN_QUEUE(""));
    const json_t *event = event_of("row(two) row(one) careless(one select 1/0) next()");
    EXPECT_CONTAINS(text_at(event, "error"), "database \"one\" was left aborted");
    EXPECT_CONTAINS(text_at(event, "error"), "division by zero");
    EXPECT_TEXT(rows_in(&module, TWO), "");
}

Test(enlistment, branch_that_cannot_be_prepared_takes_the_others_along) {
    enlisted module = enlisted_start(ONE_DELIVERY A_THEN_QUEUE(""));
    run_sql(module.urls[TWO], "alter table rows add unique (text) initially deferred");
    const json_t *event = event_of("row(one) row(two) row(two) next()");
    EXPECT_CONTAINS(text_at(event, "error"), "database \"two\" cannot be prepared: duplicate key");
    AWAIT(*prepared_in(module.server) == '\0');
    EXPECT_TEXT(rows_in(&module, ONE), "");
}

Test(enlistment, branch_of_a_handler_that_sets_a_role_commits) {
    enlisted module = enlisted_open(PREPARED_TRANSACTIONS);
    run_sql(module.urls[ONE],
            "create role tenant; create role app login password 'app' in role tenant; "
            "grant all on rows to tenant; create table checks (role text); "
            "grant all on checks to tenant; "
            "create function note() returns trigger language plpgsql as "
            "'begin insert into checks values (current_user); return null; end'; "
            "create constraint trigger noted after insert on rows initially deferred "
            "for each row execute function note()");
    start_engine(text_of("databases: {one: '%s'}\n" LONE_A(""),
                         database_url("app:app", module.server->port, "postgres")));
    send_job("a", "sql(one set local role tenant) row(one)");
    wait_until_idle();
    EXPECT_TEXT(rows_in(&module, ONE), "a");
    EXPECT_TEXT(run_sql(module.urls[ONE], "select role from checks"), "tenant");
}

Test(enlistment, unknown_database_gets_a_hint) {
    enlisted_start(A_THEN_QUEUE(""));
    EXPECT_CONTAINS(text_at(event_of("row(ome)"), "error"), "Did you mean \"one\"?");
}

Test(enlistment, next_message_sees_the_rows) {
    enlisted module =
        enlisted_start("components:\n"
                       "  a: {implementation: relay, key: label, references: {next: b}}\n"
                       "  b: {implementation: leaf, style: async}\n"
                       "  q: {implementation: answerer}\n"
                       "exports: {in: {target: a}, ask: {target: q}}\n");
    send_until_held(&module, ONE, "commit prepared", HOLD_THE_STATEMENT,
                    job_line("key", "row(one) next(rows(one))"));
    send_job("key", "rows(one)");
    send_job("other", "say(meanwhile)");
    AWAIT(logged(module.engine, "said meanwhile") == 1);
    EXPECT_NUMBER(logged(module.engine, "ran key"), 1);
    commit_relay_release(module.relays[ONE]);
    wait_until_idle();
    EXPECT_NUMBER(logged(module.engine, "key sees 1 rows"), 2);

    commit_relay_spoil(module.relays[TWO], "commit prepared", HOLD_THE_STATEMENT, false);
    process *call =
        start_process(WORDS(TWOHOP_COMMAND, "call", "ask", "Ask", job_line("call", "row(two)")));
    AWAIT(commit_relay_has_spoilt(module.relays[TWO]));
    EXPECT_NUMBER(number_at(module_status(), "in_doubt"), 1);
    cr_expect(is_alive(call->pid));
    commit_relay_release(module.relays[TWO]);
    EXPECT_CONTAINS(output_of(finish_process(call)), "forty-two");
    EXPECT_TEXT(rows_in(&module, TWO), "call");
}

Test(enlistment, few_prepared_transactions_cost_no_attempt) {
    enlisted module = enlisted_open("max_prepared_transactions=4");
    module.engine = start_engine(text_of("%s" LONE_A(""), module.setting));
    send_job("first", "row(one) row(two)");
    wait_until_idle();
    send_jobs("in", 200, "more", "row(one) row(two)");
    wait_until_idle();
    EXPECT_NUMBER(logged(module.engine, "ran more"), 200);
}

Test(enlistment, mistake_in_a_url_shows_no_password) {
    const char *mistakes = mistakes_of("databases: {one: 'mysql://me:hush@host/db'}\n" LONE_A(""));
    EXPECT_CONTAINS(mistakes, "database \"one\"");
    EXPECT_LACKS(mistakes, "hush");
}
