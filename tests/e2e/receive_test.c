/* twohop receive, and what twohop send has for queues and topics. */
#include "tests/support/module.h"

#include <signal.h>

SUITE(receive);

#define HOLDERS                                                                                    \
    "retry: {delay: 10ms}\n"                                                                       \
    "components: {q: {implementation: answerer}}\n"                                                \
    "exports: {ask: {target: q}}\n"                                                                \
    "queues: {any: {}, jobs: {service: probe.Step}}\n"                                             \
    "topics: {news: {service: probe.Step}}\n"

static int64_t depth_of(const char *destination) {
    return number_at(destination_status(destination), "depth");
}

Test(receive, it_takes_no_more_than_its_limit) {
    start_engine(HOLDERS);
    send_jobs("queue.jobs", 5, "x", "");
    EXPECT_NUMBER(count_of(output_of(TWOHOP("receive", "jobs", "--limit", "2")), " Run {"), 2);
    const char *rest = output_of(TWOHOP("receive", "queue.jobs", "--limit", "3", "--json"));
    EXPECT_NUMBER(count_of(rest, "\"attempt\":1,\"redelivered\":false"), 3);
    EXPECT_TEXT(output_of(TWOHOP("receive", "jobs", "--timeout", "1ms")), "");
    EXPECT_CONTAINS(errors_of(TWOHOP("receive", "jobs", "--limit", "1", "--timeout", "1ms"), 1),
                    "0 of 1 messages came");
}

Test(receive, what_it_cannot_write_comes_again) {
    start_engine(HOLDERS);
    send_jobs("queue.jobs", 1, "kept", "");
    EXPECT_CONTAINS(errors_of(run_shell("$TWOHOP receive jobs >/dev/full"), 1), "cannot write");
    EXPECT_CONTAINS(output_of(TWOHOP("receive", "jobs", "--limit", "1")), "kept");
}

Test(receive, it_subscribes_to_a_topic) {
    start_engine(HOLDERS);
    process *receiver = start_process(
        WORDS(TWOHOP_COMMAND, "receive", "news", "--where", "label = 'rare'", "--durable", "mine"));
    AWAIT(count_of(output_of(TWOHOP("status")), "subscription.mine") > 0);
    send_jobs("topic.news", 1, "common", "");
    send_jobs("topic.news", 1, "rare", "");
    AWAIT(number_at(destination_status("subscription.mine"), "completed") == 1);
    kill(receiver->pid, SIGINT);
    EXPECT_NUMBER(count_of(output_of(finish_process(receiver)), "\n"), 1);
    send_jobs("topic.news", 1, "rare", "");
    AWAIT(depth_of("subscription.mine") == 1);

    EXPECT_CONTAINS(errors_of(TWOHOP("receive", "nwes"), 1),
                    "there is no queue, topic or subscription");
    EXPECT_CONTAINS(errors_of(TWOHOP("receive", "component.q"), 1), "has a consumer of its own");
    EXPECT_CONTAINS(errors_of(TWOHOP("receive", "news", "--where", "script = ''"), 1),
                    "is not promoted");
}

Test(receive, send_sets_the_terms) {
    start_engine(HOLDERS);
    EXPECT_CONTAINS(errors_of(TWOHOP("send", "queue.any", "Note", "{}"), 2), "--type");
    EXPECT_CONTAINS(errors_of(TWOHOP("send", "ask", "Ask", "{}"), 1), "--reply-to");
    output_of(TWOHOP("send", "queue.any", "Note", "{\"text\": \"hello\"}", "--type", "probe.Note"));
    EXPECT_CONTAINS(output_of(TWOHOP("receive", "any", "--limit", "1")),
                    " Note {\"text\":\"hello\"}");

    output_of(
        TWOHOP("send", "ask", "Ask", "{}", "--reply-to", "queue.any", "--correlation-id", "7"));
    const json_t *answer =
        parse_json(output_of(TWOHOP("receive", "any", "--limit", "1", "--json")));
    EXPECT_TEXT(text_at(answer, "type"), "probe.Answer");
    EXPECT_TEXT(text_at(json_object_get(answer, "headers"), "twohop-correlation-id"), "7");

    output_of(TWOHOP("send", "queue.jobs", "Run", "{}", "--expires", "1ms", "--discard", "--report",
                     "--reply-to", "queue.any"));
    EXPECT_CONTAINS(output_of(TWOHOP("receive", "any", "--limit", "1", "--json")), "\"expired\"");
    EXPECT_NUMBER(depth_of("system.exception"), 0);
}

Test(receive, it_is_told_of_what_it_has_missed_while_it_was_away) {
    start_engine(HOLDERS);
    process *receiver = start_process(WORDS(TWOHOP_COMMAND, "receive", "news"));
    AWAIT(count_of(output_of(TWOHOP("status")), "subscription.~") > 0);
    send_jobs("topic.news", 1, "first", "");
    AWAIT(count_of(read_whole(receiver->output_path), "first") > 0);
    kill(receiver->pid, SIGSTOP);
    AWAIT(count_of(output_of(TWOHOP("status")), "subscription.~") == 0);
    kill(receiver->pid, SIGCONT);
    EXPECT_CONTAINS(errors_of(finish_process(receiver), 1), "its messages are lost");
}
