/* The probe module under the real command, with its data in the scratch folder's `.twohop`.
 * With $TWOHOP_TEST_POSTGRES its store is in a database of that server: see database.h. */
#pragma once

#include "tests/support/command.h"

/* Writes module.yaml. `descriptor` comes without its `module` and `library` lines. */
void write_descriptor(const char *descriptor);

/* For a test that is about the file of the store, and so ignores $TWOHOP_TEST_POSTGRES. */
void keep_store_in_directory(void);

/* Runs the engine, with its log as text, until it is ready. NULL keeps the descriptor. */
HOP_NEVER_NULL process *start_engine(const char *descriptor);
/* The same for a second module, whose data is in the scratch folder's `remote`. */
HOP_NEVER_NULL process *start_remote(const char *descriptor);
/* Runs the module with its data in the scratch folder's `data`, until it waits as a standby. */
HOP_NEVER_NULL process *start_standby(const char *data, const char *descriptor);
void await_takeover(const process *standby);
/* Stops it with SIGTERM, asserts that it ended well, and returns its log. */
const char *stop_engine(process *engine);
void kill_engine(process *engine);
const char *log_of(const process *engine);
/* How often `part` is in the log so far. */
size_t logged(const process *engine, const char *part);

/* What `twohop check` says of a descriptor with a mistake. */
const char *mistakes_of(const char *descriptor);

/* Sends a Job to the export "in". */
void send_job(const char *label, const char *script);
void send_jobs(const char *export_name, size_t count, const char *label, const char *script);
/* A line for `send --file`. */
const char *job_line(const char *label, const char *script);
/* Sends such lines to the export "in". */
void send_lines(const char *lines);
void wait_until_idle(void);

json_t *module_status(void);
/* A member of one destination's status. */
json_t *destination_status(const char *name);
/* Asserts that one failed event is open, and returns what `failed show` says of it. */
json_t *only_event(void);
json_t *attempt_of(const json_t *event, size_t index);
