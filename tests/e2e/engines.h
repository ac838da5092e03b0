/* Several engines of the probe, each with a data directory and a console of its own. */
#pragma once

#include "tests/support/descriptors.h"
#include "tests/support/module.h"

typedef struct {
    const char *data;
    int port;
    const char *url;
    process *running;
} engine;

/* Each has the exports "in" and "vault". `listen` holds further keys of that, such as "tls: …". */
engine start_engine_of(const char *module, const char *data, const char *listen);

/* Starts one, and adds its URL to TWOHOP_ENGINES and its token to the file of TWOHOP_TOKEN_FILE. */
engine join_engine(const char *data);

/* Adds an address with a token that no engine has. */
void join_address(const char *url);

/* The command, on one engine's data directory. */
#define LOCALLY(engine, ...) TWOHOP(__VA_ARGS__, "--data", (engine).data)

/* Makes `count` failed events with a script that rejects, and waits for them. */
void fail_on(engine target, size_t count, const char *script);
int64_t failed_on(engine target);
const char *first_event_on(engine target);
const char *token_of(engine target);

/* One member of each line of JSON, joined by spaces. */
const char *column_of(const char *lines, const char *name);
/* An item of the member "engines". */
json_t *share_at(const json_t *object, size_t index);
