/* The admin service of one engine: at the end of the command line's route, or else that of its data
 * directory, which is run in this process if no engine does. */
#pragma once

#include "bindings/cli/command.h"
#include "twohop/admin.pb-c.h"

/* A request of a kind such as SHOW_EVENT, whose member is yet to be set, unless it is Nothing. */
#define HOP_ADMIN_REQUEST(kind, arena) hop_admin_request(TWOHOP__ADMIN__REQUEST__KIND_##kind, arena)
Twohop__Admin__Request hop_admin_request(Twohop__Admin__Request__KindCase kind, hop_arena *arena);

/* Whether it may be sent twice, and silence leaves no doubt. */
bool hop_admin_changes_nothing(const Twohop__Admin__Request *request);

/* Copies a part of a response, so that it outlives that. */
void *hop_admin_keep(const ProtobufCMessage *part, hop_arena *arena);

/* The user, as the audit log names them. */
HOP_NEVER_NULL char *hop_operator_name(hop_arena *arena);

/* Returns the response, in `arena`, whose kind is that of the request. A refusal is HOP_INVALID. If
 * the engine goes away while a change is on its way, the error is HOP_OUTCOME_UNKNOWN. */
HOP_MUST_USE const Twohop__Admin__Response *hop_admin_ask(const hop_command_line *line,
                                                          const Twohop__Admin__Request *request,
                                                          hop_arena *arena, hop_error *error);

/* The same, for the status of a data directory. */
HOP_MUST_USE const Twohop__Admin__Status *hop_admin_ask_status(const char *data_path,
                                                               uint64_t timeout_ms,
                                                               hop_arena *arena, hop_error *error);

/* The same, for one failed event. */
HOP_MUST_USE const Twohop__Admin__Event *hop_admin_ask_event(const hop_command_line *line,
                                                             const char *id, hop_error *error);
