/* What an author builds with: the generator, the headers and the installed package. */
#include "tests/support/database.h"
#include "tests/support/module.h"

SUITE(authoring);

#define SAMPLE_DIR SOURCE_DIR "/samples/credit-service"
#define SANITIZER_FLAGS (IS_SANITIZED ? "-fsanitize=address,undefined" : "")

static void choose_sample_ports(void) {
    setenv("CREDIT_ZMQ", text_of("tcp://127.0.0.1:%d", free_port()), 1);
    setenv("CREDIT_CONSOLE", text_of("127.0.0.1:%d", free_port()), 1);
    setenv("CREDIT_HTTP", text_of("127.0.0.1:%d", free_port()), 1);
}

static process *run_module(const char *command, const char *descriptor) {
    process *engine = start_process(WORDS(command, "run", descriptor));
    output_of(TWOHOP("wait", "--ready", "--timeout", "1m"));
    return engine;
}

Test(authoring, sample_builds_against_an_installation_and_runs) {
    choose_sample_ports();
    output_of(run_shell("cmake --install " BUILD_DIR " --prefix 'first prefix' && "
                        "mv 'first prefix' 'moved prefix' && cp -r " SAMPLE_DIR " source && "
                        "cmake -S source -B build -DCMAKE_PREFIX_PATH=\"$PWD/moved prefix\" "
                        "-DCMAKE_C_FLAGS='%s' && cmake --build build",
                        SANITIZER_FLAGS));

    process *engine = run_module("moved prefix/bin/twohop", "build/module.yaml");
    EXPECT_TEXT(output_of(run_shell("build/credit-sender")), "3 applications are stored\n");
    wait_until_idle();
    process *sender = start_process(
        WORDS("moved prefix/bin/twohop", "run", "build/message_sender.yaml", "--data", "sender"));
    output_of(TWOHOP("send", "submissions", "Submit", "{\"employee\": {\"id\": \"E-2\"}}", "--data",
                     "sender"));
    AWAIT(logged(sender, "E-2 scores 655") == 1);
    const char *log = stop_engine(engine);
    EXPECT_CONTAINS(log, "approved 5000 for Employee One");
    EXPECT_CONTAINS(log, "refused 20000 for Employee Three");
    EXPECT_CONTAINS(log, "declined: X-9 is not an employee");
}

Test(authoring, stage_builds_against_an_installation_and_runs) {
    output_of(run_shell("cmake --install " BUILD_DIR " --prefix prefix && "
                        "cp -r " SOURCE_DIR "/samples/loan-approval source && "
                        "cmake -S source -B build -DCMAKE_PREFIX_PATH=\"$PWD/prefix\" "
                        "-DCMAKE_C_FLAGS='%s' && cmake --build build",
                        SANITIZER_FLAGS));
    process *engine = run_module("prefix/bin/twohop", "build/module.yaml");
    output_of(TWOHOP("send", "interchanges", "--file", "source/applications.edi"));
    AWAIT(logged(engine, "L-2002") > 0);
    stop_engine(engine);
}

Test(authoring, backtrace_ends_with_the_handler_in_a_stripped_installation) {
    output_of(run_shell("cmake --install " BUILD_DIR " --prefix prefix --strip"));
    write_descriptor("retry: {max_failed_deliveries: 1}\n"
                     "components: {a: {implementation: leaf}}\n"
                     "exports: {in: {target: a}}\n");
    run_module("prefix/bin/twohop", "module.yaml");
    send_job("", "segfault");
    wait_until_idle();
    const char *backtrace = text_at(attempt_of(only_event(), 0), "backtrace");
    EXPECT_CONTAINS(backtrace, "probe_run at ");
    EXPECT_LACKS(backtrace, "libc");
    EXPECT_LACKS(backtrace, "??");
}

Test(authoring, ordinary_proto_files_work_as_they_are) {
    process *engine = run_module(TWOHOP_COMMAND, BUILD_DIR "/tests/e2e/awkward.yaml");
    const char *order =
        "{\"lines\": {\"a\": {\"item\": \"tea\"}}, \"card\": \"visa\", \"discount\": 0, "
        "\"placedAt\": \"1970-01-01T00:01:00Z\", \"customer\": {\"name\": \"C-1\"}}";
    output_of(TWOHOP("send", "orders", "Register", order));
    output_of(TWOHOP("send", "orders", "RegisterAsync", "{\"item\": \"milk\"}"));
    EXPECT_CONTAINS(errors_of(TWOHOP("send", "orders", "Register", "{\"customer\": {}}"), 1),
                    "required field \"name\"");
    wait_until_idle();

    const char *log = stop_engine(engine);
    EXPECT_CONTAINS(log, "tea by card visa, discount set, at 60");
    EXPECT_CONTAINS(log, "C-1 has rank 3");
    EXPECT_CONTAINS(log, "line milk");
}

static result generate(const char *services) {
    write_scratch("x.proto", text_of("syntax = \"proto3\"; import \"twohop/options.proto\";\n"
                                     "message M {}\n%s",
                                     services));
    return run_shell("protoc -I. -I" SOURCE_DIR "/proto --twohop_out=. "
                     "--plugin=" BUILD_DIR "/bin/protoc-gen-twohop x.proto");
}

Test(authoring, generator_names_both_sides_of_a_collision) {
    const char *errors = errors_of(generate("service S { rpc Run(M) returns (twohop.OneWay);\n"
                                            "rpc RunAsync(M) returns (twohop.OneWay); }"),
                                   1);
    EXPECT_CONTAINS(errors, "S.Run ");
    EXPECT_CONTAINS(errors, "S.RunAsync");
    EXPECT_CONTAINS(errors, "twohop.c_name");
}

Test(authoring, generator_names_a_fault_that_does_not_exist) {
    EXPECT_CONTAINS(errors_of(generate("service S { rpc Ask(M) returns (M) {\n"
                                       "option (twohop.fault) = \"Absent\"; } }"),
                              1),
                    "Absent");
}

static result compile_mapper(const char *compiler, const char *edit) {
    return run_shell("sed '%s' " SAMPLE_DIR "/mapper.c > mapper.c && "
                     "%s -std=c11 -pedantic -Wall -Wextra -Werror -c mapper.c -I" SAMPLE_DIR
                     " -I" SOURCE_DIR "/components/include -I" BUILD_DIR "/proto/types"
                     " -I" BUILD_DIR "/samples/credit-service/credit.generated",
                     edit, compiler);
}

static void expect_refusal(const char *compiler, const char *edit, const char *warning) {
    EXPECT_CONTAINS(errors_of(compile_mapper(compiler, edit), 1), warning);
}

Test(authoring, wrong_type_or_dropped_status_does_not_compile) {
    const char *wrong_message = "s/&applicant, &rating/employee, \\&rating/";
    const char *wrong_reference = "s/&scoring, &app/\\&approval, \\&app/";
    const char *dropped_status = "s/return \\(credit_approval_review_sync.*\\)/\\1 return HOP_OK;/";
    for (const char *const *compiler = WORDS("gcc", "clang"); *compiler != NULL; compiler++) {
        output_of(compile_mapper(*compiler, ""));
        expect_refusal(*compiler, wrong_message, "incompatible-pointer-types");
        expect_refusal(*compiler, wrong_reference, "incompatible-pointer-types");
        expect_refusal(*compiler, dropped_status, "unused-result");
    }
}

Test(authoring, demo_tells_its_story) {
    choose_sample_ports();
    const char *story = output_of(run_shell("PATH=" BUILD_DIR "/bin:$PATH " SAMPLE_DIR
                                            "/demo " BUILD_DIR "/samples/credit-service"));
    EXPECT_NUMBER(count_of(story, "rerouted to component.intake"), 2);
    EXPECT_CONTAINS(story, "follow_null_pointer at " SAMPLE_DIR "/drill.c:");
    EXPECT_CONTAINS(story, "component.approval approval: failed event after 5 attempts");
    EXPECT_NUMBER(count_of(story, "mapping E-1"), 1 + 6 + 6 + 1 + 1);
    EXPECT_NUMBER(count_of(story, "approved 900 for Employee One"), 1);
    EXPECT_CONTAINS(story, "{\"score\":655,\"is_creditworthy\":true}");
    EXPECT_CONTAINS(story, "\"fault_type\":\"credit.Unknown\"");
    EXPECT_CONTAINS(story, "E-2 scores 655");
    EXPECT_CONTAINS(story, "E-4 scores 710");
    EXPECT_NUMBER(count_of(story, "approved 700 for Employee"), 2);
    EXPECT_CONTAINS(story, "has 2 failed events");
    EXPECT_CONTAINS(story, "would have resubmitted 400 failed events");
    EXPECT_CONTAINS(story, text_of("http://%s/#token=", getenv("CREDIT_CONSOLE")));
}

Test(authoring, decisions_demo_tells_its_story) {
    const char *story = output_of(run_shell("PATH=" BUILD_DIR "/bin:$PATH " SOURCE_DIR
                                            "/samples/credit-decisions/demo " BUILD_DIR
                                            "/samples/credit-decisions"));
    EXPECT_NUMBER(count_of(story, "auditing A-"), 1);
    EXPECT_CONTAINS(story, "auditing A-2");
    EXPECT_NUMBER(count_of(story, "finds no account"), 3);
    EXPECT_CONTAINS(story, "{\"account\":\"0000-0001\",\"amount\":5000}");
    EXPECT_CONTAINS(story, "{\"account\":\"0000-0004\",\"amount\":3000}");
}

Test(authoring, ledger_demo_tells_its_story) {
    const char *url = database_start(WORDS(PREPARED_TRANSACTIONS))->url;
    const char *story = output_of(run_shell("BANK_URL=%s PATH=" BUILD_DIR "/bin:$PATH " SOURCE_DIR
                                            "/samples/ledger/demo " BUILD_DIR "/samples/ledger",
                                            url));
    EXPECT_CONTAINS(story, "cash and savings are not two accounts");
    EXPECT_NUMBER(count_of(story, "\"is_paid\":true"), 3);
    EXPECT_TEXT(run_sql(url, "select string_agg(cents::text, ' ' order by name) from accounts"),
                "47500 2500 40000 10000");
}

Test(authoring, loan_demo_tells_its_story) {
    const char *story =
        output_of(run_shell("PATH=" BUILD_DIR "/bin:$PATH " SOURCE_DIR
                            "/samples/loan-approval/demo " BUILD_DIR "/samples/loan-approval"));
    EXPECT_CONTAINS(story, "L-2002 waits for the manager\nL-2002 waits for the director\n");
    EXPECT_CONTAINS(story, "in_breakpoint");
    EXPECT_CONTAINS(story, "L-1004 is declined for its score\n"
                           "L-1001 is approved\n"
                           "L-2002 is declined\n");
}

/* Writes each block that follows a line with only a file's name, and the first shell block. */
#define EXTRACT_FILES                                                                              \
    "awk '/^`[^` ]+`$/ { name = substr($0, 2, length($0) - 2); next }"                             \
    "     /^```sh/ { name = \"commands\" }"                                                        \
    "     /^```$/ { name = \"\" }"                                                                 \
    "     name != \"\" && !/^```/ { print > name }' "

Test(authoring, first_module_of_the_manual_works_as_written) {
    output_of(run_shell(EXTRACT_FILES SOURCE_DIR "/docs/components.md"));
    output_of(run_shell("cmake --install " BUILD_DIR " --prefix prefix"));
    result finished = run_shell("export PATH=$PWD/prefix/bin:$PATH CFLAGS='%s'; . ./commands; wait",
                                SANITIZER_FLAGS);
    EXPECT_CONTAINS(output_of(finished), "only 10 are left");
    EXPECT_CONTAINS(finished.errors, "shipping 2 kettles");
}

Test(authoring, another_language_can_speak_the_protocol) {
    choose_sample_ports();
    process *engine = run_module(TWOHOP_COMMAND, BUILD_DIR "/samples/credit-service/module.yaml");
    output_of(run_shell("sed -n '/^```python/,/^```$/{/^```/!p}' " SOURCE_DIR
                        "/docs/protocol.md >client.py"
                        " && protoc --python_out=. -I" SOURCE_DIR "/proto -I" SAMPLE_DIR
                        " twohop/wire.proto twohop/options.proto credit.proto"));
    EXPECT_CONTAINS(output_of(run_shell(PYTHON " client.py $CREDIT_ZMQ")), "score: 780");
    wait_until_idle();
    EXPECT_NUMBER(count_of(stop_engine(engine), "approved 5000"), 1);
}
