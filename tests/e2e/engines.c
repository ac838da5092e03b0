#include "tests/e2e/engines.h"

#include <stdio.h>
#include <stdlib.h>

engine start_engine_of(const char *module, const char *data, const char *listen) {
    engine started = {.data = data, .port = free_port()};
    started.url = text_of("http://127.0.0.1:%d", started.port);
    const char *descriptor = write_scratch(
        text_of("%s.yaml", data), text_of("module: %s\nlibrary: " PROBE_LIBRARY "\n"
                                          "listen: {console: '127.0.0.1:%d', %s}\n" A_AND_VAULT(""),
                                          module, started.port, listen));
    started.running = start_process(WORDS(TWOHOP_COMMAND, "run", descriptor, "--data", data));
    AWAIT(logged(started.running, " is running in ") > 0 || !is_alive(started.running->pid));
    cr_assert(is_alive(started.running->pid), "%s", log_of(started.running));
    return started;
}

static void add_token_line(const char *line) {
    FILE *file = fopen(scratch_path("tokens"), "a");
    cr_assert_not_null(file);
    fputs(line, file);
    fclose(file);
    setenv("TWOHOP_TOKEN_FILE", "tokens", true);
}

static void add_address(const char *url) {
    const char *earlier = getenv("TWOHOP_ENGINES");
    setenv("TWOHOP_ENGINES", text_of("%s,%s", earlier == NULL ? "" : earlier, url), true);
}

engine join_engine(const char *data) {
    engine joined = start_engine_of("probe", data, "");
    add_address(joined.url);
    add_token_line(output_of(LOCALLY(joined, "console")));
    return joined;
}

void join_address(const char *url) {
    add_address(url);
    add_token_line(text_of("%s %s\n", url, repeated("0", 32)));
}

int64_t failed_on(engine target) {
    return number_at(parse_json(output_of(LOCALLY(target, "status", "--json"))), "failed");
}

void fail_on(engine target, size_t count, const char *script) {
    output_of(LOCALLY(target, "send", "in", "Run", job_line("", script), "--repeat",
                      text_of("%zu", count)));
    output_of(LOCALLY(target, "wait", "--idle", "--timeout", "2m"));
}

const char *first_event_on(engine target) {
    return text_at(parse_json(output_of(LOCALLY(target, "failed", "list", "--json"))), "id");
}

const char *token_of(engine target) {
    return text_at(parse_json(output_of(LOCALLY(target, "console", "--json"))), "token");
}

const char *column_of(const char *lines, const char *name) {
    const char *column = "";
    for (; *lines != '\0'; lines = strchr(lines, '\n') + 1)
        column =
            text_of("%s%s%s", column, *column == '\0' ? "" : " ", text_at(parse_json(lines), name));
    return column;
}

json_t *share_at(const json_t *object, size_t index) {
    return json_array_get(json_object_get(object, "engines"), index);
}
