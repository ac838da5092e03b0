/* Handlers that harm their worker, or the whole machine. */
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

#include <signal.h>

SUITE(containment);

/* How many workers have logged their pid on a line that matches `pattern`. */
static int64_t count_workers(const process *engine, const char *pattern) {
    const char *pids = output_of(
        run_shell("grep -E '%s: pid ' %s | sed 's/.* //' | sort -u", pattern, engine->errors_path));
    return (int64_t)count_of(pids, "\n");
}

static void expect_workers(const char *limits, const char *script, int64_t worker_count) {
    process *engine = start_engine(text_of("workers: {max: 1, %s}\n" LONE_A(""), limits));
    send_jobs("in", 12, "", script);
    wait_until_idle();
    EXPECT_NUMBER(count_workers(engine, ""), worker_count);
    const char *log = stop_engine(engine);
    EXPECT_NUMBER(count_of(log, " export.in#1\n"), 12);
    EXPECT_LACKS(log, "failed");
}

Test(containment, leaky_library_is_contained) {
    expect_workers("max_memory: 300MiB", "pid", 1);
    expect_workers("max_memory: 300MiB", "pid leak(170) nap(5)", 6);
    expect_workers("max_deliveries: 5", "pid", 3);
}

Test(containment, isolated_component_shares_its_workers_with_no_other) {
    process *engine = start_engine(
        "workers: {max: 2}\n" A_THEN_B_THEN_C("style: async, isolated: true", "style: async"));
    send_jobs("in", 30, "", "pid next(pid next(pid))");
    wait_until_idle();
    EXPECT_NUMBER(logged(engine, ": pid "), 90);
    EXPECT_NUMBER(count_workers(engine, " b") + count_workers(engine, " [ac]"),
                  count_workers(engine, ""));
    stop_engine(engine);
}

Test(containment, isolated_component_cannot_be_called_directly) {
    write_descriptor(A_THEN_B("style: sync, isolated: true"));
    EXPECT_CONTAINS(errors_of(TWOHOP("check", "module.yaml"), 2), "isolated");

    process *engine = start_engine(A_THEN_B("style: async, isolated: true"));
    send_job("", "next_sync()");
    wait_until_idle();
    EXPECT_CONTAINS(text_at(only_event(), "error"), "\"b\" is isolated");
    stop_engine(engine);
}

Test(containment, engine_killer_is_isolated) {
    process *engine = start_engine(LONE_A(""));
    send_job("bystander", "await(go)");
    AWAIT(logged(engine, "ran bystander") == 1);
    send_job("killer", "await(now) kill_engine");
    write_scratch("now", "");
    errors_of(finish_process(engine), 128 + SIGKILL);

    errors_of(TWOHOP("run", "module.yaml"), 128 + SIGKILL);
    write_scratch("go", "");
    for (size_t count = 0; count < 3; count++)
        EXPECT_CONTAINS(errors_of(TWOHOP("run", "module.yaml"), 128 + SIGKILL), "runs alone");

    engine = start_engine(NULL);
    wait_until_idle();
    const json_t *event = only_event();
    EXPECT_TEXT(text_at(event, "reason"), "crash");
    EXPECT_TEXT(text_at(json_object_get(event, "payload"), "label"), "killer");
    EXPECT_NUMBER(number_at(destination_status("component.a"), "completed"), 1);
    EXPECT_LACKS(stop_engine(engine), "ran killer");
}

Test(containment, worker_that_writes_garbage_harms_only_its_message) {
    process *engine = start_engine(QUICK_RETRIES LONE_A(""));
    send_lines(text_of("%s%s", job_line("scribbler", "scribble(this is not a frame)"),
                       repeated(job_line("other", ""), 50)));
    wait_until_idle();
    EXPECT_CONTAINS(text_at(only_event(), "error"), "wrote garbage");
    const char *log = stop_engine(engine);
    EXPECT_NUMBER(count_of(log, "attempt 1 failed"), 1);
    EXPECT_NUMBER(number_at(destination_status("export.in"), "completed") +
                      number_at(destination_status("component.a"), "completed"),
                  50);
}
