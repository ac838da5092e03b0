/* The route from the command to an engine's console: who may ask, and what may answer. */
#include "tests/e2e/engines.h"
#include "tests/e2e/http.h"

#include <stdlib.h>
#include <unistd.h>

SUITE(engine_access);

#define PACKED "-H", "Content-Type: application/x-protobuf"
#define ANY_TOKEN "0123456789abcdef0123456789abcdef"

Test(engine_access, token_comes_from_a_file_or_the_environment) {
    engine one = start_engine_of("probe", "one", "");
    engine two = start_engine_of("probe", "two", "");
    setenv("TWOHOP_ENGINES", text_of("%s,%s", one.url, two.url), true);
    EXPECT_CONTAINS(errors_of(TWOHOP("status"), 2), "an engine takes a token");
    output_of(TWOHOP("status", "--token-file", "one/console-token", "--token-file",
                     "two/console-token-read-only"));
    EXPECT_CONTAINS(errors_of(TWOHOP("status", "--token-file", "one/console-token"), 5),
                    text_of("%s: it refuses the token", two.url));

    setenv("TWOHOP_TOKEN", text_of("# ours\n\n%s/ %s\r\n%s", two.url, token_of(two), token_of(one)),
           true);
    output_of(TWOHOP("status"));
    setenv("TWOHOP_TOKEN", text_of("%s %s", two.url, token_of(two)), true);
    EXPECT_CONTAINS(errors_of(TWOHOP("status"), 2), text_of("there is no token for %s", one.url));
}

Test(engine_access, mistakes_are_told_without_the_secret) {
    const char *url = text_of("http://127.0.0.1:%d", free_port());
    write_scratch("long", "# ours\n" ANY_TOKEN "0\n");
    write_scratch("twice", ANY_TOKEN "\n" ANY_TOKEN "\n");
    setenv("TWOHOP_TOKEN", ANY_TOKEN, true);
    const struct {
        const char *arguments;
        const char *complaint;
    } mistakes[] = {
        {text_of("--engine '%s/#token=" ANY_TOKEN "'", url), "no user, token or query"},
        {text_of("--engine http://me:" ANY_TOKEN "@%s", url + strlen("http://")), "no user, token"},
        {"--engine " ANY_TOKEN, "engine 1: it is no URL"},
        {"--engine file:///nothing", "it is no URL"},
        {text_of("--engine '%s|'", url), "engine 2: it is no URL"},
        {"--engine ,", "holds no address"},
        {text_of("--engine %s --token-file " ANY_TOKEN, url), "takes a file, and no token"},
        {text_of("--engine %s --token-file long", url), "long: line 2: write a token"},
        {text_of("--engine %s --token-file twice", url), "a second token with no URL"},
        {text_of("--engine %s --token-file a --token-file b", url), "2 token files for 1 engine"},
        {text_of("--engine %s --ca-file absent", url), "cannot read the CA file absent"},
        {text_of("--engine %s --data one", url), "--data or --engine, not both"},
        {"--token-file long", "only with --engine"},
    };
    for (size_t index = 0; index < HOP_COUNT(mistakes); index++) {
        const char *errors =
            errors_of(run_shell("$TWOHOP status %s", mistakes[index].arguments), 2);
        EXPECT_CONTAINS(errors, mistakes[index].complaint);
        EXPECT_LACKS(errors, ANY_TOKEN);
    }
    EXPECT_CONTAINS(
        errors_of(run_shell("TWOHOP_DATA=one TWOHOP_ENGINES=%s $TWOHOP status", url), 2),
        "both TWOHOP_DATA and TWOHOP_ENGINES");
}

Test(engine_access, token_never_travels_in_clear) {
    engine one = start_engine_of("probe", "one", "");
    setenv("TWOHOP_TOKEN", token_of(one), true);
    /* This leads to the same engine, but is no loopback address. */
    const char *url = text_of("http://0.0.0.0:%d", one.port);
    EXPECT_CONTAINS(errors_of(TWOHOP("status", "--engine", url), 2), "could read the token");
    output_of(
        run_shell("no_proxy= NO_PROXY= http_proxy=http://127.0.0.1:%d $TWOHOP status --engine %s",
                  free_port(), one.url));
}

Test(engine_access, certificate_is_verified) {
    make_certificate();
    engine one = start_engine_of("probe", "one", "tls: {certificate: tls.crt, key: tls.key}");
    setenv("TWOHOP_TOKEN", token_of(one), true);
    const char *url = text_of("https://127.0.0.1:%d", one.port);
    output_of(TWOHOP("pause", "--all", "--engine", url, "--ca-file", "tls.crt"));
    EXPECT_CONTAINS(errors_of(TWOHOP("status", "--engine", url), 1), "certificate is not trusted");

    setenv("TWOHOP_CA_FILE", "tls.crt", true);
    output_of(TWOHOP("status", "--engine", url));
    EXPECT_CONTAINS(
        errors_of(TWOHOP("status", "--engine", text_of("https://localhost:%d", one.port)), 1),
        "certificate is not trusted");
    EXPECT_CONTAINS(errors_of(TWOHOP("status", "--engine", one.url), 1), "whether it wants https");
}

Test(engine_access, masks_and_the_audit_log_hold_as_in_the_console) {
    engine one = join_engine("one");
    output_of(
        LOCALLY(one, "send", "vault", "Keep", "{\"pin\": \"s3cret\", \"script\": \"reject(x)\"}"));
    output_of(TWOHOP("wait", "--idle"));
    const char *id = first_event_on(one);

    setenv("TWOHOP_TOKEN_FILE", "one/console-token-read-only", true);
    const char *shown = output_of(TWOHOP("failed", "show", id));
    EXPECT_CONTAINS(shown, "[masked]");
    EXPECT_LACKS(shown, "s3cret");
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "show", id, "--reveal"), 1), "can only look");
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "list", "--where", "pin = '1'"), 1),
                    "can only look");
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "discard", "--all"), 1), "can only look");
    EXPECT_TEXT(output_of(TWOHOP("audit")), "");

    setenv("TWOHOP_TOKEN_FILE", "tokens", true);
    EXPECT_CONTAINS(output_of(run_shell("SUDO_USER=alice $TWOHOP failed show %s --reveal", id)),
                    "s3cret");
    const json_t *entry = parse_json(output_of(TWOHOP("audit", "--json")));
    EXPECT_TEXT(text_at(entry, "action"), "reveal");
    EXPECT_CONTAINS(text_at(entry, "who"), "command at 127.0.0.1 for alice as ");
}

Test(engine_access, change_goes_to_no_other_engine_than_was_read) {
    engine one = join_engine("one");
    fail_on(one, 1, "reject(x)");
    const char *id = first_event_on(one);
    write_scratch("editor", "touch opened; until [ -e go ]; do sleep 0.01; done\n"
                            "sed -i s/reject/say/ \"$1\"\n");
    setenv("EDITOR", "sh editor", true);
    setenv("TMPDIR", scratch_path(""), true);
    process *edit = start_process(WORDS(TWOHOP_COMMAND, "failed", "edit", id));
    AWAIT(access(scratch_path("opened"), F_OK) == 0);

    stop_engine(one.running);
    start_process(WORDS(TWOHOP_COMMAND, "run", "one.yaml", "--data", "one"));
    output_of(TWOHOP("wait", "--ready"));
    write_scratch("go", "");
    const char *errors = errors_of(finish_process(edit), 1);
    EXPECT_CONTAINS(errors, "it has restarted meanwhile");
    EXPECT_CONTAINS(errors, "your text is kept");
    EXPECT_TEXT(output_of(TWOHOP("audit")), "");
}

Test(engine_access, packed_request_is_checked) {
    engine one = start_engine_of("probe", "one", "");
    const char *url = text_of("%s/api/admin", one.url);
    const char *bearer = text_of("Authorization: Bearer %s", token_of(one));
    write_scratch("not-text", "\x72\x01\xff");
    EXPECT_NUMBER(REQUEST(url, PACKED, "--data-binary", "@not-text").status, 401);
    EXPECT_NUMBER(REQUEST(url, PACKED, "--data-binary", "@not-text", "-H", bearer).status, 400);
    EXPECT_CONTAINS(REQUEST(url, PACKED, "-d", "", "-H", bearer).body,
                    "does not know this request");
    EXPECT_NUMBER(
        REQUEST(url, PACKED, "-d", "", "-H", bearer, "-H", "Content-Length: 20000000").status, 413);
    stop_engine(one.running);
}

typedef struct {
    process *running;
    int port;
} impostor;

static impostor start_impostor(void) {
    impostor started = {.port = free_port()};
    started.running = start_process(
        WORDS(PYTHON, SOURCE_DIR "/tests/e2e/peers/console.py", text_of("%d", started.port)));
    AWAIT(logged(started.running, "ready") > 0);
    setenv("TWOHOP_TOKEN", ANY_TOKEN, true);
    return started;
}

#define AS(peer, role) "--engine", text_of("http://127.0.0.1:%d/" role, (peer).port)

Test(engine_access, engines_are_asked_at_the_same_time) {
    impostor peer = start_impostor();
    EXPECT_CONTAINS(output_of(TWOHOP("status", AS(peer, "left"), AS(peer, "right"))), "2 engines");
}

Test(engine_access, text_of_an_engine_stays_text) {
    impostor peer = start_impostor();
    const char *const outputs[] = {
        output_of(TWOHOP("status", AS(peer, "painter"))),
        output_of(TWOHOP("status", AS(peer, "painter"), "--json")),
        errors_of(TWOHOP("status", AS(peer, "muddled"), AS(peer, "painter")), 5),
    };
    for (size_t index = 0; index < HOP_COUNT(outputs); index++) {
        EXPECT_CONTAINS(outputs[index], "forged");
        EXPECT_LACKS(outputs[index], "\nforged");
        EXPECT_LACKS(outputs[index], "\x1b");
        EXPECT_LACKS(outputs[index], "\xc2\x9b");
    }
}

Test(engine_access, answer_that_makes_no_sense_is_refused) {
    impostor peer = start_impostor();
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "list", AS(peer, "muddled")), 1), "another release");
    EXPECT_CONTAINS(errors_of(TWOHOP("status", AS(peer, "mangled")), 1), "another release");
    EXPECT_CONTAINS(errors_of(TWOHOP("status", AS(peer, "endless")), 1), "past the limit of 32MiB");
    EXPECT_CONTAINS(errors_of(TWOHOP("status", AS(peer, "detour")), 1), "status 307 is no console");
    const char *errors = errors_of(TWOHOP("status", AS(peer, "parrot")), 1);
    EXPECT_CONTAINS(errors, "status 403 is no console");
    EXPECT_LACKS(errors, ANY_TOKEN);
}

Test(engine_access, change_that_meets_silence_is_sent_once_and_its_outcome_unknown) {
    impostor peer = start_impostor();
    EXPECT_CONTAINS(errors_of(TWOHOP("pause", "--all", AS(peer, "fickle"), AS(peer, "muddled")), 4),
                    "/fickle: outcome unknown");
    EXPECT_NUMBER(count_of(read_whole(peer.running->output_path), "/fickle"), 2);
    EXPECT_LACKS(errors_of(TWOHOP("failed", "list", AS(peer, "fickle")), 1), "outcome unknown");
}
