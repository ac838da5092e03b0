/* SIGKILL for the broker, the engine and its workers, with every message on its way through the
 * broker: an import publishes it, and an export of the same module reads it. */
#include "tests/crash/load.h"
#include "tests/support/broker.h"
#include "tests/support/module.h"

SUITE(broker_kills);

#define KILL_COUNT 24
#define KILLS_PER_BROKER_KILL 12

static const char *descriptor_of(const char *endpoint, const broker_server *broker) {
    return text_of(
        "listen: {zmq: \"%s\"}\n"
        "retry: {max_failed_deliveries: 1000, delay: 1ms, factor: 1}\n"
        "workers: {min: 4, max: 6}\n"
        "components:\n"
        "  a: {implementation: relay, references: {next: b}}\n"
        "  b: {implementation: leaf, style: async}\n"
        "imports:\n"
        "  out: {service: probe.Step, max_depth: 100, amqp: {url: &url '%s', queue: jobs}}\n"
        "exports:\n"
        "  in: {target: out}\n"
        "  back: {target: a, amqp: {url: *url, queue: jobs}}\n",
        endpoint, broker->url);
}

static int64_t count_read(void) {
    return number_at(destination_status("export.back"), "completed");
}

static void await_reading(load *storm) {
    int64_t earlier_count = count_read();
    AWAIT(count_read() > earlier_count);
    load_await_progress(storm);
}

Test(broker_kills, broker_kills_lose_nothing) {
    broker_server *broker = broker_start();
    broker_declare(broker, "jobs", "quorum", 0);
    const char *endpoint = text_of("tcp://127.0.0.1:%d", free_port());
    load *storm = load_start_on(start_engine(descriptor_of(endpoint, broker)), endpoint);
    for (size_t count = 1; count <= KILL_COUNT; count++) {
        await_reading(storm);
        if (count % KILLS_PER_BROKER_KILL == 0) {
            broker_kill(broker);
            broker_start_again(broker);
        } else if (load_draw(storm, 3) == 0) {
            AWAIT(kill_a_worker(storm->engine));
        } else {
            kill_engine(storm->engine);
            storm->engine = start_engine(NULL);
        }
    }
    load_stop_producers(storm);
    expect_clean_audit(load_audit(storm), "kills_with_broker", KILL_COUNT);
}
