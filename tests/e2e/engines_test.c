/* One view of several engines. */
#include "tests/e2e/engines.h"

#include <signal.h>
#include <stdlib.h>

SUITE(engines);

#define PARTIAL 5
#define JSON_OF(...) parse_json(output_of(TWOHOP(__VA_ARGS__, "--json")))

static json_t *first_destination(const json_t *status) {
    return json_array_get(json_object_get(status, "destinations"), 0);
}

Test(engines, status_adds_up_and_gives_each_share) {
    engine one = join_engine("one");
    engine two = join_engine("two");
    fail_on(one, 2, "reject(x)");
    fail_on(two, 3, "reject(x)");
    output_of(LOCALLY(two, "pause", "export.in"));
    output_of(LOCALLY(two, "send", "in", "Run", "{}", "--repeat", "4"));
    output_of(LOCALLY(one, "send", "in", "Run", "{}", "--delay", "1h"));

    const json_t *status = JSON_OF("status");
    EXPECT_NUMBER(number_at(status, "failed"), 5);
    cr_expect(json_is_false(json_object_get(status, "partial")));
    EXPECT_NUMBER(number_at(first_destination(status), "depth"), 5);
    EXPECT_TEXT(text_at(first_destination(status), "state"), "mixed");
    EXPECT_TEXT(text_at(share_at(status, 1), "engine"), two.url);
    EXPECT_NUMBER(number_at(share_at(status, 1), "failed"), 3);
    EXPECT_NUMBER(number_at(first_destination(share_at(status, 0)), "depth"), 1);

    const char *table = output_of(TWOHOP("status"));
    EXPECT_CONTAINS(table, "module probe is running on 2 engines with ");
    EXPECT_CONTAINS(table, text_of("\n%s  running ", one.url));
    EXPECT_CONTAINS(table, text_of("export.in is paused on %s\n", two.url));
    EXPECT_LACKS(output_of(LOCALLY(one, "status", "--json")), "engine");
}

Test(engines, engine_that_is_given_twice_counts_once) {
    engine one = start_engine_of("probe", "one", "");
    fail_on(one, 2, "reject(x)");
    setenv("TWOHOP_TOKEN", token_of(one), true);
    setenv("TWOHOP_ENGINES", text_of("%s %s/ http://localhost:%d", one.url, one.url, one.port),
           true);
    const json_t *status = JSON_OF("status");
    EXPECT_NUMBER(number_at(status, "failed"), 2);
    EXPECT_NUMBER(json_array_size(json_object_get(status, "engines")), 1);
    EXPECT_NUMBER(number_at(JSON_OF("failed", "discard", first_event_on(one)), "discarded"), 1);
}

Test(engines, those_that_are_missing_are_named_and_the_rest_is_shown) {
    engine other = start_engine_of("shop", "other", "");
    setenv("TWOHOP_ENGINES", other.url, true);
    write_scratch("tokens", output_of(LOCALLY(other, "console")));
    engine one = join_engine("one");
    engine two = join_engine("two");
    engine locked = start_engine_of("probe", "locked", "");
    join_address(locked.url);
    const char *down = text_of("http://127.0.0.1:%d", free_port());
    join_address(down);
    fail_on(other, 1, "reject(x)");
    fail_on(one, 1, "reject(x)");
    fail_on(two, 1, "reject(x)");

    result status = TWOHOP("status", "--json");
    const char *errors = errors_of(status, PARTIAL);
    EXPECT_CONTAINS(errors, text_of("%s: it runs module \"shop\", not \"probe\"", other.url));
    EXPECT_CONTAINS(errors, text_of("%s: it refuses the token", locked.url));
    EXPECT_CONTAINS(errors, text_of("%s: it does not answer (Connection refused)", down));
    const json_t *view = parse_json(status.output);
    cr_expect(json_is_true(json_object_get(view, "partial")));
    EXPECT_NUMBER(number_at(view, "failed"), 2);
    EXPECT_TEXT(text_at(share_at(view, 4), "state"), "missing");
    EXPECT_CONTAINS(TWOHOP("status").output, "is running on 2 of 5 engines");

    result list = TWOHOP("failed", "list", "--json");
    errors_of(list, PARTIAL);
    EXPECT_TEXT(column_of(list.output, "engine"), text_of("%s %s", one.url, two.url));
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "discard", "--all"), 1), "not of one module");
    EXPECT_NUMBER(failed_on(other) + failed_on(one) + failed_on(two), 3);

    result discard = TWOHOP("failed", "discard", "--all", "--engine", one.url, "--engine", down);
    EXPECT_CONTAINS(errors_of(discard, PARTIAL), down);
    EXPECT_CONTAINS(discard.output, "discarded 1 failed event\n");
    result none = TWOHOP("failed", "list", "--engine", down);
    EXPECT_LACKS(errors_of(none, 1), "no failed events");
}

Test(engines, silent_standby_is_no_loss) {
    engine one = join_engine("one");
    engine two = join_engine("two");
    const char *pair = text_of("%s|%s", two.url, one.url);
    EXPECT_CONTAINS(errors_of(TWOHOP("audit", "--engine", pair), 2), "one engine at a time");
    stop_engine(two.running);

    const json_t *status = JSON_OF("status", "--engine", pair);
    EXPECT_TEXT(text_at(share_at(status, 0), "state"), "standby");
    EXPECT_TEXT(text_at(share_at(status, 1), "state"), "running");
    output_of(TWOHOP("wait", "--ready", "--engine", pair));
    output_of(TWOHOP("audit", "--engine", pair));
    stop_engine(one.running);
    EXPECT_CONTAINS(errors_of(TWOHOP("status", "--engine", pair), 1), two.url);
}

Test(engines, frozen_engine_costs_only_the_time_out) {
    engine one = join_engine("one");
    engine two = join_engine("two");
    kill(one.running->pid, SIGSTOP);
    result status = TWOHOP("status", "--timeout", "2s");
    EXPECT_CONTAINS(errors_of(status, PARTIAL),
                    text_of("%s: it did not answer within 2s", one.url));
    EXPECT_CONTAINS(status.output, text_of("%s  running", two.url));
}

Test(engines, lists_merge_by_time_and_share_a_limit) {
    engine one = join_engine("one");
    engine two = join_engine("two");
    fail_on(two, 1, "reject(a)");
    fail_on(one, 2, "reject(b)");
    fail_on(two, 1, "reject(c)");
    fail_on(one, 1, "reject(d)");
    EXPECT_TEXT(column_of(output_of(TWOHOP("failed", "list", "--json")), "error"), "a b b c d");
    EXPECT_TEXT(column_of(output_of(TWOHOP("failed", "list", "--json", "--limit", "2")), "engine"),
                text_of("%s %s", two.url, one.url));
    EXPECT_CONTAINS(output_of(TWOHOP("failed", "list", "--where", "error = 'c'")),
                    text_of("\n%s  ", two.url));
    const char *errors = errors_of(TWOHOP("failed", "list", "--where", "error ="), 1);
    EXPECT_CONTAINS(errors, text_of("%s, %s: ", one.url, two.url));
    EXPECT_NUMBER(count_of(errors, "\n"), 1);

    EXPECT_NUMBER(
        number_at(JSON_OF("failed", "discard", "--all", "--limit", "2", "--dry-run"), "discarded"),
        2);
    EXPECT_NUMBER(number_at(JSON_OF("failed", "discard", "--all", "--limit", "2"), "discarded"), 2);
    EXPECT_TEXT(column_of(output_of(TWOHOP("failed", "list", "--json")), "error"), "b c d");
}

Test(engines, long_lists_come_whole_and_in_order) {
    engine one = join_engine("one");
    engine two = join_engine("two");
    fail_on(one, 1100, "reject(a)");
    fail_on(two, 1100, "reject(b)");
    fail_on(one, 1, "reject(c)");
    EXPECT_TEXT(output_of(run_shell("$TWOHOP failed list --json | grep -o '\"error\":\"[abc]' | "
                                    "uniq -c | tr -d ' \\n\"'")),
                "1100error:a1100error:b1error:c");
    EXPECT_NUMBER(number_at(JSON_OF("failed", "discard", "--all", "--dry-run"), "discarded"), 2201);
    EXPECT_CONTAINS(output_of(run_shell("$TWOHOP failed discard $($TWOHOP failed list --data two "
                                        "--limit 300 --json | cut -d '\"' -f 4)")),
                    "discarded 300 failed events\n");
}

Test(engines, group_spans_the_engines_that_have_it) {
    engine one = join_engine("one");
    engine two = join_engine("two");
    fail_on(one, 2, "reject(early)");
    fail_on(two, 3, "balk(rare)");
    fail_on(two, 2, "reject(late)");

    const char *groups = output_of(TWOHOP("failed", "groups", "--json"));
    EXPECT_NUMBER(count_of(groups, "\n"), 2);
    const json_t *common = parse_json(groups);
    EXPECT_NUMBER(number_at(common, "count"), 4);
    EXPECT_TEXT(text_at(common, "error"), "late");
    EXPECT_TEXT(text_at(share_at(common, 1), "engine"), two.url);
    EXPECT_NUMBER(number_at(share_at(common, 1), "count"), 2);

    const char *rare = text_at(parse_json(strchr(groups, '\n') + 1), "id");
    EXPECT_NUMBER(count_of(output_of(TWOHOP("failed", "list", "--group", rare)), two.url), 3);
    EXPECT_NUMBER(number_at(JSON_OF("failed", "discard", "--group", rare), "discarded"), 3);
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "list", "--group", rare), 1), "no open event is in");

    const json_t *mended =
        JSON_OF("failed", "resubmit", "--group", text_at(common, "id"), "--set", "script=say(ok)");
    EXPECT_NUMBER(number_at(mended, "resubmitted"), 4);
    EXPECT_TEXT(text_at(share_at(mended, 0), "state"), "done");
    output_of(TWOHOP("wait", "--idle"));
    EXPECT_NUMBER(logged(one.running, "said ok"), 2);
    EXPECT_NUMBER(logged(two.running, "said ok"), 2);
}

Test(engines, id_finds_its_engine) {
    engine one = join_engine("one");
    engine two = join_engine("two");
    fail_on(one, 1, "reject(x)");
    fail_on(two, 1, "reject(x)");
    const char *first = first_event_on(one);
    const char *second = first_event_on(two);

    EXPECT_TEXT(text_at(JSON_OF("failed", "show", second), "engine"), two.url);
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "show", "00000000-9"), 1), "no failed event");
    EXPECT_TEXT(text_at(JSON_OF("failed", "edit", second, "--set", "label=new"), "engine"),
                two.url);
    EXPECT_CONTAINS(
        output_of(run_shell("EDITOR='sed -i s/new/newer/' $TWOHOP failed edit %s", second)),
        "\"newer\"");

    result discard = TWOHOP("failed", "discard", second, "00000000-9", first);
    EXPECT_CONTAINS(errors_of(discard, 1), "there is no failed event \"00000000-9\"");
    EXPECT_TEXT(discard.output, text_of("discarded 1 on %s\ndiscarded 1 on %s\n"
                                        "discarded 2 failed events, and refused 1\n",
                                        one.url, two.url));
    EXPECT_NUMBER(failed_on(one) + failed_on(two), 0);
}

Test(engines, id_that_two_have_is_not_guessed) {
    engine one = join_engine("one");
    fail_on(one, 1, "reject(x)");
    output_of(LOCALLY(one, "backup", "copy"));
    output_of(TWOHOP("restore", "copy", "--data", "two"));
    engine two = join_engine("two");
    const char *id = first_event_on(one);

    const char *both = text_of("is on %s and %s", one.url, two.url);
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "show", id), 1), both);
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "edit", id, "--set", "label=x"), 1), both);
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "discard", id), 1), both);
    EXPECT_NUMBER(failed_on(one) + failed_on(two), 2);
    output_of(TWOHOP("failed", "discard", id, "--engine", two.url));
    EXPECT_NUMBER(failed_on(one), 1);
    EXPECT_NUMBER(failed_on(two), 0);
}

Test(engines, batches_share_a_rate_and_are_cancelled_one_by_one) {
    engine one = join_engine("one");
    engine two = join_engine("two");
    join_engine("without");
    fail_on(one, 3, "reject(x)");
    fail_on(two, 3, "reject(x)");
    EXPECT_CONTAINS(output_of(TWOHOP("failed", "discard", "--all", "--rate", "1/100s", "--detach")),
                    text_of("batch 1 has begun on %s.", two.url));
    const char *batches = output_of(TWOHOP("batches", "list", "--json"));
    EXPECT_TEXT(column_of(batches, "description"),
                "discard all, at 0.005/s discard all, at 0.005/s");

    EXPECT_CONTAINS(errors_of(TWOHOP("batches", "cancel", "1"), 1), "Say which you mean");
    EXPECT_CONTAINS(output_of(TWOHOP("batches", "cancel", "1", "--engine", one.url)),
                    text_of("cancelled batch 1 on %s", one.url));
    EXPECT_TEXT(column_of(output_of(TWOHOP("batches", "list", "--json")), "engine"), two.url);
    stop_engine(one.running);
    EXPECT_CONTAINS(errors_of(TWOHOP("batches", "cancel", "1"), 1), "could be on an engine that");
}

Test(engines, batch_is_followed_on_when_another_engine_goes) {
    engine one = join_engine("one");
    engine two = join_engine("two");
    fail_on(one, 50, "reject(x)");
    fail_on(two, 3, "reject(x)");
    process *discard =
        start_process(WORDS(TWOHOP_COMMAND, "failed", "discard", "--all", "--rate", "2"));
    AWAIT(logged(discard, text_of("twohop batches cancel 1 --engine %s", one.url)) > 0);
    kill_engine(one.running);
    result finished = finish_process(discard);
    EXPECT_CONTAINS(errors_of(finished, PARTIAL), text_of("%s: batch 1 is stored", one.url));
    EXPECT_CONTAINS(finished.output, text_of("discarded 3 on %s\n", two.url));
}

Test(engines, pause_resume_and_wait_reach_all) {
    engine one = join_engine("one");
    engine two = join_engine("two");
    EXPECT_TEXT(
        output_of(TWOHOP("pause", "export.in")),
        text_of("export.in is paused on %s\nexport.in is paused on %s\n", one.url, two.url));
    output_of(LOCALLY(two, "send", "in", "Run", job_line("late", "")));
    EXPECT_CONTAINS(errors_of(TWOHOP("wait", "--idle", "--timeout", "100ms"), 1),
                    text_of("%s: export.in is paused, and has 1 message", two.url));
    EXPECT_CONTAINS(output_of(TWOHOP("resume", "--all", "--json")), "{\"paused\":[],\"engines\":[");
    output_of(TWOHOP("wait", "--idle"));
    EXPECT_NUMBER(logged(two.running, "ran late"), 1);

    stop_engine(two.running);
    EXPECT_CONTAINS(errors_of(TWOHOP("wait", "--ready", "--timeout", "100ms"), 1), two.url);
    process *waiting = start_process(WORDS(TWOHOP_COMMAND, "wait", "--ready", "--timeout", "2m"));
    start_process(WORDS(TWOHOP_COMMAND, "run", "two.yaml", "--data", "two"));
    output_of(finish_process(waiting));
}

Test(engines, other_commands_take_one_engine) {
    join_engine("one");
    engine two = join_engine("two");
    EXPECT_CONTAINS(errors_of(TWOHOP("messages", "list", "export.in"), 2), "one engine at a time");

    setenv("TWOHOP_ENGINES", two.url, true);
    output_of(TWOHOP("pause", "export.in"));
    write_scratch("large.jsonl", job_line(repeated("x", 2000000), ""));
    output_of(LOCALLY(two, "send", "in", "Run", "--file", "large.jsonl"));
    output_of(TWOHOP("messages", "save", "export.in", "saved.jsonl"));
    output_of(TWOHOP("messages", "load", "export.in", "saved.jsonl"));
    EXPECT_NUMBER(count_of(output_of(TWOHOP("messages", "list", "export.in", "--json")), "\n"), 2);
    EXPECT_CONTAINS(output_of(TWOHOP("monitor", "a", "--entry", "full")), "full");
    EXPECT_TEXT(output_of(TWOHOP("audit")), output_of(LOCALLY(two, "audit")));
    EXPECT_CONTAINS(errors_of(TWOHOP("verify", "--engine", two.url), 2), "does not take --engine");
}

Test(engines, one_engine_answers_from_afar_as_it_does_at_home) {
    int port = free_port();
    start_engine(text_of("listen: {console: '127.0.0.1:%d'}\n" LONE_FLOW("", ""), port));
    output_of(TWOHOP("monitor", "f", "--entry", "full", "--failure", "full"));
    output_of(TWOHOP("send", "in", "Begin", job_line("k\\u001b", "")));
    output_of(
        TWOHOP("send", "in", "Go", job_line("k\\u001b", "reject(x)"), "--header", "tag: \u00e6"));
    output_of(TWOHOP("send", "in", "Go", job_line("k\\u001b", "")));
    wait_until_idle();
    const char *message = text_at(JSON_OF("messages", "list", "component.f"), "id");
    const char *const commands[] = {
        text_of("messages show component.f %s", message),
        text_of("trace %s", text_at(only_event(), "id")),
        "instances list",
        "instances show f $'k\\e'",
        "instances break",
        "events",
        "monitor",
    };
    for (size_t index = 0; index < HOP_COUNT(commands); index++)
        EXPECT_TEXT(output_of(run_shell("$TWOHOP %s --json --engine http://127.0.0.1:%d "
                                        "--token-file .twohop/console-token-read-only",
                                        commands[index], port)),
                    output_of(run_shell("$TWOHOP %s --json", commands[index])));
}
