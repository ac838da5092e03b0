/* An import that publishes to a broker. */
#include "tests/e2e/amqp.h"

#include <unistd.h>

SUITE(amqp_import);

static process *start_publisher(const char *url, const char *route) {
    return start_engine(
        text_of("retry: {delay: 1ms, max_failed_deliveries: 2}\n"
                "components: {a: {implementation: relay, references: {next: out}}}\n"
                "imports: {out: {service: probe.Step, amqp: {url: '%s', %s}}}\n"
                "exports: {in: {target: a}}\n",
                url, route));
}

static void expect_failed_delivery(const char *url, const char *route, const char *error) {
    process *engine = start_publisher(url, route);
    send_job("refused", "next()");
    wait_until_idle();
    const json_t *event = only_event();
    EXPECT_TEXT(text_at(event, "destination"), "import.out");
    EXPECT_NUMBER(number_at(event, "attempts"), 2);
    EXPECT_CONTAINS(text_at(event, "error"), error);
    output_of(TWOHOP("failed", "discard", "--all"));
    stop_engine(engine);
}

Test(amqp_import, amqp_import_needs_a_confirmation) {
    broker_server *broker = broker_shared();
    const char *queue = broker_declare(broker, broker_name("out"), "classic", 1);
    process *engine = start_publisher(broker->url, text_of("queue: %s", queue));
    send_job("confirmed", "next()");
    wait_until_idle();
    EXPECT_NUMBER(broker_depth(broker, queue), 1);
    EXPECT_NUMBER(count_on("import.out", "completed"), 1);
    stop_engine(engine);

    expect_failed_delivery(broker->url, text_of("queue: %s", queue), "has refused the message");
    expect_failed_delivery(broker->url, "queue: nowhere",
                           "no queue for the routing key \"nowhere\"");
    expect_failed_delivery(broker->url, "exchange: amq.direct", "routing key \"Run\"");
    expect_failed_delivery(broker->url, "exchange: absent", "no exchange 'absent'");
}

Test(amqp_import, published_message_says_what_it_is) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "out");
    start_publisher(broker->url, text_of("queue: %s, format: json", queue));
    send_job("sent", "tagged(say(on))");
    broker_message message = broker_take(broker, queue);
    EXPECT_TEXT(message.type, "Run");
    EXPECT_TEXT(message.content_type, "application/json");
    EXPECT_TEXT(text_at(parse_json(message.body), "script"), "say(on)");
    EXPECT_TEXT(broker_header(message, "tag"), "own");
    cr_expect_str_not_empty(message.id);
    cr_expect(message.is_persistent);
}

Test(amqp_import, import_and_export_meet_at_a_queue) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "between");
    process *remote = start_remote(text_of(ONE_LEAF "%s", amqp_export(broker->url, queue, "")));
    start_publisher(broker->url, text_of("queue: %s", queue));
    send_jobs("in", 30, "alike", "next(say(there))");
    wait_until_idle();
    output_of(TWOHOP("wait", "--idle", "--data", "remote"));
    EXPECT_NUMBER(logged(remote, "said there"), 30);
}

static void expect_outage(const char *trouble, const char *label) {
    broker_server *broker = broker_shared();
    const char *queue = broker_declare(broker, broker_name("out"), "classic", 0);
    int port = free_port();
    write_scratch(trouble, "");
    start_relay(port, broker);
    process *engine = start_engine(
        text_of("retry: {delay: 20ms, max_delay: 200ms}\n"
                "components: {a: {implementation: relay, references: {next: out}}}\n"
                "imports: {out: {service: probe.Step, timeout: 2s, amqp: {url: '%s', queue: %s}}}\n"
                "exports: {in: {target: a}}\n",
                broker_url(port), queue));
    send_lines(job_line(label, "next()"));
    AWAIT(logged(engine, "has not confirmed") + logged(engine, "still running") > 0);
    cr_assert_eq(logged(engine, "still running"), 0);
    unlink(scratch_path(trouble));
    wait_until_idle();
    EXPECT_NUMBER(count_on("import.out", "completed"), 1);
}

Test(amqp_import, broker_that_does_not_greet_is_an_outage) {
    expect_outage("mute", "small");
}

Test(amqp_import, broker_that_does_not_read_is_an_outage) {
    expect_outage("clogged", repeated("x", 8000000));
}
