/* The commands of `twohop`, and the command line as they get it. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/bounds.h"
#include "runtime/base/error.h"

typedef enum {
    HOP_OPTION_DATA,
    HOP_OPTION_HELP,
    HOP_OPTION_VERSION,
    HOP_OPTION_JSON,
    HOP_OPTION_ENGINE,
    HOP_OPTION_TOKEN_FILE,
    HOP_OPTION_CA_FILE,
    HOP_OPTION_LOG,
    HOP_OPTION_FILE,
    HOP_OPTION_RAW,
    HOP_OPTION_REPEAT,
    HOP_OPTION_WINDOW,
    HOP_OPTION_CONNECT,
    HOP_OPTION_TIMEOUT,
    HOP_OPTION_READY,
    HOP_OPTION_IDLE,
    HOP_OPTION_SET,
    HOP_OPTION_PAYLOAD,
    HOP_OPTION_ALL,
    HOP_OPTION_SALVAGE,
    HOP_OPTION_HEADER,
    HOP_OPTION_IDEMPOTENCY_KEY,
    HOP_OPTION_SERVER_KEY,
    HOP_OPTION_SECRET_KEY,
    HOP_OPTION_FORCE,
    HOP_OPTION_WHERE,
    HOP_OPTION_LIMIT,
    HOP_OPTION_DRY_RUN,
    HOP_OPTION_GROUP,
    HOP_OPTION_STATE,
    HOP_OPTION_TO,
    HOP_OPTION_OPERATION,
    HOP_OPTION_RATE,
    HOP_OPTION_DETACH,
    HOP_OPTION_REVISION,
    HOP_OPTION_REVEAL,
    HOP_OPTION_PAUSED,
    HOP_OPTION_READ_ONLY,
    HOP_OPTION_ENTRY,
    HOP_OPTION_EXIT,
    HOP_OPTION_FAILURE,
    HOP_OPTION_RESET,
    HOP_OPTION_DELAY,
    HOP_OPTION_EXPIRES,
    HOP_OPTION_BEST_EFFORT,
    HOP_OPTION_REPORT,
    HOP_OPTION_DISCARD,
    HOP_OPTION_REPLY_TO,
    HOP_OPTION_CORRELATION_ID,
    HOP_OPTION_TYPE,
    HOP_OPTION_DURABLE,
    HOP_OPTION_SYMMETRIC,
    HOP_OPTION_KEY,
    HOP_OPTION_ID,
    HOP_OPTION_BREAK,
    HOP_OPTION_CLEAR,
    HOP_OPTION_DESCRIPTOR,
    HOP_OPTION_TOOL,
    HOP_OPTION_ANSWER,
    HOP_OPTION_DATABASES,
    HOP_OPTION_COUNT,
} hop_option;

typedef struct {
    const char **items;
    size_t count;
} hop_words;

typedef struct {
    hop_words operands;                  /* What follows the command's name. */
    hop_words options[HOP_OPTION_COUNT]; /* Each value that each option was given. */
    hop_arena *arena;                    /* Lasts as long as the command runs. */
    struct hop_fleet *fleet;             /* For a command that works across engines. */
    struct hop_route *route; /* To the one engine that it is for, or NULL for the data directory. */
} hop_command_line;

/* Options may stand anywhere, as `--name value` or `--name=value`, until `--`.
 * `words` ends with NULL. Start `line` with only `arena` set. */
HOP_MUST_USE bool hop_command_line_parse(hop_command_line *line, char **words, hop_error *error);

const char *hop_option_name(hop_option option);
bool hop_option_takes_value(hop_option option);

/* The option's last value, "" for one that takes none, or NULL if it was not given. */
const char *hop_option_value(const hop_command_line *line, hop_option option);

/* The same with "" if it was not given, for a field of a request. */
char *hop_option_text(const hop_command_line *line, hop_option option);

static inline bool hop_has_option(const hop_command_line *line, hop_option option) {
    return line->options[option].count > 0;
}

const char *hop_data_path(const hop_command_line *line);

/* Each leaves its result as it is if the option was not given. */
HOP_MUST_USE bool hop_option_count(const hop_command_line *line, hop_option option, uint64_t high,
                                   uint64_t *count, hop_error *error);
HOP_MUST_USE bool hop_option_duration(const hop_command_line *line, hop_option option,
                                      uint64_t *duration_ms, hop_error *error);
HOP_MUST_USE bool hop_option_timeout(const hop_command_line *line, uint64_t *timeout_ms,
                                     hop_error *error);

/* Gives the index of the option's value among `choices`, which end with NULL, in any letter case.
 */
HOP_MUST_USE bool hop_option_choice(const hop_command_line *line, hop_option option,
                                    const char *const *choices, unsigned *choice, hop_error *error);
/* It takes a rate, or a bare number of times a second. */
HOP_MUST_USE bool hop_option_rate(const hop_command_line *line, uint64_t *interval_ns,
                                  hop_error *error);

/* The error's code decides the exit status. Its text is empty if all has been said. */
typedef bool hop_command_function(const hop_command_line *line, hop_error *error);

hop_command_function hop_command_reload;
hop_command_function hop_command_run;
hop_command_function hop_command_check;
hop_command_function hop_command_new;
hop_command_function hop_command_debug;
hop_command_function hop_command_send;
hop_command_function hop_command_receive;
hop_command_function hop_command_call;
hop_command_function hop_command_keygen;
hop_command_function hop_command_encrypt;
hop_command_function hop_command_decrypt;
hop_command_function hop_command_wait;
hop_command_function hop_command_status;
hop_command_function hop_command_failed_list;
hop_command_function hop_command_failed_show;
hop_command_function hop_command_failed_edit;
hop_command_function hop_command_failed_resubmit;
hop_command_function hop_command_failed_discard;
hop_command_function hop_command_failed_groups;
hop_command_function hop_command_messages_list;
hop_command_function hop_command_messages_show;
hop_command_function hop_command_messages_save;
hop_command_function hop_command_messages_load;
hop_command_function hop_command_messages_move;
hop_command_function hop_command_messages_delete;
hop_command_function hop_command_unsubscribe;
hop_command_function hop_command_instances_list;
hop_command_function hop_command_instances_show;
hop_command_function hop_command_instances_suspend;
hop_command_function hop_command_instances_resume;
hop_command_function hop_command_instances_terminate;
hop_command_function hop_command_instances_break;
hop_command_function hop_command_instances_attach;
hop_command_function hop_command_instances_continue;
hop_command_function hop_command_instances_save;
hop_command_function hop_command_transactions_list;
hop_command_function hop_command_transactions_commit;
hop_command_function hop_command_transactions_rollback;
hop_command_function hop_command_batches_list;
hop_command_function hop_command_batches_cancel;
hop_command_function hop_command_pause;
hop_command_function hop_command_resume;
hop_command_function hop_command_console;
hop_command_function hop_command_monitor;
hop_command_function hop_command_events;
hop_command_function hop_command_trace;
hop_command_function hop_command_audit;
hop_command_function hop_command_backup;
hop_command_function hop_command_restore;
hop_command_function hop_command_verify;
hop_command_function hop_command_store_move;
hop_command_function hop_command_completion;
hop_command_function hop_command_manual;
