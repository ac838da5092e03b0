/* The store's file: its size, damage to it, and files of earlier releases. */
#include "runtime/store/identity.h"
#include "runtime/store/key.h"
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

#include <sys/stat.h>

SUITE(store_file);

#define GATED "components: {a: {implementation: gate, properties: {key: key}}}\n" EXPORT_IN

static int64_t store_size(void) {
    struct stat file;
    cr_assert_eq(stat(scratch_path(".twohop/store.mdb"), &file), 0);
    return file.st_size;
}

static json_t *verified(int status) {
    result verification = TWOHOP("verify", "--json");
    errors_of(verification, status);
    return parse_json(verification.output);
}

Test(store_file, store_does_not_grow_under_steady_load) {
    process *engine = start_engine("retry: {delay: 1ms}\n" A_THEN_B("style: async"));
    const char *job =
        text_of("{\"script\": \"next(once(fail))\", \"padding\": \"%s\"}", repeated("AAAA", 600));
    int64_t record_count = 0;
    int64_t warm_size = 0;
    for (size_t producer = 0; producer < 60; producer++) {
        output_of(TWOHOP("send", "in", "Run", job, "--repeat", "50"));
        wait_until_idle();
        if (producer != 9)
            continue;
        warm_size = store_size();
        record_count = number_at(verified(0), "records");
    }
    /* The last producer's goodbye may be on its way, at either time. */
    AWAIT(number_at(verified(0), "records") <= record_count);
    cr_expect_lt(store_size(), 2 * warm_size);
    stop_engine(engine);
}

static void leave_messages_in_the_store(void) {
    process *engine = start_engine(GATED);
    send_lines(text_of("%s%s%s", job_line("before", ""), job_line("victim", ""),
                       repeated(job_line("after", ""), 1000)));
    stop_engine(engine);
    write_scratch("key", "");
}

Test(store_file, damaged_record_is_reported) {
    leave_messages_in_the_store();
    output_of(run_shell("LC_ALL=C sed -i s/victim/vandal/g .twohop/store.mdb"));
    EXPECT_CONTAINS(TWOHOP("verify").output, "record queued/3/1 is damaged");
    verified(1);

    process *engine = start_engine(NULL);
    wait_until_idle();
    EXPECT_CONTAINS(text_at(only_event(), "error"), "queued/3/1");
    const char *log = stop_engine(engine);
    EXPECT_CONTAINS(log, "record queued/3/1 is damaged, and has been set aside");
    EXPECT_NUMBER(count_of(log, ": ran "), 1001);
    EXPECT_LACKS(log, "vandal");

    const json_t *aside = json_array_get(json_object_get(verified(0), "set_aside"), 0);
    EXPECT_CONTAINS(
        output_of(run_shell("echo %s | base64 -d | tr -cd a-z", text_at(aside, "value_base64"))),
        "vandal");
}

static const char *escaped(hop_store_key key) {
    const char *text = "";
    for (size_t index = 0; index < key.size; index++)
        text = text_of("%s\\x%02x", text, key.data[index]);
    return text;
}

static void expect_salvage_of_key(hop_store_key damaged) {
    output_of(run_shell("rm -rf .twohop key copy salvaged"));
    leave_messages_in_the_store();
    output_of(TWOHOP("backup", "copy"));
    output_of(run_shell("LC_ALL=C sed -i 's/%s/%s/g' .twohop/store.mdb",
                        escaped(HOP_KEY(HOP_KEY_QUEUED, 3, 500)), escaped(damaged)));
    EXPECT_CONTAINS(errors_of(TWOHOP("backup", "copy"), 1), "--salvage");
    EXPECT_NUMBER(number_at(parse_json(output_of(TWOHOP("verify", "copy", "--json"))), "messages"),
                  1002);

    process *engine = start_engine(NULL);
    AWAIT(logged(engine, "the store is damaged") > 0);
    size_t run_count = count_of(stop_engine(engine), ": ran ");
    verified(1);

    output_of(run_shell("$TWOHOP backup --salvage salvaged && rm -r .twohop && $TWOHOP restore "
                        "--salvage salvaged"));
    engine = start_engine(NULL);
    wait_until_idle();
    cr_expect_geq(run_count + count_of(stop_engine(engine), ": ran "), 1002);
    EXPECT_NUMBER(number_at(verified(0), "messages"), 0);
}

Test(store_file, messages_around_a_damaged_key_are_salvaged) {
    expect_salvage_of_key(HOP_KEY(HOP_KEY_QUEUED, 2, 500));
    expect_salvage_of_key(HOP_KEY(HOP_KEY_QUEUED, 3, 508));
    expect_salvage_of_key(HOP_KEY(HOP_KEY_QUEUED, 3, 66036));
}

Test(store_file, damaged_page_gets_a_message) {
    leave_messages_in_the_store();
    write_scratch("junk", repeated("\xff", 4096));
    output_of(run_shell(
        "for offset in $(LC_ALL=C grep -abo victim .twohop/store.mdb | cut -d: -f1); "
        "do dd if=junk of=.twohop/store.mdb bs=4096 seek=$((offset / 4096)) conv=notrunc; done"));
    EXPECT_CONTAINS(errors_of(TWOHOP("verify"), 1), "damaged");
    EXPECT_CONTAINS(errors_of(TWOHOP("backup", "copy"), 1), "damaged");
}

Test(store_file, truncated_file_gets_a_message) {
    leave_messages_in_the_store();
    const int64_t sizes[] = {store_size() / 2, 8192, 100, 0};
    for (size_t index = 0; index < HOP_COUNT(sizes); index++) {
        output_of(run_shell("truncate -s %lld .twohop/store.mdb", (long long)sizes[index]));
        EXPECT_CONTAINS(errors_of(TWOHOP("run", "module.yaml"), 1), "truncated");
        EXPECT_CONTAINS(errors_of(TWOHOP("status"), 1), "truncated");
        EXPECT_CONTAINS(errors_of(TWOHOP("verify"), 1), "truncated");
    }
}

static void expect_history(void) {
    EXPECT_CONTAINS(output_of(TWOHOP("failed", "list", "--state", "discarded")), "unwanted");
    EXPECT_CONTAINS(output_of(TWOHOP("batches", "list", "--all")), "discard all");
    EXPECT_CONTAINS(output_of(TWOHOP("events", "--json")), "\"script\":\"reject(unwanted)\"");
    EXPECT_CONTAINS(output_of(TWOHOP("audit")), "failure=full");
}

static void expect_and_consume_holdings(void) {
    output_of(TWOHOP("send", "topic.news", "Run", "{\"label\": \"passed over\"}"));
    const char *copies = output_of(TWOHOP("receive", "mine", "--limit", "1", "--json"));
    EXPECT_CONTAINS(copies, "\"reply_to\":\"queue.jobs\"");
    EXPECT_CONTAINS(copies, "\"label\":\"copied\"");
    EXPECT_CONTAINS(output_of(TWOHOP("receive", "system.exception", "--limit", "1", "--json")),
                    "\"twohop-origin\":\"queue.jobs\"");
}

static void expect_and_resume_instances(void) {
    EXPECT_CONTAINS(output_of(TWOHOP("instances", "show", "f", "terminated")), "....");
    output_of(TWOHOP("instances", "save", "f", "terminated", "kept.jsonl"));
    EXPECT_CONTAINS(read_whole(scratch_path("kept.jsonl")), "say(behind)");
    EXPECT_CONTAINS(output_of(TWOHOP("instances", "break")), "unused");
    output_of(TWOHOP("instances", "resume", "f", "suspended"));
}

static int message_count_of(int format) {
    static const int counts[] = {[1] = 5, [2] = 5, [3] = 5, [4] = 7, [5] = 9, [6] = 10};
    return counts[format];
}

/* formats/make wrote each of these, with the first release of its format. */
static void expect_to_open(int format) {
    output_of(run_shell("rm -rf .twohop && mkdir .twohop && gunzip <" SOURCE_DIR
                        "/tests/e2e/formats/%d.mdb.gz >.twohop/store.mdb",
                        format));
    EXPECT_NUMBER(number_at(verified(0), "messages"), message_count_of(format));
    const json_t *event = only_event();
    EXPECT_TEXT(text_at(event, "error"), "refused");
    EXPECT_TEXT(text_at(json_object_get(event, "original_payload"), "script"), "reject(refused)");
    EXPECT_TEXT(text_at(parse_json(output_of(TWOHOP("failed", "groups", "--json"))), "id"),
                text_at(event, "group"));
    EXPECT_CONTAINS(output_of(TWOHOP("trace", text_at(event, "trace"))), text_at(event, "id"));
    output_of(TWOHOP("messages", "list", "system.exception"));
    if (format >= 3)
        expect_history();
    if (format >= 5)
        expect_and_resume_instances();
    if (format >= 6)
        EXPECT_CONTAINS(output_of(TWOHOP("transactions", "rollback", "1:7769746868656c64:")),
                        "heuristically-rolled-back");

    process *engine =
        start_engine("components:\n"
                     "  a: {implementation: relay, references: {next: b}}\n"
                     "  b: {implementation: leaf, style: async}\n"
                     "  c: {implementation: leaf}\n"
                     "  f: {implementation: flow, references: {self: f},\n"
                     "      key: {Begin: label, Go: label}, instance: {starts: [Begin]}}\n"
                     "exports: {in: {target: a}, gated: {target: c}}\n"
                     "topics: {news: {service: probe.Step}}\n");
    if (format >= 4)
        expect_and_consume_holdings();
    output_of(TWOHOP("failed", "resubmit", "--all"));
    AWAIT(number_at(verified(0), "messages") == 0);
    const char *log = stop_engine(engine);
    EXPECT_CONTAINS(log, "ran small export.gated#1\n");
    EXPECT_CONTAINS(log, "ran large export.gated#1\n");
    EXPECT_CONTAINS(log, "ran retrying component.b#2*\n");
    EXPECT_CONTAINS(log, "ran delayed component.b#1\n");
    EXPECT_CONTAINS(log, "said mended");
    EXPECT_NUMBER(count_of(log, "said behind") + count_of(log, "waiting has kept+woken"),
                  format >= 5 ? 2 : 0);
}

Test(store_file, stored_data_of_every_format_opens) {
    for (int format = 1; format <= HOP_STORE_FORMAT; format++)
        expect_to_open(format);
}
