/* Messages of a broker that do not decode or select, and their recovery. */
#include "tests/e2e/amqp.h"

SUITE(amqp_backout);

static broker_message garbled(const char *label) {
    broker_message message = job_message(label, "");
    message.body = text_of("{\"label\": \"%s\", \"count\": \"many\"}", label);
    return message;
}

static broker_message misnamed(const char *label) {
    broker_message message = job_message(label, "");
    message.type = "Rum";
    return message;
}

Test(amqp_backout, backout_threshold_moves_to_the_backout_queue) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    process *engine = start_reader(ONE_LEAF, broker->url, queue, ", backout_threshold: 3");
    broker_message message = garbled("garbled");
    message.headers = WORDS("x-tenant", "north", "twohop-origin", "forged");
    message.expiration = "600000";
    broker_publish(broker, queue, message);
    wait_until_idle();
    broker_publish(broker, queue, misnamed("misnamed"));
    broker_publish(broker, queue, job_message("sound", ""));
    wait_until_idle();
    EXPECT_NUMBER(logged(engine, "ran "), 1);
    EXPECT_NUMBER(count_on("backout.in", "depth"), 2);
    EXPECT_NUMBER(number_at(module_status(), "failed"), 0);

    const char *backout = text_of("%s.backout", queue);
    broker_message found = broker_take(broker, backout);
    EXPECT_TEXT(found.body, message.body);
    EXPECT_TEXT(found.id, "garbled");
    EXPECT_TEXT(found.expiration, "");
    EXPECT_TEXT(broker_header(found, "x-tenant"), "north");
    EXPECT_TEXT(broker_header(found, "twohop-origin"), "export.in");
    EXPECT_TEXT(broker_header(found, "twohop-origin-module"), "probe");
    EXPECT_TEXT(broker_header(found, "twohop-origin-reason"), "decode");
    EXPECT_TEXT(broker_header(found, "twohop-origin-count"), "3");
    EXPECT_CONTAINS(broker_header(found, "twohop-origin-error"), "count");
    found = broker_take(broker, backout);
    EXPECT_TEXT(broker_header(found, "twohop-origin-reason"), "selector");
    EXPECT_CONTAINS(broker_header(found, "twohop-origin-error"), "has no operation \"Rum\"");

    EXPECT_CONTAINS(
        mistakes_of(
            ONE_LEAF
            "exports:\n"
            "  one: {target: a, amqp: {url: 'amqp://a', queue: x}}\n"
            "  two: {target: a, amqp: {url: 'amqp://a', queue: y, backout_queue: x.backout}}\n"),
        "\"x.backout\" is the backout queue of export \"one\" already");
}

Test(amqp_backout, message_is_acknowledged_only_once_the_backout_queue_has_it) {
    broker_server *broker = broker_shared();
    const char *queue = broker_declare(broker, broker_name("jobs"), "classic", 0);
    const char *backout = broker_declare(broker, broker_name("full"), "classic", 1);
    broker_publish(broker, backout, garbled("earlier"));
    process *engine =
        start_reader(ONE_LEAF, broker->url, queue, text_of(", backout_queue: %s", backout));
    broker_publish(broker, queue, garbled("waiting"));
    AWAIT(logged(engine, "cannot be backed out") == 1);
    EXPECT_CONTAINS(text_at(destination_status("export.in"), "error"), "Its queue may be full");
    broker_publish(broker, queue, job_message("sound", ""));
    AWAIT(logged(engine, "ran sound") == 1);
    stop_engine(engine);
    AWAIT(broker_depth(broker, queue) == 1);

    start_engine(NULL);
    EXPECT_TEXT(broker_take(broker, backout).id, "earlier");
    EXPECT_TEXT(broker_take(broker, backout).id, "waiting");
    wait_until_idle();
}

static const char *id_of(const char *label) {
    const char *where = text_of("headers.twohop-amqp-message-id = '%s'", label);
    return text_at(
        parse_json(output_of(TWOHOP("messages", "list", "backout.in", "--json", "--where", where))),
        "id");
}

Test(amqp_backout, backout_queue_is_recoverable) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    process *engine = start_reader(ONE_LEAF, broker->url, queue, "");
    broker_message messages[] = {garbled("garbled"), misnamed("misnamed"), garbled("hopeless")};
    broker_publish_all(broker, queue, messages, 3);
    wait_until_idle();
    EXPECT_NUMBER(count_of(messages_on("backout.in"), "\"origin\":\"export.in\""), 3);
    const char *id = id_of("garbled");
    EXPECT_CONTAINS(output_of(TWOHOP("messages", "show", "backout.in", id)), "\"count\": \"many\"");
    EXPECT_CONTAINS(output_of(TWOHOP("messages", "save", "backout.in")), "misnamed");

    const char *refusals = errors_of(TWOHOP("messages", "move", "backout.in", "--all"), 1);
    EXPECT_CONTAINS(refusals, "replace it whole, with --payload");
    EXPECT_CONTAINS(refusals, "it needs an --operation");
    output_of(TWOHOP("messages", "move", "backout.in", id, "--payload", "{\"label\": \"mended\"}"));
    output_of(TWOHOP("messages", "move", "backout.in", "--where", "reason = 'selector'",
                     "--operation", "Run", "--set", "script=say(edited)"));
    output_of(TWOHOP("messages", "delete", "backout.in", id_of("hopeless")));
    wait_until_idle();
    EXPECT_NUMBER(logged(engine, "ran mended export.in#1\n"), 1);
    EXPECT_NUMBER(logged(engine, "ran misnamed export.in#1\n"), 1);
    EXPECT_NUMBER(logged(engine, "said edited"), 1);
    EXPECT_TEXT(messages_on("backout.in"), "");
    EXPECT_CONTAINS(output_of(TWOHOP("audit")), text_of("%s to export.in, changing", id));

    stop_engine(engine);
    EXPECT_NUMBER(broker_depth(broker, text_of("%s.backout", queue)), 0);
    EXPECT_CONTAINS(errors_of(TWOHOP("messages", "list", "backout.in"), 1),
                    "only a running module");
}

Test(amqp_backout, looking_wears_no_message_out) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    const char *backout = broker_declare(broker, text_of("%s.backout", queue), "quorum", 0);
    broker_message foreign[] = {garbled("twin"), garbled("twin")};
    broker_publish_all(broker, backout, foreign, 2);
    for (int count = 0; count < 8; count++)
        broker_look(broker, backout, 2);

    process *engine = start_reader(ONE_LEAF, broker->url, queue, "");
    for (int count = 0; count < 4; count++) {
        EXPECT_NUMBER(count_of(messages_on("backout.in"), "\n"), 2);
        AWAIT(broker_depth(broker, backout) == 2); /* It has let go of them. */
    }
    stop_engine(engine);
    cr_expect_leq(broker_look(broker, backout, 2), 2);
}

Test(amqp_backout, move_that_the_broker_never_hears_of_is_not_offered_again) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    int port = free_port();
    start_relay(port, broker);
    process *engine = start_reader(ONE_LEAF, broker_url(port), queue, "");
    broker_publish(broker, queue, misnamed("misnamed"));
    wait_until_idle();

    write_scratch("deaf", "");
    output_of(TWOHOP("messages", "move", "backout.in", "--all", "--operation", "Run"));
    AWAIT(logged(engine, "ran misnamed") == 1);
    kill_engine(engine);
    AWAIT(broker_depth(broker, text_of("%s.backout", queue)) == 1);
    output_of(run_shell("rm deaf"));
    engine = start_engine(NULL);
    EXPECT_TEXT(messages_on("backout.in"), "");
    stop_engine(engine);
    EXPECT_NUMBER(broker_depth(broker, text_of("%s.backout", queue)), 0);
}

Test(amqp_backout, sensitive_value_stays_out_of_the_error) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "secrets");
    process *engine =
        start_reader("components: {a: {implementation: vault}}\n", broker->url, queue, "");
    broker_publish(broker, queue,
                   (broker_message){.body = "{\"cards\": [{\"card_number\": \"4111-1111\"}]}",
                                    .content_type = "application/json",
                                    .type = "Keep"});
    wait_until_idle();
    const char *id = text_at(parse_json(messages_on("backout.in")), "id");
    EXPECT_LACKS(output_of(TWOHOP("messages", "show", "backout.in", id)), "4111");
    EXPECT_LACKS(log_of(engine), "4111");
    EXPECT_CONTAINS(output_of(TWOHOP("messages", "show", "backout.in", id, "--reveal")),
                    "4111-1111");
}

Test(amqp_backout, message_with_too_many_headers_shows_its_origin_and_stays) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    const char *headers[2 * 101 + 1] = {0};
    for (size_t index = 0; index + 1 < HOP_COUNT(headers); index++)
        headers[index] = text_of("h%zu", index);
    broker_message message = job_message("crowded", "");
    message.headers = headers;
    start_reader(ONE_LEAF, broker->url, queue, "");
    broker_publish(broker, queue, message);
    wait_until_idle();
    messages_on("backout.in");
    AWAIT(broker_depth(broker, text_of("%s.backout", queue)) == 1); /* That sorts its headers. */
    EXPECT_CONTAINS(messages_on("backout.in"), "\"origin\":\"export.in\"");
    EXPECT_CONTAINS(errors_of(TWOHOP("messages", "move", "backout.in", "--all"), 1),
                    "its headers are past the limit");
}

static broker_message with_origin(const char *label, const char *const *headers) {
    broker_message message = garbled(label);
    message.headers = headers;
    return message;
}

Test(amqp_backout, twin_takes_no_id_of_another_message) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    const char *backout = broker_declare(broker, text_of("%s.backout", queue), "quorum", 0);
    broker_message twin = with_origin("twin", WORDS("twohop-origin-id", "5f0c21aa-7"));
    broker_message other = with_origin("other", WORDS("twohop-origin-id", "5f0c21aa-8"));
    broker_publish_all(broker, backout, (broker_message[]){twin, twin, twin, other}, 4);
    start_reader(ONE_LEAF, broker->url, queue, "");
    EXPECT_NUMBER(count_of(messages_on("backout.in"), "\n"), 4);
    EXPECT_TEXT(id_of("other"), "5f0c21aa-8");
}

Test(amqp_backout, long_queue_is_fetched_in_batches) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    const char *backout = broker_declare(broker, text_of("%s.backout", queue), "quorum", 0);
    broker_publish_jobs(broker, backout, 600, "");
    int port = free_port();
    process *relay = start_relay(port, broker);
    start_reader(ONE_LEAF, broker_url(port), queue, "");
    EXPECT_NUMBER(
        count_of(output_of(TWOHOP("messages", "list", "backout.in", "--json", "--limit", "1000")),
                 "\n"),
        600);
    size_t request_count = count_of(read_whole(relay->output_path), "got");
    cr_expect_lt(request_count, 30, "it has asked %zu times", request_count);
    AWAIT(broker_depth(broker, backout) == 600);
}
