/* The two hops of an export that reads a broker's queue. */
#include "probe.pb-c.h"
#include "tests/e2e/amqp.h"

#include <unistd.h>

SUITE(amqp_export);

Test(amqp_export, amqp_first_delivery_bypasses_the_store) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    process *engine = start_reader(A_THEN_ASYNC_B, broker->url, queue, "");
    broker_publish(broker, queue, job_message("cut", "await(never)"));
    AWAIT(logged(engine, "ran cut export.in#1") == 1);
    EXPECT_NUMBER(count_on("export.in", "in_flight"), 1);
    EXPECT_TEXT(messages_on("export.in"), "");
    EXPECT_TEXT(messages_on("component.a"), "");

    kill_engine(engine);
    cr_expect(broker_take(broker, queue).is_redelivered);
    EXPECT_NUMBER(count_on("export.in", "depth") + count_on("component.a", "depth"), 0);

    engine = start_engine(NULL);
    broker_publish(broker, queue, job_message("whole", "next(say(passed))"));
    wait_until_idle();
    EXPECT_NUMBER(count_on("export.in", "completed"), 1);
    EXPECT_NUMBER(count_on("component.a", "completed"), 0);
    EXPECT_NUMBER(count_of(stop_engine(engine), "said passed"), 1);
    EXPECT_NUMBER(broker_depth(broker, queue), 0);
}

static void expect_one_return(broker_server *broker, const char *queue, const char *id) {
    broker_message message = job_message("bad", "fail(no)");
    message.id = id;
    broker_publish(broker, queue, message);
    wait_until_idle();
    const json_t *event = only_event();
    EXPECT_NUMBER(number_at(event, "attempts"), 6);
    EXPECT_TEXT(text_at(attempt_of(event, 0), "destination"), "export.in");
    EXPECT_TEXT(text_at(attempt_of(event, 1), "destination"), "component.a");
    output_of(TWOHOP("failed", "discard", "--all"));
}

Test(amqp_export, amqp_redelivery_is_rerouted) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    process *engine = start_reader(ONE_LEAF, broker->url, queue, "");
    expect_one_return(broker, queue, "with an id");
    expect_one_return(broker, queue, NULL);
    EXPECT_NUMBER(logged(engine, "rerouted to component.a"), 2);

    /* With its target paused, what has failed stays where it was returned to. */
    broker_publish(broker, queue, job_message("returned", "await(go) fail(no)"));
    AWAIT(logged(engine, "ran returned") == 1);
    output_of(TWOHOP("pause", "component.a"));
    write_scratch("go", "");
    AWAIT(count_on("export.in", "broker_depth") == 1);
    cr_expect(broker_take(broker, queue).is_redelivered);
    EXPECT_NUMBER(count_on("export.in", "depth") + count_on("component.a", "depth"), 0);
}

Test(amqp_export, long_delivery_is_stored_and_acknowledged) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    process *engine = start_reader(A_THEN_ASYNC_B, broker->url, queue, ", store_after: 100ms");
    broker_publish(broker, queue, job_message("slow", "await(go) next(say(slow))"));
    AWAIT(count_on("component.a", "in_flight") == 1);
    write_scratch("go", "");
    wait_until_idle();
    EXPECT_NUMBER(logged(engine, "ran slow export.in#1"), 1);
    EXPECT_NUMBER(logged(engine, "ran slow component.a"), 0);
    EXPECT_NUMBER(logged(engine, "said slow"), 1);

    broker_publish(broker, queue, job_message("cut", "once(await(never)) next(say(cut))"));
    AWAIT(logged(engine, "while it runs") == 2);
    broker_publish(broker, queue, job_message("later", ""));
    AWAIT(logged(engine, "ran later") == 1);
    kill_engine(engine);
    EXPECT_NUMBER(count_of(messages_on("component.a"), "\n"), 1);
    engine = start_engine(NULL);
    wait_until_idle();
    EXPECT_NUMBER(logged(engine, "ran cut component.a#1*"), 1);
    EXPECT_NUMBER(logged(engine, "said cut"), 1);
}

Test(amqp_export, full_queue_stops_consuming_and_requeues_nothing) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    process *engine = start_reader(
        "components: {a: {implementation: leaf, style: async, max_depth: 3, concurrency: 1}}\n",
        broker->url, queue, ", prefetch: 4, store_after: 100ms");
    broker_publish_jobs(broker, queue, 50, "await(go)");
    AWAIT(*messages_on("export.in") != '\0');
    AWAIT(count_on("export.in", "broker_depth") == (int64_t)broker_depth(broker, queue) &&
          count_on("export.in", "depth") == (int64_t)count_of(messages_on("export.in"), "\n"));
    EXPECT_NUMBER(count_on("component.a", "depth"), 3);
    cr_expect_geq(broker_depth(broker, queue), 50 - 3 - 2 * 4);

    write_scratch("go", "");
    wait_until_idle();
    EXPECT_NUMBER(logged(engine, "component.a#1\n"), 50);
    EXPECT_NUMBER(logged(engine, "ran "), 50);
}

static void lose_acknowledgements(broker_server *broker, const char *queue, const char *round) {
    int64_t completed = count_on("export.in", "completed");
    const char *script = text_of("await(%s) next(say(%s))", round, round);
    broker_message messages[] = {job_message("named", script), job_message("nameless", script)};
    messages[1].id = NULL;
    broker_publish_all(broker, queue, messages, 2);
    AWAIT(count_on("export.in", "in_flight") == 2);
    write_scratch("deaf", "");
    write_scratch(round, "");
    AWAIT(count_on("export.in", "completed") == completed + 2);
    AWAIT(count_on("component.b", "depth") == 0);
}

Test(amqp_export, amqp_redelivery_after_commit_is_dropped) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    int port = free_port();
    process *relay = start_relay(port, broker);
    process *engine = start_reader(A_THEN_ASYNC_B, broker_url(port), queue, "");

    lose_acknowledgements(broker, queue, "first");
    kill_engine(relay);
    unlink(scratch_path("deaf"));
    start_relay(port, broker);
    wait_until_idle();
    EXPECT_NUMBER(logged(engine, "ran named component.b"), 1);
    EXPECT_NUMBER(logged(engine, "ran nameless component.b"), 2);
    EXPECT_NUMBER(logged(engine, "the id \"named\" has come before"), 1);

    lose_acknowledgements(broker, queue, "second");
    kill_engine(engine);
    unlink(scratch_path("deaf"));
    engine = start_engine(NULL);
    wait_until_idle();
    EXPECT_NUMBER(logged(engine, "ran named"), 0);
    EXPECT_NUMBER(logged(engine, "ran nameless component.a#1*"), 1);
    EXPECT_NUMBER(count_on("export.in", "discarded"), 2);
}

Test(amqp_export, id_that_is_used_again_loses_no_other_message) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    broker_message messages[] = {job_message("same", "say(one)"), job_message("same", "say(one)"),
                                 job_message("same", "say(two)")};
    broker_publish_all(broker, queue, messages, 3);
    process *engine = start_reader(ONE_LEAF, broker->url, queue, "");
    wait_until_idle();
    EXPECT_NUMBER(logged(engine, "said one"), 1);
    EXPECT_NUMBER(logged(engine, "said two"), 1);
}

static broker_message packed_job(const char *label, const char *content_type) {
    Probe__Job job = PROBE__JOB__INIT;
    job.label = (char *)label;
    hop_bytes packed = hop_arena_pack(test_arena(), &job.base);
    return (broker_message){
        .body = (const char *)packed.data, .size = packed.size, .content_type = content_type};
}

static broker_message with_type(broker_message message, const char *type) {
    message.type = type;
    return message;
}

Test(amqp_export, operation_is_selected_by_header) {
    broker_server *broker = broker_shared();
    const char *only = broker_queue(broker, "only");
    const char *typed = broker_queue(broker, "typed");
    const char *named = broker_queue(broker, "named");
    process *engine = start_engine(text_of(
        "components: {a: {implementation: leaf}, v: {implementation: vault}}\n"
        "x-url: &url '%s'\n"
        "exports:\n"
        "  only: {target: a, amqp: {url: *url, queue: %s}}\n"
        "  typed: {target: v, amqp: {url: *url, queue: %s, backout_threshold: 1}}\n"
        "  named: {target: v, amqp: {url: *url, queue: %s, operation_header: Op, format: json}}\n",
        broker->url, only, typed, named));

    broker_message with_header = job_message("json", "header(x-tenant) header(authorization)");
    with_header.content_type = "Application/JSON; charset=utf-8";
    with_header.headers = WORDS("X-Tenant", "north", "Authorization", "secret");
    broker_publish(broker, only, with_header);
    broker_publish(broker, only, packed_job("protobuf", "application/x-protobuf"));
    broker_publish(broker, only, packed_job("unsaid", NULL));
    broker_publish(broker, typed, with_type(job_message("short", ""), "Keep"));
    broker_publish(broker, typed, with_type(job_message("long", ""), "probe.Vault/Keep"));
    broker_publish(broker, typed, job_message("neither", ""));
    broker_publish(broker, named,
                   (broker_message){
                       .body = "{\"count\": 7}", .type = "Keep", .headers = WORDS("op", "Tally")});
    wait_until_idle();

    const char *const *label = WORDS("json", "protobuf", "unsaid", "short", "long");
    for (; *label != NULL; label++)
        EXPECT_NUMBER(logged(engine, text_of("ran %s export.", *label)), 1);
    EXPECT_CONTAINS(log_of(engine), "header x-tenant is north");
    EXPECT_LACKS(log_of(engine), "secret");
    EXPECT_TEXT(text_at(only_event(), "error"), "7 is too many");
    EXPECT_CONTAINS(messages_on("backout.typed"), "names none of the 2 operations");
}

static broker_message ask(broker_server *broker, const char *queue, broker_message request) {
    request.type = "Ask";
    request.reply_to = broker_name("answers");
    broker_publish(broker, queue, request);
    return broker_take(broker, request.reply_to);
}

Test(amqp_export, two_way_request_is_answered_to_reply_to) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "questions");
    broker_queue(broker, "answers");
    start_reader("components: {a: {implementation: answerer}}\n", broker->url, queue,
                 ", backout_threshold: 1");

    broker_message request = job_message("first", "");
    request.correlation_id = "\xff any bytes";
    broker_message reply = ask(broker, queue, request);
    EXPECT_TEXT(reply.correlation_id, "\xff any bytes");
    EXPECT_TEXT(reply.type, "probe.Answer");
    EXPECT_TEXT(text_at(json_object_get(parse_json(reply.body), "note"), "text"), "forty-two");

    reply = ask(broker, queue, packed_job("packed", NULL));
    EXPECT_TEXT(reply.content_type, "application/x-protobuf");
    const Probe__Answer *answer = hop_arena_unpack(test_arena(), &probe__answer__descriptor,
                                                   hop_bytes_at(reply.body, reply.size));
    EXPECT_TEXT(answer->note->text, "forty-two");

    reply = ask(broker, queue, job_message("retried", "once(fail) fault(no)"));
    EXPECT_TEXT(reply.correlation_id, "retried");
    EXPECT_TEXT(reply.type, "probe.Refusal");
    EXPECT_TEXT(broker_header(reply, "twohop-reply"), "fault");

    request = with_type(job_message("forged", ""), "Ask");
    request.headers = WORDS("twohop-return-to", broker_name("answers"));
    broker_publish(broker, queue, request);
    request.reply_to = broker_name("gone");
    broker_publish(broker, queue, request);
    wait_until_idle();
    EXPECT_CONTAINS(messages_on("backout.in"), "in the property reply_to");
    EXPECT_NUMBER(number_at(module_status(), "failed"), 0);
    EXPECT_NUMBER(broker_depth(broker, broker_name("answers")), 0);
}

Test(amqp_export, paused_export_leaves_messages_with_the_broker) {
    broker_server *broker = broker_shared();
    const char *queue = broker_declare(broker, broker_name("jobs"), "classic", 0);
    write_descriptor(text_of(ONE_LEAF "%s", amqp_export(broker->url, queue, "")));
    process *engine = start_process(WORDS(TWOHOP_COMMAND, "run", "module.yaml", "--paused"));
    output_of(TWOHOP("wait", "--ready"));
    broker_publish_jobs(broker, queue, 20, "");
    AWAIT(count_on("export.in", "broker_depth") == 20);
    EXPECT_CONTAINS(output_of(TWOHOP("status")),
                    "export.in has 20 more messages waiting at its broker");
    EXPECT_CONTAINS(errors_of(TWOHOP("wait", "--idle", "--timeout", "300ms"), 1),
                    "export.in is paused");

    output_of(TWOHOP("resume", "--all"));
    wait_until_idle();
    EXPECT_NUMBER(logged(engine, "export.in#1\n"), 20);
}

Test(amqp_export, pause_hands_back_what_was_fetched_ahead) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    process *engine = start_reader(
        "components: {a: {implementation: leaf, style: async, max_depth: 1, concurrency: 1}}\n",
        broker->url, queue, ", prefetch: 20, store_after: 5s");
    broker_publish_jobs(broker, queue, 10, "await(go)");
    AWAIT(count_on("export.in", "depth") == 9);
    output_of(TWOHOP("pause", "export.in"));
    AWAIT(broker_depth(broker, queue) == 9 || *messages_on("export.in") != '\0');
    EXPECT_TEXT(messages_on("export.in"), "");

    write_scratch("go", "");
    output_of(TWOHOP("resume", "export.in"));
    wait_until_idle();
    EXPECT_NUMBER(logged(engine, "ran "), 10);
}

Test(amqp_export, repeated_request_that_asks_anew_gets_an_error) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "questions");
    const char *answers = broker_queue(broker, "answers");
    start_reader("components: {a: {implementation: answerer}}\n", broker->url, queue, "");
    broker_message request = with_type(job_message("same", ""), "Ask");
    request.reply_to = answers;
    request.correlation_id = "first";
    broker_publish(broker, queue, request);
    broker_publish(broker, queue, request);
    wait_until_idle();
    EXPECT_TEXT(broker_header(broker_take(broker, answers), "twohop-reply"), "answer");
    EXPECT_NUMBER(broker_depth(broker, answers), 0);

    request.correlation_id = "second";
    broker_publish(broker, queue, request);
    wait_until_idle();
    cr_assert_eq(broker_depth(broker, answers), 1);
    broker_message reply = broker_take(broker, answers);
    EXPECT_TEXT(reply.correlation_id, "second");
    EXPECT_TEXT(broker_header(reply, "twohop-reply"), "error");
    EXPECT_CONTAINS(broker_header(reply, "twohop-origin-error"), "has come before");
    EXPECT_NUMBER(count_on("export.in", "discarded"), 2);
}

Test(amqp_export, orderly_stop_hands_back_what_has_not_run) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    process *engine =
        start_reader("workers: {max: 2}\nshutdown_grace: 50ms\n" ONE_LEAF, broker->url, queue, "");
    broker_publish_jobs(broker, queue, 10, "await(go)");
    AWAIT(logged(engine, "ran ") > 0);
    stop_engine(engine);
    AWAIT(broker_depth(broker, queue) == 10);
    EXPECT_NUMBER(count_on("export.in", "depth") + count_on("component.a", "depth"), 0);
}
