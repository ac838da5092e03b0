/* One request through two modules: in over HTTP, on over a link, and back over HTTP. */
#include "tests/e2e/http.h"

#include <stdlib.h>

SUITE(traces);

#define TRACE "4bf92f3577b34da6a3ce929d0e0e4736"
#define WATCHED "events: {entry: digest}"

/* The first line of the trace that has `part`. */
static json_t *line_with(const char *trace, const char *part) {
    char *rest = text_of("%s", trace);
    const char *line = strsep(&rest, "\n");
    while (line != NULL && strstr(line, part) == NULL)
        line = strsep(&rest, "\n");
    cr_assert_not_null(line, "%s is not in:\n%s", part, trace);
    return parse_json(line);
}

static json_t *entry_of(const char *trace, const char *component) {
    return line_with(trace, text_of("\"component\":\"%s\"", component));
}

Test(traces, trace_follows_a_request_across_hops) {
    setenv("no_proxy", "*", 1);
    int http_port = free_port();
    int zmq_port = free_port();
    process *near = start_engine(
        text_of("listen: {http: '127.0.0.1:%d'}\n"
                "components:\n"
                "  a: {implementation: relay, references: {next: far}, " WATCHED "}\n"
                "  z: {implementation: leaf, " WATCHED "}\n"
                "imports: {far: {service: probe.Step, zmq: 'tcp://127.0.0.1:%d', export: in}}\n"
                "exports: {in: {target: a, http: /in}, back: {target: z, http: /back}}\n",
                http_port, zmq_port));
    process *far = start_remote(text_of(
        "listen: {zmq: 'tcp://127.0.0.1:%d'}\n"
        "components: {m: {implementation: relay, references: {next: home}, " WATCHED "}}\n"
        "imports: {home: {service: probe.Step, http: 'http://127.0.0.1:%d/back', " WATCHED "}}\n"
        "exports: {in: {target: m}}\n",
        zmq_port, http_port));

    response posted = REQUEST(text_of("http://127.0.0.1:%d/in/Run", http_port), JSON_HEADER, "-H",
                              text_of("traceparent: 00-%s-00f067aa0ba902b7-01", TRACE), "-d",
                              "{\"script\": \"next(next(reject(the end)))\"}");
    AWAIT(number_at(module_status(), "failed") == 1);
    output_of(TWOHOP("wait", "--idle", "--data", "remote"));

    const char *here = output_of(TWOHOP("trace", text_at(only_event(), "id"), "--json"));
    const char *there = output_of(TWOHOP("trace", TRACE, "--json", "--data", "remote"));
    EXPECT_TEXT(output_of(TWOHOP("trace", text_at(parse_json(posted.body), "id"), "--json")), here);
    EXPECT_TEXT(text_at(entry_of(here, "a"), "parent_span"), "00f067aa0ba902b7");
    EXPECT_TEXT(text_at(entry_of(there, "m"), "parent_span"), text_at(entry_of(here, "a"), "span"));
    EXPECT_TEXT(text_at(entry_of(there, "home"), "parent_span"),
                text_at(entry_of(there, "m"), "span"));
    EXPECT_TEXT(text_at(entry_of(here, "z"), "parent_span"),
                text_at(entry_of(there, "home"), "span"));
    EXPECT_TEXT(text_at(line_with(here, "failed_event"), "error"), "the end");
    EXPECT_CONTAINS(errors_of(TWOHOP("trace", "nonsense"), 1), "32 hexadecimal digits");
    stop_engine(far);
    stop_engine(near);
}
