/* How deliveries share the workers. A script's `await(go)` blocks until the test writes "go". */
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

SUITE(pool);

#define TWO_EXPORTS(a_keys)                                                                        \
    "components:\n"                                                                                \
    "  a: {implementation: leaf, " a_keys "}\n"                                                    \
    "  b: {implementation: leaf}\n"                                                                \
    "exports: {in: {target: a}, side: {target: b}}\n"

static int64_t worker_count(void) {
    return number_at(module_status(), "workers");
}

/* By the time that this has come through, the pool has given out all that it was going to. */
static void pass_one_by_the_side(const process *engine) {
    size_t earlier_count = logged(engine, "said passed");
    send_jobs("side", 1, "side", "nap(300) say(passed)");
    AWAIT(logged(engine, "said passed") > earlier_count);
}

Test(pool, slow_message_delays_no_other) {
    process *engine = start_engine("workers: {max: 6}\n" LONE_A(""));
    send_jobs("in", 300, "warm", "");
    wait_until_idle();

    send_lines(text_of("%s%s", repeated(job_line("slow", "await(go)"), 4),
                       repeated(job_line("behind", ""), 100)));
    AWAIT(logged(engine, "ran behind export.in#1\n") == 100);
    AWAIT(logged(engine, "ran slow") == 4);
    cr_expect_geq(worker_count(), 5);
    cr_expect_leq(worker_count(), 6);

    write_scratch("go", "");
    AWAIT(worker_count() == 1);
    EXPECT_NUMBER(number_at(destination_status("export.in"), "completed"), 404);
    stop_engine(engine);
}

Test(pool, no_destination_takes_the_whole_pool) {
    process *engine = start_engine("workers: {max: 4}\n" TWO_EXPORTS(""));
    send_jobs("in", 50, "hung", "await(go)");
    AWAIT(logged(engine, "ran hung") >= 3);
    pass_one_by_the_side(engine);
    pass_one_by_the_side(engine);
    EXPECT_NUMBER(logged(engine, "ran hung"), 3);

    write_scratch("go", "");
    wait_until_idle();
    stop_engine(engine);
}

Test(pool, component_that_hangs_on_both_hops_leaves_a_worker) {
    process *engine = start_engine("workers: {max: 4}\nretry: {delay: 300ms}\n" TWO_EXPORTS(""));
    send_job("rerouted", "once(fail) await(go)");
    AWAIT(logged(engine, "attempt 1 failed") == 1);
    send_jobs("in", 50, "hung", "await(go)");
    AWAIT(logged(engine, "rerouted to") == 1 && logged(engine, "ran hung") >= 2);
    pass_one_by_the_side(engine);
    pass_one_by_the_side(engine);
    kill_engine(engine);
}

Test(pool, bypass_obeys_the_target) {
    process *engine = start_engine(QUICK_RETRIES TWO_EXPORTS("concurrency: 2"));
    send_jobs("in", 10, "held", "await(go)");
    AWAIT(logged(engine, "ran held export.in#1") >= 2);
    pass_one_by_the_side(engine);
    EXPECT_NUMBER(logged(engine, "ran held"), 2);
    write_scratch("go", "");
    wait_until_idle();
    stop_engine(engine);

    engine = start_engine(TWO_EXPORTS("timeout: 100ms"));
    send_job("hung", "await");
    AWAIT(logged(engine, "export.in a: attempt 1 failed (timeout") == 1);
    kill_engine(engine);
}

Test(pool, concurrency_counts_the_bypass_and_the_queue_together) {
    process *engine = start_engine(QUICK_RETRIES TWO_EXPORTS("concurrency: 1"));
    send_job("retried", "once(fail) await(go)");
    AWAIT(logged(engine, "ran retried component.a#2") == 1);
    send_job("fresh", "");
    pass_one_by_the_side(engine);
    EXPECT_NUMBER(logged(engine, "ran fresh"), 0);

    write_scratch("go", "");
    wait_until_idle();
    EXPECT_CONTAINS(stop_engine(engine), "ran fresh export.in#1\n");
}

Test(pool, failed_open_charges_no_message) {
    process *engine = start_engine("components:\n"
                                   "  a: {implementation: relay, references: {next: gate}}\n"
                                   "  gate: {properties: {key: key, width: 3}}\n"
                                   "  b: {implementation: leaf}\n"
                                   "exports: {in: {target: a}, side: {target: b}}\n");
    send_job("patient", "next()");
    AWAIT(logged(engine, "open failed (retry in 200ms): the gate is locked") == 1);
    pass_one_by_the_side(engine);
    const json_t *blocked = destination_status("export.in");
    EXPECT_TEXT(text_at(blocked, "state"), "blocked");
    EXPECT_CONTAINS(text_at(blocked, "error"), "the gate is locked");

    write_scratch("key", "");
    wait_until_idle();
    const char *log = stop_engine(engine);
    EXPECT_CONTAINS(log, "gate 3 wide");
    EXPECT_NUMBER(count_of(log, "ran patient"), 2);
    EXPECT_NUMBER(count_of(log, "ran patient export.in#1\n"), 2);
}

#define GATE_BEHIND_A(properties)                                                                  \
    "components:\n"                                                                                \
    "  a: {implementation: relay, references: {next: gate}}\n"                                     \
    "  gate: {properties: {key: key, " properties "}}\n" EXPORT_IN

Test(pool, open_that_fails_in_new_workers_leaves_the_old_ones_running) {
    write_scratch("key", "");
    process *engine = start_engine(GATE_BEHIND_A("takes_key: true"));
    send_jobs("in", 8, "", "nap(100) next()");
    wait_until_idle();
    EXPECT_TEXT(text_at(destination_status("export.in"), "state"), "active");
    const char *log = stop_engine(engine);
    EXPECT_CONTAINS(log, "open failed (retry in 200ms)");
    EXPECT_LACKS(log, "open succeeded");
}

Test(pool, open_does_not_count_against_a_timeout) {
    write_scratch("key", "");
    process *engine =
        start_engine("components:\n"
                     "  a: {implementation: relay, references: {next: gate}, timeout: 1s}\n"
                     "  gate: {properties: {key: key, opening_ms: 1200}, timeout: 1s}\n" EXPORT_IN);
    send_jobs("in", 20, "", "nap(100) next()");
    wait_until_idle();
    EXPECT_LACKS(stop_engine(engine), "failed");
}

Test(pool, open_that_hangs_is_shown) {
    process *engine = start_engine(GATE_BEHIND_A("opening_ms: 1000000"));
    EXPECT_CONTAINS(text_at(destination_status("export.in"), "error"),
                    "the open of component \"gate\" has not returned");
    kill_engine(engine);
}

Test(pool, library_that_does_not_load_stops_run) {
    write_scratch("libprobe.so", repeated("This is no library. ", 10));
    write_scratch("module.yaml", "module: probe\n" LONE_A(""));
    const char *errors = errors_of(TWOHOP("run", "module.yaml"), 2);
    EXPECT_CONTAINS(errors, "module.yaml:1:9: the library does not load");
    EXPECT_CONTAINS(errors, "invalid ELF header");

    write_scratch("module.yaml", "module: absent\n" LONE_A(""));
    EXPECT_CONTAINS(errors_of(TWOHOP("run", "module.yaml"), 2), "libabsent.so: No such file");
}
