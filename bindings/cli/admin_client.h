/* The admin service of a data directory: its engine's if one runs, and else run in this process. */
#pragma once

#include "bindings/cli/command.h"
#include "twohop/admin.pb-c.h"

/* Returns the response, in `arena`, whose kind is that of the request. A refusal is HOP_INVALID. If
 * the engine goes away while a change is on its way, the error is HOP_OUTCOME_UNKNOWN. */
HOP_MUST_USE const Twohop__Admin__Response *hop_admin_ask(const char *data_path,
                                                          const Twohop__Admin__Request *request,
                                                          uint64_t timeout_ms, hop_arena *arena,
                                                          hop_error *error);

/* The same, for the status. */
HOP_MUST_USE const Twohop__Admin__Status *hop_admin_ask_status(const char *data_path,
                                                               uint64_t timeout_ms,
                                                               hop_arena *arena, hop_error *error);

/* The same, for one failed event. */
HOP_MUST_USE const Twohop__Admin__Event *hop_admin_ask_event(const hop_command_line *line,
                                                             const char *id, hop_error *error);
