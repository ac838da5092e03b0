/* What `twohop send` makes of its input. */
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

SUITE(sending);

static result send_file(const char *content) {
    write_scratch("jobs.jsonl", content);
    return TWOHOP("send", "in", "Run", "--file", "jobs.jsonl");
}

Test(sending, json_lines_read_as_people_save_them) {
    process *engine = start_engine(LONE_A(""));
    EXPECT_TEXT(output_of(send_file("\xEF\xBB\xBF{\"label\": \"one\"}\r\n\r\n  \n"
                                    "{\"label\": \"two\", \"count\": \"2\", \"bigNumber\": 1}")),
                "sent 2 messages\n");

    const char *errors = errors_of(send_file("{\"label\": \"held\"}\n\n{\"lable\": \"x\"}\n"), 1);
    EXPECT_CONTAINS(errors, "jobs.jsonl, line 3: probe.Job has no field \"lable\"");
    EXPECT_CONTAINS(errors, "Nothing was sent");

    errors = errors_of(
        run_shell("printf '{\"label\": \"piped\"}\\n{oops\\n' | $TWOHOP send in Run --file -"), 1);
    EXPECT_CONTAINS(errors, "standard input, line 2: not JSON");
    EXPECT_CONTAINS(errors, "1 message was sent");

    wait_until_idle();
    const char *log = stop_engine(engine);
    EXPECT_NUMBER(count_of(log, "ran "), 3);
    EXPECT_CONTAINS(log, "ran one ");
    EXPECT_CONTAINS(log, "ran two ");
    EXPECT_CONTAINS(log, "ran piped ");
}

Test(sending, wrong_address_or_json_is_refused_with_the_cure) {
    process *engine = start_engine(LONE_A(""));
    EXPECT_CONTAINS(errors_of(TWOHOP("send", "out", "Run", "{}"), 1), "Its exports are: in");
    EXPECT_CONTAINS(errors_of(TWOHOP("send", "in", "Rnu", "{}"), 1), "Did you mean \"Run\"?");
    EXPECT_CONTAINS(errors_of(TWOHOP("send", "in", "Run", "{\"count\": 1,}"), 1), "column 13");
    EXPECT_CONTAINS(errors_of(TWOHOP("send", "in", "Run", "{\"count\": true}"), 1),
                    "field \"count\" takes a value of type uint32");
    EXPECT_LACKS(stop_engine(engine), "ran ");
}

Test(sending, raw_bytes_go_unchecked_and_come_back_intact) {
    process *engine = start_engine(QUICK_RETRIES LONE_A(""));
    output_of(TWOHOP("send", "in", "Run", "--raw", write_scratch("bytes", "\xff\xfe\xfd")));
    wait_until_idle();
    const json_t *event = only_event();
    EXPECT_TEXT(text_at(event, "reason"), "decode");
    EXPECT_TEXT(text_at(event, "payload_base64"), "//79");
    stop_engine(engine);
}

Test(sending, tcp_endpoint_takes_messages) {
    const char *endpoint = text_of("tcp://127.0.0.1:%d", free_port());
    process *engine = start_engine(text_of("listen: {zmq: \"%s\"}\n" LONE_A(""), endpoint));
    EXPECT_TEXT(output_of(TWOHOP("send", "in", "Run", "{}", "--connect", endpoint, "--repeat", "3",
                                 "--data", "elsewhere", "--json")),
                "{\"sent\":3}\n");
    wait_until_idle();
    EXPECT_NUMBER(count_of(stop_engine(engine), "ran "), 3);
}
