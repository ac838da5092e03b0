/* A store that runs out of room, on its disk or at its quota. */
#include "runtime/store/lmdb_store.h"
#include "tests/crash/disk.h"
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

#include <stdlib.h>

SUITE(full_disk);

/* Adds to `count`, and returns whether the command has succeeded. */
static bool discard_all(int64_t *count) {
    result discard = TWOHOP("failed", "discard", "--all", "--json");
    if (*discard.output != '\0')
        *count += number_at(parse_json(discard.output), "discarded");
    return discard.status == 0;
}

/* Nothing runs until the test writes the file "key". */
#define GATED                                                                                      \
    "components:\n  a: {implementation: relay, references: {next: [gate, b]}}\n  gate: "           \
    "{properties: {key: key}}\n  b: {implementation: leaf, style: async}\n" EXPORT_IN

static const char *padded_job(const char *script, size_t padding_size) {
    return text_of("{\"script\": \"%s\", \"padding\": \"%s\"}", script,
                   repeated("AAAA", padding_size / 3));
}

/* Returns how many were stored. */
static int64_t send_until_refused(const char *job, const char *cause) {
    const char *errors =
        errors_of(TWOHOP("send", "in", "Run", job, "--repeat", "1000000", "--timeout", "2s"), 1);
    EXPECT_CONTAINS(errors, cause);
    const char *count = strstr(errors, " messages were sent");
    cr_assert_not_null(count, "%s", errors);
    while (count > errors && count[-1] != ' ')
        count--;
    return strtoll(count, NULL, 10);
}

static void expect_refusal_and_recovery(const char *settings, const char *cause) {
    process *engine = start_engine(text_of("%s" GATED, settings));
    int64_t stored_count = send_until_refused(padded_job("next()", 600), cause);
    EXPECT_NUMBER(number_at(destination_status("export.in"), "depth"), stored_count);

    /* This one waits for room, and gets it with nobody's help. */
    process *waiting = start_process(
        WORDS(TWOHOP_COMMAND, "send", "in", "Run", padded_job("next()", 9000), "--timeout", "2m"));
    write_scratch("key", "");
    output_of(finish_process(waiting));
    wait_until_idle();
    EXPECT_NUMBER(number_at(destination_status("component.b"), "completed"), stored_count + 1);

    /* Failed events take more room than their messages did, and stay. */
    stored_count = send_until_refused(padded_job("reject(no)", 600), cause);
    int64_t discarded_count = 0;
    AWAIT(discard_all(&discarded_count) &&
          number_at(destination_status("export.in"), "depth") == 0 &&
          number_at(module_status(), "failed") == 0);
    EXPECT_NUMBER(discarded_count, stored_count);
    send_job("last", "");
    wait_until_idle();
    EXPECT_CONTAINS(stop_engine(engine), "ran last");
    output_of(TWOHOP("verify"));
}

Test(full_disk, full_disk_refuses_and_recovers) {
    disk_in_memory("8m");
    expect_refusal_and_recovery("", "the store's disk is full");
}

Test(full_disk, quota_refuses_and_recovers) {
    expect_refusal_and_recovery("store: {quota: 2MiB}\n", "at its store.quota of 2MiB");
}

#define FAILING "retry: {delay: 1ms}\n" GATED

static int64_t backlog(void) {
    return number_at(destination_status("export.in"), "depth") +
           number_at(destination_status("component.a"), "depth");
}

/* Each of its messages would take ten times the room with its whole history. */
static int64_t fill_with_failing_backlog(const char *cause) {
    int64_t stored_count =
        send_until_refused(padded_job(text_of("fail(%s)", repeated("e", 80)), 0), cause);
    write_scratch("key", "");
    return stored_count;
}

Test(full_disk, backlog_that_fails_on_a_full_disk_can_be_discarded) {
    disk_in_memory("3m");
    process *engine = start_engine(FAILING);
    int64_t stored_count = fill_with_failing_backlog("disk is full");
    AWAIT(number_at(module_status(), "failed") > 0);
    EXPECT_CONTAINS(log_of(engine), "Producers wait");
    kill_engine(engine);

    engine = start_engine(NULL);
    int64_t discarded_count = 0;
    AWAIT(discard_all(&discarded_count) && backlog() == 0 &&
          number_at(module_status(), "failed") == 0);
    EXPECT_NUMBER(discarded_count, stored_count);
    stop_engine(engine);
    output_of(TWOHOP("backup", "elsewhere"));
}

Test(full_disk, backlog_that_fails_at_the_quota_keeps_short_histories) {
    process *engine = start_engine("store: {quota: 256KiB}\n" FAILING);
    int64_t stored_count = fill_with_failing_backlog("store.quota");
    wait_until_idle();
    EXPECT_NUMBER(number_at(module_status(), "failed"), stored_count);
    EXPECT_CONTAINS(text_at(destination_status("export.in"), "error"), "store.quota");
    const char *id = text_at(parse_json(output_of(TWOHOP("failed", "list", "--json"))), "id");
    const json_t *event = parse_json(output_of(TWOHOP("failed", "show", id, "--json")));
    EXPECT_NUMBER(number_at(event, "attempts"), 6);
    EXPECT_NUMBER(json_array_size(json_object_get(event, "history")), 1);
    stop_engine(engine);
}

static void let_another_program_fill_the_disk(void) {
    EXPECT_CONTAINS(run_shell("cat /dev/zero >>.twohop/other").errors, "No space left");
}

Test(full_disk, backlog_drains_on_a_disk_that_another_program_has_filled) {
    disk_in_memory("16m");
    process *engine = start_engine(GATED);
    output_of(TWOHOP("send", "in", "Run", padded_job("next()", 600), "--repeat", "2000"));
    let_another_program_fill_the_disk();
    EXPECT_CONTAINS(errors_of(TWOHOP("send", "in", "Run", "{}", "--timeout", "1s"), 1),
                    "disk is full");

    kill_engine(engine);
    write_scratch("key", "");
    engine = start_engine(NULL);
    wait_until_idle();
    EXPECT_NUMBER(number_at(destination_status("component.b"), "completed"), 2000);

    output_of(run_shell("rm .twohop/other"));
    send_job("last", "");
    stop_engine(engine);
}

Test(full_disk, backup_gives_up_before_it_eats_the_reserve) {
    disk_in_memory("16m");
    process *engine = start_engine(GATED);
    output_of(TWOHOP("send", "in", "Run", padded_job("", 600), "--repeat", "9000"));

    EXPECT_CONTAINS(errors_of(TWOHOP("backup", ".twohop/copy"), 1), "is full, but for the reserve");
    EXPECT_TEXT(output_of(run_shell("ls -A .twohop/copy")), "");
    send_job("there is still room", "");
    output_of(TWOHOP("backup", "elsewhere"));

    let_another_program_fill_the_disk();
    output_of(TWOHOP("backup", "elsewhere"));
    EXPECT_NUMBER(
        number_at(parse_json(output_of(TWOHOP("verify", "elsewhere", "--json"))), "messages"),
        9001);
    kill_engine(engine);
}

static bool write_pages(hop_store *store, int count) {
    hop_transaction *transaction = hop_store_begin(store, test_arena());
    static const uint8_t page[3000];
    for (int number = 0; number < count; number++)
        hop_transaction_put(transaction, hop_bytes_of_text(text_of("%04d", number)),
                            hop_bytes_at(page, sizeof page));
    return hop_transaction_commit(transaction, &(hop_error){0});
}

Test(full_disk, commit_that_takes_every_free_page_does_not_stop_the_next) {
    disk_in_memory("3m");
    hop_store *store = hop_lmdb_store_open(scratch_path(".twohop"), &(hop_error){0});
    int count = 500;
    cr_assert(write_pages(store, count));
    while (count > 0 && !write_pages(store, count))
        count--;
    cr_expect_gt(count, 100);
    cr_expect(write_pages(store, 20) || write_pages(store, 20));
    hop_store_close(store);
}
