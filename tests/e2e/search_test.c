/* Finding failed events, and acting on what is found. */
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

SUITE(search);

static size_t count_where(const char *filter) {
    return count_of(output_of(TWOHOP("failed", "list", "--json", "--where", filter)), "\n");
}

static const char *mistake_in(const char *filter) {
    return errors_of(TWOHOP("failed", "list", "--where", filter), 1);
}

static uint64_t open_count(void) {
    return number_at(module_status(), "failed");
}

Test(search, filter_searches_headers_and_payload) {
    process *engine = start_engine("retry: {delay: 1ms}\n" A_THEN_B("style: async"));
    const char *job = "{\"script\": \"reject\", \"count\": 7, \"notes\": [{}, {\"text\": \"x\"}]}";
    output_of(TWOHOP("send", "in", "Run", job, "--header", "X-Tenant-1: 12"));
    wait_until_idle();
    const json_t *first = only_event();
    send_jobs("in", 2, "late", "next(fail(bad luck))");
    output_of(TWOHOP("send", "in", "Run", "--raw", write_scratch("bytes", "\xff")));
    wait_until_idle();

    EXPECT_NUMBER(count_where(text_of("id = '%s'", text_at(first, "id"))), 1);
    EXPECT_NUMBER(count_where(text_of("time > '%s'", text_at(first, "time"))), 3);
    EXPECT_NUMBER(count_where("age < '1h' AND time > TIMESTAMP '2020-01-01'"), 4);
    EXPECT_NUMBER(count_where("destination = 'component.b' AND operation = 'Run'"), 2);
    EXPECT_NUMBER(count_where("component = 'b' AND attempts = 5 AND resumable"), 2);
    EXPECT_NUMBER(count_where("Reason IN ('rejected', 'decode')"), 2);
    EXPECT_NUMBER(count_where("error LIKE '%bad luck%'"), 2);
    EXPECT_NUMBER(count_where(text_of("component = 'b' AND build = '%s'",
                                      text_at(attempt_of(first, 0), "build"))),
                  2);
    EXPECT_NUMBER(count_where("build = 'another'"), 0);
    EXPECT_NUMBER(count_where("headers.x-tenant-1 > 9"), 1);
    EXPECT_NUMBER(count_where("payload.count = 7 AND notes.text = 'x'"), 1);
    EXPECT_NUMBER(count_where("payload.count IS NULL"), 1);

    kill_engine(engine);
    EXPECT_NUMBER(count_where("label = 'late'"), 2);
}

Test(search, wrong_filter_says_why_and_changes_nothing) {
    start_engine(LONE_A(""));
    send_job("", "reject");
    wait_until_idle();
    EXPECT_CONTAINS(mistake_in("componnet = 'a'"), "Did you mean \"component\"?");
    EXPECT_CONTAINS(mistake_in("component = \"a\""), "text takes ' quotes");
    EXPECT_CONTAINS(mistake_in("payload.note.txet = 'a'"), "Did you mean \"text\"?");
    EXPECT_CONTAINS(mistake_in("reason = 'crashed'"),
                    "column 10 of the filter: it is never \"crashed\"");
    EXPECT_CONTAINS(mistake_in("time > '01/02/2030'"), "is not a time");
    EXPECT_CONTAINS(mistake_in("time > 2030-01-31"), "such as '2030-01-31 03:00'");
    EXPECT_CONTAINS(mistake_in("age / 1000 > 5"), "such as '15m'");
    EXPECT_CONTAINS(mistake_in("id <> 'E-1'"), "write payload.id");
    EXPECT_CONTAINS(mistake_in("destination <> 'in'"), "export.in");
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "discard", "--where", "TRUE OR"), 1), "column 8");
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "discard", "--where", ""), 2), "needs a value");
    EXPECT_CONTAINS(
        errors_of(TWOHOP("failed", "discard", "--where", "FALSE", "--where", "TRUE"), 2),
        "give one --where");
    EXPECT_NUMBER(open_count(), 1);
}

Test(search, action_takes_what_is_found_across_pages) {
    process *engine = start_engine(LONE_A(""));
    send_jobs("in", 1100, "keep", "reject");
    send_jobs("in", 1100, "drop", "reject");
    wait_until_idle();
    stop_engine(engine);
    const char *unwanted = "label = 'drop'";
    EXPECT_TEXT(output_of(TWOHOP("failed", "discard", "--where", unwanted, "--dry-run")),
                "would have discarded 1100 failed events\n");
    EXPECT_TEXT(output_of(TWOHOP("failed", "resubmit", "--all", "--limit", "3", "--dry-run")),
                "would have resubmitted 3 failed events\n");
    EXPECT_NUMBER(open_count(), 2200);

    output_of(TWOHOP("failed", "discard", "--where", unwanted, "--limit", "1090"));
    EXPECT_NUMBER(count_where(unwanted), 10);
    output_of(TWOHOP("failed", "resubmit", "--where", unwanted));
    EXPECT_NUMBER(number_at(destination_status("export.in"), "depth"), 10);
    EXPECT_NUMBER(open_count(), 1100);
}
