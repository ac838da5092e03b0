#include "tests/support/module.h"

#include "runtime/base/text.h"
#include "tests/support/database.h"

#include <signal.h>
#include <stdlib.h>

#define RUNNING_NEWS " is running in "
#define STORE_KEY "store: {"

static const char *with_shared_database(const char *name, const char *descriptor) {
    const char *url = strstr(descriptor, "postgres:") == NULL ? shared_database_url(name) : NULL;
    const char *store = strstr(descriptor, STORE_KEY);
    if (url == NULL)
        return descriptor;
    if (store == NULL)
        return text_of("%s\n%s", descriptor, store_in(url));
    return text_of("%.*s" STORE_KEY "postgres: '%s', %s", (int)(store - descriptor), descriptor,
                   url, store + strlen(STORE_KEY));
}

static void write_descriptor_to(const char *name, const char *descriptor) {
    const char *library =
        strstr(descriptor, "databases:") == NULL ? PROBE_LIBRARY : SQL_PROBE_LIBRARY;
    write_scratch(name, text_of("module: probe\nlibrary: %s\n%s", library,
                                with_shared_database(name, descriptor)));
}

void keep_store_in_directory(void) {
    unsetenv("TWOHOP_TEST_POSTGRES");
}

void write_descriptor(const char *descriptor) {
    write_descriptor_to("module.yaml", descriptor);
}

static process *start_in(const char *data, const char *name, const char *descriptor,
                         const char *news) {
    if (descriptor != NULL)
        write_descriptor_to(name, descriptor);

    process *engine = start_process(WORDS(TWOHOP_COMMAND, "run", name, "--data", data));
    AWAIT(logged(engine, news) > 0 || !is_alive(engine->pid));
    cr_assert(is_alive(engine->pid), "%s", log_of(engine));
    return engine;
}

process *start_engine(const char *descriptor) {
    return start_in(".twohop", "module.yaml", descriptor, RUNNING_NEWS);
}

process *start_remote(const char *descriptor) {
    return start_in("remote", "remote.yaml", descriptor, RUNNING_NEWS);
}

process *start_standby(const char *data, const char *descriptor) {
    return start_in(data, text_of("%s.yaml", data), descriptor, " waits as a standby");
}

void await_takeover(const process *standby) {
    AWAIT(logged(standby, RUNNING_NEWS) > 0 || !is_alive(standby->pid));
    cr_assert(is_alive(standby->pid), "%s", log_of(standby));
}

const char *mistakes_of(const char *descriptor) {
    write_descriptor(descriptor);
    return errors_of(TWOHOP("check", "module.yaml"), 2);
}

const char *stop_engine(process *engine) {
    kill(engine->pid, SIGTERM);
    return errors_of(finish_process(engine), 0);
}

void kill_engine(process *engine) {
    kill(engine->pid, SIGKILL);
    finish_process(engine);
}

const char *log_of(const process *engine) {
    return read_whole(engine->errors_path);
}

size_t logged(const process *engine, const char *part) {
    return count_of(log_of(engine), part);
}

const char *job_line(const char *label, const char *script) {
    return text_of("{\"label\": \"%s\", \"script\": \"%s\"}\n", label, script);
}

void send_jobs(const char *export_name, size_t count, const char *label, const char *script) {
    output_of(TWOHOP("send", export_name, "Run", job_line(label, script), "--repeat",
                     text_of("%zu", count)));
}

void send_job(const char *label, const char *script) {
    send_jobs("in", 1, label, script);
}

void send_lines(const char *lines) {
    output_of(TWOHOP("send", "in", "Run", "--file", write_scratch("jobs.jsonl", lines)));
}

void wait_until_idle(void) {
    output_of(TWOHOP("wait", "--idle", "--timeout", "2m"));
}

json_t *module_status(void) {
    return parse_json(output_of(TWOHOP("status", "--json")));
}

json_t *destination_status(const char *name) {
    const json_t *destinations = json_object_get(module_status(), "destinations");
    size_t index = 0;
    while (!hop_text_equals(text_at(json_array_get(destinations, index), "name"), name))
        index++;
    return json_array_get(destinations, index);
}

json_t *only_event(void) {
    const char *list = output_of(TWOHOP("failed", "list", "--json"));
    cr_assert_eq(count_of(list, "\n"), 1, "not one event:\n%.3000s", list);
    const char *id = text_at(parse_json(list), "id");
    return parse_json(output_of(TWOHOP("failed", "show", id, "--json")));
}

json_t *attempt_of(const json_t *event, size_t index) {
    return json_array_get(json_object_get(event, "history"), index);
}
