/* The engine's end, orderly or not, and what it means for workers and messages. */
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

#include <signal.h>

SUITE(stopping);

static pid_t await_worker(const process *engine) {
    AWAIT(logged(engine, ": pid ") > 0);
    return (pid_t)strtol(strstr(log_of(engine), ": pid ") + strlen(": pid "), NULL, 10);
}

Test(stopping, workers_die_with_the_engine) {
    process *engine = start_engine(LONE_A(""));
    send_job("", "pid await");
    pid_t worker = await_worker(engine);
    cr_assert(is_alive(worker));
    kill_engine(engine);
    AWAIT(!is_alive(worker));
}

Test(stopping, child_of_a_handler_dies_with_the_engine) {
    process *engine = start_engine(LONE_A(""));
    send_job("", "leave_child await");
    pid_t child = await_worker(engine);
    cr_assert(is_alive(child));
    kill_engine(engine);
    AWAIT(!is_alive(child));
}

Test(stopping, child_of_a_handler_dies_with_its_worker) {
    process *engine = start_engine(LONE_A(""));
    send_job("", "once(leave_child vanish)");
    pid_t child = await_worker(engine);
    AWAIT(!is_alive(child));
    stop_engine(engine);
}

Test(stopping, worker_inherits_no_store_and_no_socket) {
    process *engine =
        start_engine(text_of("listen: {zmq: \"tcp://127.0.0.1:%d\"}\n" LONE_A(""), free_port()));
    send_job("", "descriptors");
    wait_until_idle();

    const char *log = stop_engine(engine);
    EXPECT_NUMBER(count_of(log, "descriptor pipe:"), 3);
    EXPECT_LACKS(log, "descriptor socket:");
    EXPECT_LACKS(log, "descriptor anon_inode:");
    EXPECT_LACKS(log, ".twohop/");
}

Test(stopping, printing_and_forking_disturb_nothing) {
    process *engine = start_engine(A_THEN_B("style: async"));
    send_jobs("in", 5, "forked", "print(hello) fork next(say(once)) say(after)");
    wait_until_idle();

    const char *log = stop_engine(engine);
    EXPECT_NUMBER(count_of(log, "hello\n"), 10);
    EXPECT_NUMBER(count_of(log, "said once"), 5);
    EXPECT_NUMBER(count_of(log, "said after"), 5);
    EXPECT_LACKS(log, "failed");
    EXPECT_TEXT(read_whole(engine->output_path), "");
}

static void expect_drain(int signal_number) {
    process *engine = start_engine("workers: {max: 1}\nshutdown_grace: 2m\n" LONE_A(""));
    const char *go = text_of("go-%d", signal_number);
    send_job("running", text_of("pid await(%s)", go));
    pid_t worker = await_worker(engine);
    send_job("waiting", "");

    kill(-engine->pid, signal_number);
    kill(worker, signal_number); /* As a service manager does. */
    AWAIT(logged(engine, "stopping") == 1);
    write_scratch(go, "");
    const char *log = errors_of(finish_process(engine), 0);
    EXPECT_LACKS(log, "failed");
    EXPECT_LACKS(log, "ran waiting");

    engine = start_engine(NULL);
    wait_until_idle();
    log = stop_engine(engine);
    EXPECT_CONTAINS(log, "ran waiting export.in#1\n");
    EXPECT_LACKS(log, "ran running");
}

Test(stopping, shutdown_drains) {
    expect_drain(SIGTERM);
    expect_drain(SIGINT);
}

static void expect_uncharged_after(void (*end)(process *engine)) {
    process *engine = start_engine("shutdown_grace: 50ms\n" LONE_A(""));
    send_job("cut", "once(pid await)");
    await_worker(engine);
    end(engine);

    engine = start_engine(NULL);
    wait_until_idle();
    EXPECT_CONTAINS(stop_engine(engine), "ran cut component.a#1*\n");
}

static void stop_in_order(process *engine) {
    stop_engine(engine);
}

Test(stopping, restart_charges_no_attempt) {
    expect_uncharged_after(stop_in_order);
    expect_uncharged_after(kill_engine);
}
