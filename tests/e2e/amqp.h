/* What the tests of the AMQP binding share. */
#pragma once

#include "tests/support/broker.h"
#include "tests/support/module.h"

#define QUICK_RETRIES "retry: {delay: 1ms}\n"
#define ONE_LEAF "components: {a: {implementation: leaf}}\n"
#define A_THEN_ASYNC_B                                                                             \
    "components:\n"                                                                                \
    "  a: {implementation: relay, references: {next: b}}\n"                                        \
    "  b: {implementation: leaf, style: async}\n"

/* The export "in", which leads to "a". `more` are further keys of its `amqp`, each after a comma.
 */
static inline const char *amqp_export(const char *url, const char *queue, const char *more) {
    return text_of("exports: {in: {target: a, amqp: {url: '%s', queue: %s%s}}}\n", url, queue,
                   more);
}

static inline process *start_reader(const char *components, const char *url, const char *queue,
                                    const char *more) {
    return start_engine(text_of(QUICK_RETRIES "%s%s", components, amqp_export(url, queue, more)));
}

static inline int64_t count_on(const char *destination, const char *figure) {
    return number_at(destination_status(destination), figure);
}

static inline const char *messages_on(const char *destination) {
    return output_of(TWOHOP("messages", "list", destination, "--json"));
}

/* A relay to the broker, as peers/relay.py describes it. */
static inline process *start_relay(int port, const broker_server *broker) {
    return start_process(WORDS(PYTHON, SOURCE_DIR "/tests/e2e/peers/relay.py", text_of("%d", port),
                               text_of("%d", broker->port)));
}
