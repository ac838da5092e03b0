/* Input past each limit, with every process held to 1 GiB and the commands to 30 s. */
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

#include <stdlib.h>

SUITE(limits);

#define CAPPED "timeout 30 $TWOHOP "

static void cap_memory(void) {
    setenv("ASAN_OPTIONS", "abort_on_error=1:hard_rss_limit_mb=1024:quarantine_size_mb=16", true);
}

/* A Job whose note holds a note, and so on: `depth` messages in all. */
static const char *write_nested_payload(size_t depth) {
    size_t start = 4 * depth;
    uint8_t *bytes = HOP_NEW_ARRAY(test_arena(), uint8_t, 4 * depth);
    for (size_t level = 1; level < depth; level++) {
        size_t size = 4 * depth - start;
        start -= 4;
        const uint8_t header[] = {level + 1 == depth ? 0x2a : 0x12, (uint8_t)(size | 0x80),
                                  (uint8_t)(size >> 7 | 0x80), (uint8_t)(size >> 14)};
        memcpy(bytes + start, header, sizeof header);
    }
    return write_scratch_bytes("nested", hop_bytes_at(bytes + start, 4 * depth - start));
}

static void expect_failed_event(const char *error) {
    wait_until_idle();
    EXPECT_CONTAINS(output_of(TWOHOP("failed", "list", "--json")), error);
    output_of(TWOHOP("failed", "discard", "--all"));
}

static void expect_size_limit(void) {
    EXPECT_CONTAINS(errors_of(run_shell(CAPPED "send in Run --raw /dev/zero"), 1),
                    "max_message_size of 16MiB");
    EXPECT_CONTAINS(errors_of(run_shell(CAPPED "send in Run --file /dev/zero"), 1),
                    "max_message_size");
}

static void expect_nesting_limit(void) {
    output_of(TWOHOP("send", "in", "Run", "--raw", write_nested_payload(64)));
    wait_until_idle();
    EXPECT_NUMBER(number_at(module_status(), "failed"), 0);

    const size_t depths[] = {65, 200000};
    for (size_t index = 0; index < HOP_COUNT(depths); index++) {
        output_of(TWOHOP("send", "in", "Run", "--raw", write_nested_payload(depths[index])));
        expect_failed_event("deeper than the limit of 64");
    }
    write_scratch("deep.jsonl", repeated("{\"note\":", 200000));
    EXPECT_CONTAINS(errors_of(run_shell(CAPPED "send in Run --file deep.jsonl"), 1), "depth");
}

static void expect_limits_of_a_unit(void) {
    send_job("", "loop");
    expect_failed_event("depth limit of 64");

    send_lines(text_of("{\"script\": \"%s\", \"padding\": \"%s\"}", repeated("next_async() ", 40),
                       repeated("AAAA", (size_t)3 << 20)));
    expect_failed_event("limited to 256MiB");
}

static void expect_descriptor_limit(const char *descriptor, const char *error) {
    write_scratch("bad.yaml", descriptor);
    EXPECT_CONTAINS(errors_of(run_shell(CAPPED "check bad.yaml"), 2), error);
}

static void expect_descriptor_limits(void) {
    EXPECT_CONTAINS(errors_of(run_shell(CAPPED "check /dev/zero"), 2), "1MiB");
    expect_descriptor_limit(repeated("[", 500000), "limit of 32");

    const char *laughs = "x-0: &a0 [ha, ha]\n";
    for (int level = 1; level < 12; level++)
        laughs = text_of("%sx-%d: &a%d [%s]\n", laughs, level, level,
                         repeated(text_of("*a%d, ", level - 1), 10));
    expect_descriptor_limit(laughs, "limit of 4194304 bytes");
}

Test(limits, input_past_a_limit_is_refused) {
    cap_memory();
    process *engine =
        start_engine("retry: {max_failed_deliveries: 1}\n"
                     "components: {a: {implementation: relay, references: {next: a}}}\n" EXPORT_IN);
    expect_size_limit();
    expect_nesting_limit();
    expect_limits_of_a_unit();
    expect_descriptor_limits();
    stop_engine(engine);
}

Test(limits, error_text_and_history_are_cut) {
    cap_memory();
    process *engine =
        start_engine("retry: {max_failed_deliveries: 40, delay: 0s}\n" LONE_A("style: async"));
    send_lines(job_line("", text_of("fail(%s)", repeated("e", 100000))));
    wait_until_idle();

    const json_t *event = only_event();
    cr_expect_leq(strlen(text_at(event, "error")), 8192);
    EXPECT_NUMBER(json_array_size(json_object_get(event, "history")), 25);
    EXPECT_NUMBER(number_at(attempt_of(event, 4), "attempt"), 5);
    EXPECT_NUMBER(number_at(attempt_of(event, 5), "attempt"), 21);
    stop_engine(engine);
}
