/* Handlers that take their worker down. */
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

SUITE(crashes);

#define ONE_TRY "retry: {max_failed_deliveries: 1}\n"

static void expect_crash(const char *script, const char *cause, const char *function) {
    send_job("", text_of("next(%s)", script));
    wait_until_idle();

    const json_t *event = only_event();
    EXPECT_TEXT(text_at(event, "reason"), "crash");
    EXPECT_TEXT(text_at(event, "component"), "b");
    EXPECT_CONTAINS(text_at(event, "error"), cause);
    const char *backtrace = text_at(attempt_of(event, 0), "backtrace");
    EXPECT_CONTAINS(backtrace,
                    text_of("%s at " SOURCE_DIR "/tests/support/probe/mishaps.c:", function));
    EXPECT_NUMBER(strlen(text_at(attempt_of(event, 0), "build")), 40);
    output_of(TWOHOP("failed", "discard", "--all"));
}

Test(crashes, crash_is_a_system_exception) {
    process *engine = start_engine(ONE_TRY A_THEN_B(""));
    expect_crash("segfault", "SIGSEGV", "segfault");
    expect_crash("abort", "SIGABRT", "call_abort");
    expect_crash("overflow", "SIGSEGV", "descend");
    expect_crash("exit", "exited with status 3", "call_exit");

    send_job("", "say(still here)");
    wait_until_idle();
    EXPECT_CONTAINS(stop_engine(engine), "said still here");
}

/* Only a handler that is known to be quick gets its deliveries in batches. */
static void warm_up(void) {
    send_jobs("in", 300, "warm", "");
    wait_until_idle();
}

Test(crashes, only_the_culprit_is_charged) {
    process *engine = start_engine(QUICK_RETRIES "workers: {max: 1}\n" LONE_A(""));
    warm_up();
    send_lines(text_of("%s%s%s", repeated(job_line("before", ""), 50),
                       job_line("culprit", "vanish"), repeated(job_line("behind", ""), 50)));
    wait_until_idle();

    EXPECT_NUMBER(number_at(only_event(), "attempts"), 6);
    const char *log = stop_engine(engine);
    EXPECT_NUMBER(count_of(log, "ran before "), 50);
    EXPECT_NUMBER(count_of(log, "ran behind "), 50);
    EXPECT_NUMBER(count_of(log, "ran behind export.in#1\n"), 50);
}

Test(crashes, hung_handler_is_killed_at_its_timeout) {
    process *engine = start_engine(QUICK_RETRIES "workers: {max: 1}\n" LONE_A(
        "timeout: 2s, retry: {max_failed_deliveries: 2}"));
    warm_up();
    send_lines(
        text_of("%s%s", job_line("hung", "pid await"), repeated(job_line("behind", ""), 20)));

    AWAIT(logged(engine, "attempt 1 failed (timeout") == 1);
    cr_expect_not(is_alive((pid_t)strtol(strstr(log_of(engine), "pid ") + 4, NULL, 10)));
    wait_until_idle();

    const json_t *event = only_event();
    EXPECT_TEXT(text_at(event, "reason"), "timeout");
    EXPECT_NUMBER(number_at(event, "attempts"), 3);
    EXPECT_CONTAINS(text_at(attempt_of(event, 0), "backtrace"), "await at ");
    EXPECT_NUMBER(count_of(stop_engine(engine), "ran behind export.in#1\n"), 20);
}
