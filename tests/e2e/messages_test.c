/* The commands that browse, save, load, move and delete messages. */
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

#include <signal.h>
#include <sys/stat.h>

SUITE(messages);

#define QUEUES                                                                                     \
    "queues: {dead: {}, any: {}, jobs: {service: probe.Step}, vaults: {service: probe.Vault}}\n"
#define A_WITH_DEAD                                                                                \
    "retry: {max_failed_deliveries: 2, delay: 1ms}\n" LONE_A(                                      \
        "style: async, exception_destination: queue.dead") QUEUES
#define GOOD_LINE "{\"operation\": \"Run\", \"payload\": {\"label\": \"fine\"}}\n"

static int64_t depth_of(const char *name) {
    return number_at(destination_status(name), "depth");
}

static const char *saved_from(const char *name) {
    return output_of(TWOHOP("messages", "save", name));
}

static result load_into(const char *name, const char *lines) {
    return TWOHOP("messages", "load", name, write_scratch("lines.jsonl", lines));
}

static json_t *first_on(const char *name) {
    const json_t *row =
        parse_json(output_of(TWOHOP("messages", "list", name, "--json", "--limit", "1")));
    return parse_json(output_of(TWOHOP("messages", "show", name, text_at(row, "id"), "--json")));
}

/* What follows the id and the destination. */
static const char *content_of(const char *line) {
    return strstr(line, "\"operation\"");
}

Test(messages, messages_can_be_saved_edited_and_loaded) {
    process *engine = start_engine(A_WITH_DEAD);
    /* The label comes before the script, and field 15 is unknown. No JSON gives these bytes. */
    const char *bytes = write_scratch("bytes", "\x12\x03old\x0a\x06reject\x78\x01");
    output_of(TWOHOP("send", "in", "Run", "--raw", bytes, "--header", "Z: 1", "--header", "A: é",
                     "--header", "Z: 2"));
    wait_until_idle();
    EXPECT_TEXT(output_of(TWOHOP("messages", "save", "queue.dead", "saved.jsonl")),
                "saved 1 message\n");
    const char *saved = read_whole(scratch_path("saved.jsonl"));
    EXPECT_CONTAINS(saved, "[{\"name\":\"z\",\"value\":\"1\"},{\"name\":\"a\",\"value\":\"é\"},{"
                           "\"name\":\"z\",\"value\":\"2\"},");
    EXPECT_CONTAINS(saved, "\"payload_base64\":\"EgNvbGQKBnJlamVjdHgB\"");
    EXPECT_NUMBER(depth_of("queue.dead"), 1);

    output_of(TWOHOP("messages", "load", "queue.any", "saved.jsonl"));
    EXPECT_TEXT(content_of(saved_from("queue.any")), content_of(saved));
    output_of(
        run_shell("sed 's/\"count\":0,//; s/,/, /g' saved.jsonl | $TWOHOP messages load jobs -"));
    EXPECT_TEXT(content_of(saved_from("queue.jobs")), content_of(saved));

    output_of(run_shell("sed 's/\"reject\"/\"say(mended)\"/' saved.jsonl > edited.jsonl"));
    stop_engine(engine);
    EXPECT_TEXT(saved_from("queue.dead"), saved);
    output_of(TWOHOP("messages", "load", "component.a", "edited.jsonl"));
    engine = start_engine(NULL);
    wait_until_idle();
    EXPECT_NUMBER(logged(engine, "said mended"), 1);
    EXPECT_CONTAINS(output_of(TWOHOP("audit", "component.a")),
                    "from edited.jsonl: 1 message, through line 1");
}

Test(messages, exception_message_says_where_and_why) {
    process *engine = start_engine(A_WITH_DEAD);
    send_job("", "requires(cure) header(twohop-origin) header(twohop-origin-count)");
    wait_until_idle();
    const json_t *message = first_on("queue.dead");
    const char *id = text_at(message, "id");
    EXPECT_TEXT(text_at(message, "origin"), "component.a");
    EXPECT_TEXT(text_at(message, "reason"), "exception");
    EXPECT_TEXT(text_at(message, "origin_time"), text_at(message, "time"));
    EXPECT_NUMBER(number_at(message, "origin_count"), 2);
    const char *text = output_of(TWOHOP("messages", "show", "dead", id));
    EXPECT_CONTAINS(text, "origin       component.a\nreason       exception\n");
    EXPECT_CONTAINS(text, text_of("twohop-origin-time: %s\n  twohop-origin-count: 2\n",
                                  text_at(message, "time")));

    /* It comes straight back, which neither ends the move nor keeps it going. */
    EXPECT_TEXT(output_of(TWOHOP("messages", "move", "dead", "--all")), "moved 1 message\n");
    wait_until_idle();
    EXPECT_NUMBER(number_at(first_on("queue.dead"), "origin_count"), 2);

    output_of(TWOHOP("pause", "component.a"));
    output_of(TWOHOP("messages", "move", "dead", id));
    message = first_on("component.a");
    EXPECT_TEXT(text_at(message, "id"), id);
    EXPECT_NUMBER(number_at(message, "attempts"), 0);
    EXPECT_NUMBER(json_object_size(json_object_get(message, "headers")), 0);
    write_scratch("cure", "");
    output_of(TWOHOP("resume", "component.a"));
    wait_until_idle();
    EXPECT_NUMBER(number_at(destination_status("component.a"), "completed"), 1);
    EXPECT_NUMBER(depth_of("queue.dead"), 0);
    stop_engine(engine);
    output_of(TWOHOP("verify"));
}

Test(messages, default_exception_destination_always_exists) {
    EXPECT_CONTAINS(mistakes_of("queues: {system.exception: {max_depth: 1}}\n"),
                    "system.exception");
    start_engine(LONE_A("style: async") QUEUES
                 "topics: {news: {service: probe.Step}}\n"
                 "subscriptions: {reader: {topic: news}, runner: {topic: news, target: a}}\n");
    EXPECT_NUMBER(depth_of("system.exception"), 0);
    output_of(TWOHOP("pause", "component.a"));
    const char *const names[] = {"queue.jobs", "subscription.reader", "subscription.runner",
                                 "component.a"};
    for (size_t index = 0; index < HOP_COUNT(names); index++)
        output_of(load_into(names[index],
                            "{\"operation\": \"Run\", \"expires_ms\": 1, \"payload\": {}}"));
    AWAIT(depth_of("system.exception") == 2 && number_at(module_status(), "failed") == 2);
    const char *exceptions =
        output_of(TWOHOP("messages", "list", "system.exception", "--where", "reason = 'expired'"));
    const char *events = output_of(TWOHOP("messages", "list", "system.failed", "--json"));
    for (size_t index = 0; index < HOP_COUNT(names); index++)
        EXPECT_CONTAINS(index < 2 ? exceptions : events, names[index]);

    const char *id = text_at(parse_json(events), "id");
    EXPECT_CONTAINS(output_of(TWOHOP("messages", "show", "system.failed", id)), "expired");
    const result refused[] = {
        load_into("system.failed", GOOD_LINE),
        TWOHOP("messages", "move", "system.failed", id, "--to", "queue.any"),
        TWOHOP("messages", "move", "system.exception", "--all", "--to", "system.failed"),
        TWOHOP("messages", "delete", "system.failed", "--all")};
    for (size_t index = 0; index < HOP_COUNT(refused); index++)
        EXPECT_CONTAINS(errors_of(refused[index], 1), "\"twohop failed list\"");
    EXPECT_NUMBER(number_at(module_status(), "failed"), 2);
    EXPECT_NUMBER(depth_of("system.exception"), 2);
}

Test(messages, one_bad_line_loads_nothing) {
    static const char *const mistakes[][2] = {
        {"{\"operation\": \"Run\", \"payload\": {}", "not JSON"},
        {"[{}]", "no JSON object"},
        {"{\"label\": \"bare\"}", "has no \"label\""},
        {"{\"operation\": \"Run\"}", "no \"payload\""},
        {"{\"operation\": \"Rnu\", \"payload\": {}}", "no operation \"Rnu\""},
        {"{\"operation\": \"Run\", \"payload\": {\"lable\": \"\"}}", "lable"},
        {"{\"operation\": \"Run\", \"type\": \"probe.Count\", \"payload\": {}}", "not probe.Count"},
        {"{\"operation\": \"Run\", \"type\": \"x.Y\", \"payload\": {}}", "no type \"x.Y\""},
        {"{\"operation\": \"Run\", \"payload_base64\": \"*\"}", "base64"},
        {"{\"operation\": \"Run\", \"payload_base64\": \"/w==\"}", "does not fit queue.jobs"},
        {"{\"operation\": \"Run\", \"payload\": {}, \"delay_ms\": 1.5}", "whole number"},
        {"{\"operation\": \"Run\", \"payload\": {}, \"report\": true}", "reply_to"},
        {"{\"operation\": \"Run\", \"payload\": {}, \"headers\": {\"a b\": \"\"}}",
         "header's name"},
        {"{\"operation\": \"Run\", \"payload\": {}, \"headers\": {\"a\": 1}}", "\"headers\""},
        {"{\"operation\": \"Run\", \"payload\": {}, \"headers\": {\"Cookie\": \"\"}}",
         "credential"},
        {"{}\r{}", "CR alone"},
        {"\xff\xfe{", "UTF-16"},
    };
    start_engine(QUEUES);
    for (size_t index = 0; index < HOP_COUNT(mistakes); index++) {
        const char *said = errors_of(
            load_into("jobs", text_of(GOOD_LINE "\n%s\n" GOOD_LINE, mistakes[index][0])), 1);
        EXPECT_CONTAINS(said, "lines.jsonl, line 3: ");
        EXPECT_CONTAINS(said, mistakes[index][1]);
    }
    const char *many = repeated(GOOD_LINE, 2500);
    EXPECT_CONTAINS(errors_of(load_into("jobs", text_of("%s%s", many, mistakes[6][0])), 1),
                    "line 2501");
    EXPECT_CONTAINS(errors_of(TWOHOP("messages", "load", "jobs", "."), 1), "cannot read");
    EXPECT_CONTAINS(errors_of(TWOHOP("messages", "load", "jobs", "none"), 1), "cannot read none");
    output_of(TWOHOP("messages", "load", "jobs", write_scratch("many", many), "--dry-run"));
    EXPECT_NUMBER(depth_of("queue.jobs"), 0);

    output_of(load_into(
        "jobs",
        text_of("\xef\xbb\xbf\r\n  {\"operation\": \"Run\", \"payload\": {}} \r\n%s", many)));
    EXPECT_NUMBER(depth_of("queue.jobs"), 2501);
    const char *audit = output_of(TWOHOP("audit", "--json"));
    EXPECT_NUMBER(count_of(audit, "\n"), 1);
    EXPECT_CONTAINS(audit, "2501 messages, through line 2502");
}

static const char *line_of_zeros(size_t size) {
    return text_of("{\"payload_base64\": \"%s\"}\n", repeated("AAAA", size / 3));
}

Test(messages, a_load_stays_within_the_limits_of_the_module) {
    start_engine("store: {quota: 4MiB}\nmax_message_size: 100KiB\n" QUEUES);
    EXPECT_CONTAINS(errors_of(load_into("any", line_of_zeros(120000)), 1),
                    "max_message_size of 100KiB");
    const char *line = line_of_zeros(90000);
    EXPECT_CONTAINS(errors_of(load_into("any", repeated(line, 50)), 1), "no room");
    /* Their bytes alone would fit. */
    EXPECT_CONTAINS(errors_of(load_into("any", repeated(line_of_zeros(300), 8000)), 1),
                    "nothing is loaded: the store has no room");
    EXPECT_NUMBER(depth_of("queue.any"), 0);

    output_of(load_into("any", repeated(line, 2)));
    output_of(TWOHOP("messages", "move", "any", "--all", "--limit", "1", "--to", "dead"));
    EXPECT_CONTAINS(saved_from("dead"), repeated("AAAA", 30000));
    output_of(TWOHOP("messages", "delete", "any", "--all"));
    output_of(TWOHOP("verify"));
}

Test(messages, a_load_that_is_cut_short_can_be_finished) {
    process *engine = start_engine(QUEUES);
    write_scratch("many", repeated(line_of_zeros(3), 30000));
    process *loader = start_process(WORDS(TWOHOP_COMMAND, "messages", "load", "any", "many"));
    AWAIT(depth_of("queue.any") > 0);
    kill(loader->pid, SIGKILL);
    finish_process(loader);
    kill_engine(engine);

    int count = (int)depth_of("queue.any");
    EXPECT_TEXT(text_at(parse_json(output_of(TWOHOP("audit", "--json"))), "details"),
                text_of("from many: %d messages, through line %d", count, count));
    output_of(run_shell("tail -n +%d many | $TWOHOP messages load any -", count + 1));
    EXPECT_NUMBER(depth_of("queue.any"), 30000);
}

Test(messages, terms_and_what_is_left_of_a_delay_are_saved) {
    start_engine(QUEUES);
    output_of(load_into(
        "jobs",
        "{\"operation\": \"Run\", \"payload\": {}, \"reply_to\": \"queue.any\", \"report\": true,"
        " \"discard\": true, \"best_effort\": true, \"delay_ms\": 3600000, \"expires_ms\": "
        "7200000}"));
    output_of(TWOHOP("messages", "move", "jobs", "--all", "--to", "any"));
    EXPECT_TEXT(text_at(first_on("any"), "state"), "scheduled");
    const char *saved = saved_from("any");
    EXPECT_CONTAINS(saved, "\"type\":\"probe.Job\",\"headers\":[],\"reply_to\":\"queue.any\","
                           "\"best_effort\":true,\"report\":true,\"discard\":true");
    int64_t delay_ms = number_at(parse_json(saved), "delay_ms");
    cr_expect(delay_ms > 3000000 && delay_ms < 3600000);
    EXPECT_NUMBER(number_at(parse_json(saved), "expires_ms"), delay_ms + 3600000);
}

Test(messages, saving_a_sensitive_field_is_revealing_it) {
    start_engine(QUEUES);
    output_of(load_into("vaults", "{\"operation\": \"Tally\", \"payload\": {\"count\": 1}}"));
    saved_from("vaults");
    output_of(
        load_into("vaults", "{\"operation\": \"Keep\", \"payload\": {\"pin\": \"4711-pin\"}}"));
    write_scratch("kept.jsonl", "earlier");
    EXPECT_CONTAINS(errors_of(TWOHOP("messages", "save", "vaults", "kept.jsonl"), 1), "--reveal");
    EXPECT_TEXT(output_of(run_shell("cat kept.jsonl*")), "earlier");

    output_of(TWOHOP("messages", "move", "vaults", "--where", "pin = '4711-pin'", "--to", "any"));
    EXPECT_TEXT(text_at(json_object_get(first_on("any"), "payload"), "pin"), "[masked]");
    output_of(TWOHOP("messages", "save", "any", "kept.jsonl", "--reveal"));
    EXPECT_CONTAINS(read_whole(scratch_path("kept.jsonl")), "4711-pin");
    struct stat file;
    cr_assert_eq(stat(scratch_path("kept.jsonl"), &file), 0);
    EXPECT_NUMBER(file.st_mode & 077, 0);
    const char *audit = output_of(TWOHOP("audit"));
    EXPECT_CONTAINS(audit, "reveal  queue.any");
    EXPECT_LACKS(audit, "4711-pin");

    EXPECT_CONTAINS(
        errors_of(
            load_into("vaults", "{\"operation\": \"Keep\", \"payload\": {\"pin\": \"[masked]\"}}"),
            1),
        "pin");
}

Test(messages, a_selection_is_ids_or_a_search) {
    process *engine = start_engine(QUEUES);
    output_of(load_into("jobs", repeated(GOOD_LINE, 600)));
    kill_engine(engine);
    errors_of(TWOHOP("messages", "delete", "jobs"), 2);
    errors_of(TWOHOP("messages", "delete", "jobs", "1", "--all"), 2);
    errors_of(TWOHOP("messages", "delete", "jobs", "1", "--limit", "1"), 2);
    errors_of(TWOHOP("messages", "delete", "jobs", "--where", "TRUE", "--where", "FALSE"), 2);
    EXPECT_CONTAINS(errors_of(TWOHOP("messages", "show", "jobs", "1"), 1), "has no message \"1\"");
    EXPECT_TEXT(output_of(TWOHOP("messages", "delete", "jobs", "--all", "--dry-run", "--json")),
                "{\"deleted\":600,\"refused\":0,\"dry_run\":true}\n");
    result deleted = run_shell("$TWOHOP messages delete jobs nothing $($TWOHOP messages list jobs "
                               "--json --limit 300 | cut -d'\"' -f4)");
    EXPECT_CONTAINS(errors_of(deleted, 1), "has no message \"nothing\"");
    EXPECT_TEXT(deleted.output, "deleted 300 messages, and refused 1\n");
    EXPECT_NUMBER(number_at(destination_status("queue.jobs"), "discarded"), 300);
    EXPECT_CONTAINS(errors_of(TWOHOP("unsubscribe", "nobody"), 1),
                    "no durable subscription.nobody");
    output_of(TWOHOP("verify"));
}
