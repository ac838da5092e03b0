/* The probe module with its store in PostgreSQL. */
#pragma once

#include "tests/support/database.h"
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

/* The export "in" leads to `a`, and that to `b`. What is sent to queue.kept stays there. */
#define PLAIN_MODULE                                                                               \
    QUICK_RETRIES A_THEN_B("style: async") "queues: {kept: {service: probe.Step}}\n"

static inline const char *module_in(const char *url) {
    return text_of("%s" PLAIN_MODULE, store_in(url));
}

static inline const char *refusal_to_run(const char *descriptor, const char *data) {
    write_descriptor(descriptor);
    process *engine = start_process(WORDS(TWOHOP_COMMAND, "run", "module.yaml", "--data", data));
    AWAIT(!is_alive(engine->pid) || logged(engine, " is running in ") > 0);
    cr_assert_not(is_alive(engine->pid), "it runs");
    return errors_of(finish_process(engine), 1);
}

/* A column of its row in the table `control`. */
static inline const char *control_of(const database_server *server, const char *column) {
    return run_sql(server->url, "select %s from twohop_probe.control", column);
}

/* Returns without waiting for the sender. */
static inline process *send_to_keep(const char *label) {
    return start_process(
        WORDS(TWOHOP_COMMAND, "send", "queue.kept", "Run", job_line(label, ""), "--timeout", "1m"));
}

/* How many records hold that text. */
static inline const char *count_records_with(const database_server *server, const char *text) {
    return run_sql(server->url,
                   "select count(*) from twohop_probe.records where position('%s' in value) > 0",
                   text);
}
