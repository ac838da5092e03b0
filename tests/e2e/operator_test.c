/* `status` and `failed`, as an operator types them. */
#include "runtime/base/text.h"
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

SUITE(operators);

static const char *fail_once(void) {
    send_job("poison", "once(reject(bad luck))");
    wait_until_idle();
    return text_at(only_event(), "id");
}

static void expect_harmless(const char *text) {
    cr_expect(hop_is_text(hop_bytes_of_text(text)));
    EXPECT_LACKS(text, "\x1b");
    EXPECT_LACKS(text, "\x07");
    EXPECT_LACKS(text, "\xc2\x9b");
}

Test(operators, any_error_text_is_kept) {
    process *engine = start_engine(LONE_A(""));
    const char *padding =
        "$({ printf '\\033[2J\\a\\302\\233\\377 start '; yes | head -c 50000; } | base64 -w0)";
    output_of(run_shell(
        "$TWOHOP send in Run '{\"script\": \"reject_with_padding\", \"padding\": \"'%s'\"}'",
        padding));
    wait_until_idle();

    const json_t *event = only_event();
    const char *error = text_at(event, "error");
    EXPECT_CONTAINS(error, "\x1b[2J\a\xc2\x9b\\xff start y\n");
    EXPECT_CONTAINS(error, "cut");
    cr_expect_leq(strlen(error), 8192);

    expect_harmless(output_of(TWOHOP("failed", "list")));
    expect_harmless(output_of(TWOHOP("failed", "list", "--json")));
    expect_harmless(output_of(TWOHOP("failed", "show", text_at(event, "id"))));
    expect_harmless(stop_engine(engine));
}

Test(operators, resubmit_happens_once) {
    process *engine = start_engine(LONE_A(""));
    const char *const *words = WORDS(TWOHOP_COMMAND, "failed", "resubmit", fail_once());
    process *first = start_process(words);
    process *second = start_process(words);
    result results[] = {finish_process(first), finish_process(second)};

    EXPECT_NUMBER(results[0].status + results[1].status, 1);
    EXPECT_CONTAINS(results[results[0].status == 0].errors, "been resubmitted");
    wait_until_idle();
    EXPECT_NUMBER(count_of(stop_engine(engine), "ran poison"), 2);
}

Test(operators, operators_need_no_running_engine) {
    process *engine = start_engine(LONE_A(""));
    const char *id = fail_once();
    kill_engine(engine);

    const json_t *status = module_status();
    cr_expect(json_is_false(json_object_get(status, "running")));
    EXPECT_NUMBER(number_at(status, "failed"), 1);
    EXPECT_CONTAINS(output_of(TWOHOP("failed", "show", id)), "bad luck");
    output_of(TWOHOP("failed", "edit", id, "--set", "label=mended"));
    output_of(TWOHOP("failed", "resubmit", "--all"));
    EXPECT_NUMBER(number_at(destination_status("export.in"), "depth"), 1);

    engine = start_engine(NULL);
    wait_until_idle();
    EXPECT_CONTAINS(stop_engine(engine), "ran mended");
}

Test(operators, edit_with_no_option_opens_the_editor) {
    process *engine = start_engine(LONE_A(""));
    const char *id = fail_once();
    output_of(run_shell("EDITOR='sed -i s/poison/cured/' $TWOHOP failed edit %s", id));
    const json_t *event = only_event();
    EXPECT_TEXT(text_at(json_object_get(event, "payload"), "label"), "cured");
    EXPECT_TEXT(text_at(json_object_get(event, "original_payload"), "label"), "poison");

    EXPECT_CONTAINS(
        errors_of(run_shell("TMPDIR=. EDITOR='sed -i s/label/lable/' $TWOHOP failed edit %s", id),
                  1),
        "your text is kept in");
    stop_engine(engine);
}

Test(operators, more_events_than_a_page_are_all_listed_and_discarded) {
    process *engine = start_engine(LONE_A(""));
    send_jobs("in", 2500, "", "reject");
    wait_until_idle();
    EXPECT_NUMBER(count_of(output_of(TWOHOP("failed", "list", "--json")), "\n"), 2500);
    EXPECT_TEXT(output_of(TWOHOP("failed", "discard", "--all")), "discarded 2500 failed events\n");
    EXPECT_NUMBER(number_at(module_status(), "failed"), 0);
    stop_engine(engine);
}

Test(operators, json_log_has_a_line_for_each_failure_reroute_and_event) {
    write_descriptor(QUICK_RETRIES LONE_A(""));
    process *engine = start_process(WORDS(TWOHOP_COMMAND, "run", "module.yaml", "--log", "json"));
    output_of(TWOHOP("wait", "--ready", "--timeout", "1m"));
    send_job("", "fail");
    wait_until_idle();

    const char *log = stop_engine(engine);
    for (const char *line = log; *line != '\0'; line = strchr(line, '\n') + 1)
        text_at(parse_json(line), "time");
    EXPECT_NUMBER(count_of(log, "\"event\":\"failure\""), 6);
    EXPECT_NUMBER(count_of(log, "\"event\":\"reroute\""), 1);
    EXPECT_NUMBER(count_of(log, "\"event\":\"failed_event\""), 1);
}

Test(operators, wrong_usage_names_the_cure) {
    EXPECT_CONTAINS(errors_of(TWOHOP("stauts"), 2), "Did you mean \"status\"?");
    EXPECT_CONTAINS(errors_of(TWOHOP("status", "--jsno"), 2), "Did you mean \"--json\"?");
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "discard"), 2), "or give --all");
    EXPECT_CONTAINS(errors_of(TWOHOP("status"), 1), "no module has run in .twohop");
    EXPECT_CONTAINS(errors_of(TWOHOP("wait", "--ready", "--timeout", "10ms"), 1), "gave up after");
    EXPECT_CONTAINS(output_of(TWOHOP("failed", "edit", "--help")),
                    "Example:\n  twohop failed edit");
}
