/* Exception destinations, order, expiry and subscriptions across a link: two real engines. */
#include "runtime/base/text.h"
#include "tests/support/module.h"

SUITE(remote_queues);

#define REMOTE(...) TWOHOP(__VA_ARGS__, "--data", "remote")

static const char *link_to(int port, const char *keys) {
    return text_of("retry: {max_failed_deliveries: 1, delay: 10ms, factor: 1}\n"
                   "imports: {far: {service: probe.Step, zmq: 'tcp://127.0.0.1:%d', %s}}\n",
                   port, keys);
}

static process *start_far(int port, const char *rest) {
    return start_remote(text_of("listen: {zmq: 'tcp://127.0.0.1:%d'}\n%s", port, rest));
}

#define FAR_LEAF                                                                                   \
    "components: {z: {implementation: leaf, exception_destination: none}}\nexports: {in: "         \
    "{target: z}}\n"

Test(remote_queues, an_exception_destination_can_be_a_remote_queue) {
    int port = free_port();
    process *far = start_far(port, "queues: {dead: {}}\n");
    start_engine(
        text_of("%scomponents: {a: {implementation: leaf, exception_destination: import.far}}\n"
                "exports: {in: {target: a}}\n",
                link_to(port, "export: queue.dead")));
    send_job("first", "fail(no luck)");
    const char *received = output_of(REMOTE("receive", "queue.dead", "--limit", "1", "--json"));
    EXPECT_CONTAINS(received, "\"label\":\"first\"");
    EXPECT_CONTAINS(received, "no luck");

    stop_engine(far);
    start_far(port, "queues: {other: {}}\n");
    send_job("second", "fail(no luck)");
    wait_until_idle();
    EXPECT_CONTAINS(text_at(only_event(), "error"), "has no queue or topic \"queue.dead\"");
}

Test(remote_queues, none_keeps_order_on_a_link) {
    int port = free_port();
    process *far = start_far(port, "max_message_size: 1KiB\n" FAR_LEAF);
    process *near = start_engine(text_of("%scomponents: {leaf: {}}\nexports: {in: {target: far}}\n",
                                         link_to(port, "export: in, exception_destination: none")));
    send_lines(text_of("%s%s%s%s", job_line("1", ""), job_line("large", repeated(" ", 2000)),
                       job_line("2", ""), job_line("3", "")));
    AWAIT(logged(near, "attempt 4 failed") > 0 && logged(far, "ran 1") > 0);
    EXPECT_NUMBER(logged(far, ": ran "), 1);

    const json_t *head = parse_json(output_of(TWOHOP("messages", "list", "import.far", "--json")));
    AWAIT(TWOHOP("messages", "delete", "import.far", text_at(head, "id")).status == 0);
    AWAIT(logged(far, "ran 3") > 0);
    EXPECT_CONTAINS(strstr(log_of(far), "ran 2"), "ran 3");
    EXPECT_NUMBER(number_at(module_status(), "failed"), 0);
}

Test(remote_queues, a_failed_event_holds_its_key_on_a_link) {
    int port = free_port();
    process *far = start_far(port, "max_message_size: 1KiB\n" FAR_LEAF);
    start_engine(text_of("%stopics: {news: {service: probe.Step}}\n"
                         "subscriptions: {s: {topic: news, target: far}}\n"
                         "exports: {in: {target: news}}\n",
                         link_to(port, "export: in, key: label")));
    send_lines(text_of("%s%s%s%s", job_line("x", "say(1)"), job_line("x", repeated(" ", 2000)),
                       job_line("x", "say(3)"), job_line("y", "say(other)")));
    wait_until_idle();
    AWAIT(logged(far, "said ") == 2);
    EXPECT_NUMBER(number_at(destination_status("import.far"), "awaiting_order"), 1);

    output_of(TWOHOP("failed", "resubmit", text_at(only_event(), "id"), "--set", "script=say(2)"));
    AWAIT(logged(far, "said ") == 4);
    EXPECT_CONTAINS(strstr(log_of(far), "said 2"), "said 3");
}

Test(remote_queues, a_subscription_forwards_what_has_not_expired) {
    int port = free_port();
    start_engine(
        text_of("%stopics: {news: {service: probe.Step}}\n"
                "subscriptions: {s: {topic: news, target: far, filter: \"label <> 'dull'\"}}\n",
                link_to(port, "export: in")));
    output_of(TWOHOP("send", "topic.news", "Run", "{\"label\": \"brief\"}", "--expires", "200ms"));
    output_of(TWOHOP("send", "topic.news", "Run", "{\"label\": \"dull\"}"));
    output_of(TWOHOP("send", "topic.news", "Run", "{\"label\": \"lasting\"}", "--expires", "1h"));
    AWAIT(hop_text_equals(text_at(destination_status("subscription.s"), "state"), "held") &&
          json_real_value(json_object_get(destination_status("subscription.s"), "oldest_age")) >
              0.2);

    process *far = start_far(port, FAR_LEAF);
    AWAIT(logged(far, "ran lasting") > 0 && logged(far, "(expired)") > 0);
    EXPECT_NUMBER(logged(far, ": ran "), 1);
}
