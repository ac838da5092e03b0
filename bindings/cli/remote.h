/* What `send`, `call` and `receive` address, as their command line names it. */
#pragma once

#include "bindings/cli/command.h"
#include "bindings/client/connection.h"
#include "runtime/schema/schema.h"

typedef struct {
    const char *address;
    hop_keys keys;
    uint64_t timeout_ms;
    const char *export_name;
    const char *operation;
    const char **headers; /* Names and values in turn, and then NULL. */
    hop_bytes packed_headers;

    hop_arena *arena;
    hop_connection *connection;
    const Twohop__Wire__Description *description;
    hop_schema *schema;
} hop_remote;

/* Reads up to two operands and the options. Close `remote` afterwards either way. */
HOP_MUST_USE bool hop_remote_read(hop_remote *remote, const hop_command_line *line,
                                  hop_error *error);

/* Connects, and learns the export's description. */
HOP_MUST_USE bool hop_remote_describe(hop_remote *remote, hop_error *error);

/* These two come after that. */
HOP_MUST_USE hop_schema *hop_remote_schema(hop_remote *remote, hop_error *error);
HOP_MUST_USE const hop_operation_type *hop_remote_operation(hop_remote *remote, hop_error *error);

void hop_remote_close(hop_remote *remote);
