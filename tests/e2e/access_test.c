/* Who may reach a module, and what becomes of its secrets. */
#include "tests/e2e/http.h"
#include "tests/support/descriptors.h"

#include <sys/stat.h>

SUITE(access);

#define TOKEN "0123456789abcdef-token"
#define SERVED_A "components: {a: {implementation: leaf}}\nexports: {in: {target: a, http: /in}}\n"
#define CURVE "curve: {secret_key: '${file:server.key}', allow: ['${file:friend.pub}']}"
#define TLS "tls: {certificate: tls.crt, key: tls.key}"

static void make_credentials(void) {
    output_of(
        run_shell("for name in server friend stranger; do $TWOHOP keygen $name || exit; done"));
    make_certificate();
    write_scratch("token", TOKEN "\r\n");
}

static void expect_sound(const char *listen) {
    write_descriptor(text_of("listen: {%s}\n" LONE_A(""), listen));
    output_of(TWOHOP("check", "module.yaml"));
}

static const char *mistakes_in(const char *listen) {
    return mistakes_of(text_of("listen: {%s}\n" LONE_A(""), listen));
}

Test(access, listeners_beyond_loopback_need_credentials) {
    make_credentials();
    EXPECT_CONTAINS(mistakes_in("zmq: 'tcp://0.0.0.0:7400'"), "insecure: true");
    EXPECT_CONTAINS(mistakes_in("zmq: 'tcp://*:7400', curve: {secret_key: '${file:server.key}'}"),
                    "allow is missing");
    EXPECT_CONTAINS(mistakes_in("http: 0.0.0.0:8080"), "insecure: true");
    EXPECT_CONTAINS(mistakes_in("http: '[::]:8080', " TLS), "both \"tls:\" and \"token:\"");
    EXPECT_CONTAINS(mistakes_in("http: 0.0.0.0:8080, token: '${file:token}'"), "both");
    expect_sound("zmq: 'tcp://0.0.0.0:7400', http: 0.0.0.0:8080, insecure: true");
    expect_sound("zmq: 'tcp://0.0.0.0:7400', http: 0.0.0.0:8080, token: '${file:token}', " TLS
                 ", " CURVE);
}

Test(access, secret_stays_out_of_the_descriptor_and_of_its_mistakes) {
    const char *mistakes = mistakes_in("http: 127.0.0.1:8080, token: " TOKEN);
    EXPECT_CONTAINS(mistakes, "token is a secret");
    EXPECT_LACKS(mistakes, TOKEN);

    mistakes = mistakes_in("http: 127.0.0.1:8080, token: '${UNSET_TOKEN:-" TOKEN "}'");
    EXPECT_CONTAINS(mistakes, "a secret takes no default");
    EXPECT_LACKS(mistakes, TOKEN);

    write_scratch("token", TOKEN);
    mistakes = mistakes_in("curve: {secret_key: '${file:token}', allow: '${file:absent}'}");
    EXPECT_CONTAINS(mistakes, "secret_key is not a key");
    EXPECT_CONTAINS(mistakes, "cannot read ./absent");
    EXPECT_LACKS(mistakes, TOKEN);
}

Test(access, settings_that_could_not_work_are_mistakes) {
    make_certificate();
    EXPECT_CONTAINS(mistakes_in("http: 127.0.0.1:8080, tls: {certificate: tls.key, key: tls.crt}"),
                    "tls.key holds no CERTIFICATE");
    EXPECT_CONTAINS(mistakes_in("http: 127.0.0.1:8080, zmq: 'tcp://localhost:8080'"),
                    "Give each its own port");
    EXPECT_CONTAINS(mistakes_of("propagate: ['x-*']\n" LONE_A("")), "takes no pattern");
}

Test(access, keygen_keeps_the_secret_private_and_overwrites_nothing) {
    output_of(TWOHOP("keygen", "server"));
    const char *secret = read_whole(scratch_path("server.key"));
    struct stat file;
    stat(scratch_path("server.key"), &file);
    EXPECT_NUMBER(file.st_mode & 0777, 0600);
    EXPECT_CONTAINS(errors_of(TWOHOP("keygen", "server"), 1), "server.key exists");
    EXPECT_TEXT(read_whole(scratch_path("server.key")), secret);
}

Test(access, curve_admits_only_the_allow_list) {
    make_credentials();
    const char *endpoint = text_of("tcp://127.0.0.1:%d", free_port());
    process *server =
        start_remote(text_of("listen: {zmq: '%s', " CURVE "}\n" LONE_A(""), endpoint));
    const char *send = text_of("$TWOHOP send in Run '{}' --connect %s", endpoint);
    output_of(run_shell("%s --server-key server.pub --secret-key friend.key", send));
    errors_of(run_shell("%s --timeout 2s --server-key server.pub --secret-key stranger.key", send),
              1);
    EXPECT_CONTAINS(errors_of(run_shell("%s --timeout 1s", send), 1), "listen.curve");
    AWAIT(logged(server, "is not under listen.curve.allow") > 0);

    start_engine(text_of("components: {a: {implementation: relay, references: {next: far}}}\n"
                         "imports:\n"
                         "  far:\n"
                         "    {service: probe.Step, zmq: '%s', export: in,\n"
                         "     curve: {server_key: '${file:server.pub}', secret_key: "
                         "'${file:friend.key}'}}\n" EXPORT_IN,
                         endpoint));
    send_job("", "next() next_sync()");
    wait_until_idle();
    output_of(TWOHOP("wait", "--idle", "--data", "remote"));
    const char *log = stop_engine(server);
    EXPECT_NUMBER(count_of(log, "ran "), 3);
    EXPECT_LACKS(log, text_of("%.40s", read_whole(scratch_path("server.key"))));
}

Test(access, http_needs_its_token_and_tls) {
    make_credentials();
    int port = free_port();
    process *engine = start_engine(
        text_of("listen: {http: 127.0.0.1:%d, token: '${file:token}', " TLS "}\n" SERVED_A, port));
    const char *url = text_of("https://127.0.0.1:%d/in/Run", port);
    const char *bearer = "Authorization: bearer " TOKEN;
    EXPECT_NUMBER(REQUEST(url, "--cacert", "tls.crt", "-H", bearer, JSON_HEADER, "-d", "{}").status,
                  202);

    response stranger =
        REQUEST(url, "--cacert", "tls.crt", "-H", "Authorization: Bearer 0123456789abcdef-taken",
                JSON_HEADER, "-d", "{}");
    EXPECT_NUMBER(stranger.status, 401);
    EXPECT_CONTAINS(stranger.head, "WWW-Authenticate: Bearer");
    EXPECT_NUMBER(
        REQUEST(text_of("https://127.0.0.1:%d/openapi.json", port), "--cacert", "tls.crt").status,
        401);
    EXPECT_NUMBER(REQUEST(text_of("http://127.0.0.1:%d/in/Run", port), "-H", bearer).status, 0);
    wait_until_idle();
    const char *log = stop_engine(engine);
    EXPECT_NUMBER(count_of(log, "ran "), 1);
    EXPECT_LACKS(log, TOKEN);
}
