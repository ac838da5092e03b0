#include "bindings/cli/commands.h"

#define WITH(option) (1U << HOP_OPTION_##option)

#define JSON_HELP "  --json              print JSON in place of a table\n"
#define COPY_HELP                                                                                  \
    "  --salvage           copy a damaged store too, and mend what can be mended\n"                \
    "  --json              print the number of records as JSON\n"
#define WITH_REMOTE                                                                                \
    (WITH(CONNECT) | WITH(SERVER_KEY) | WITH(SECRET_KEY) | WITH(HEADER) | WITH(TIMEOUT))
#define REMOTE_HELP                                                                                \
    "  --header 'A: B'     a header for the message; may be repeated\n"                            \
    "  --connect ENDPOINT  the module's listen.zmq, in place of its data directory\n"              \
    "  --server-key FILE   with listen.curve: the module's .pub file\n"                            \
    "  --secret-key FILE   with listen.curve: this client's .key file\n"
#define WITH_SEARCH (WITH(WHERE) | WITH(LIMIT))
#define SEARCH_HELP                                                                                \
    "  --where FILTER      those for which an SQL condition holds, over id, time, age,\n"          \
    "                      destination, component, operation, reason, error, attempts,\n"          \
    "                      resumable, build, headers.NAME and payload.FIELD\n"                     \
    "  --limit N           at most the first N\n"
#define WITH_BULK (WITH(JSON) | WITH(ALL) | WITH_SEARCH | WITH(DRY_RUN))
#define BULK_HELP                                                                                  \
    "  --all               every event that is open\n" SEARCH_HELP                                 \
    "  --dry-run           count them, and change nothing\n" JSON_HELP

const hop_command hop_commands[] = {
    {
        .name = "run",
        .function = hop_command_run,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(LOG),
        .usage = "DESCRIPTOR",
        .summary = "Check a module and run it, until SIGTERM or Ctrl-C",
        .details = "  --log FORMAT        text (the default) or json\n",
        .example = "twohop run build/module.yaml",
    },
    {
        .name = "check",
        .function = hop_command_check,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON),
        .usage = "DESCRIPTOR",
        .summary = "List every mistake in a descriptor and its wiring",
        .details = "  --json              print the result as JSON as well\n",
        .example = "twohop check build/module.yaml",
    },
    {
        .name = "send",
        .function = hop_command_send,
        .least_operands = 2,
        .most_operands = 3,
        .options = WITH(JSON) | WITH(FILE) | WITH(RAW) | WITH(REPEAT) | WITH(WINDOW) | WITH_REMOTE,
        .usage = "EXPORT OPERATION [JSON]",
        .summary = "Send messages, and return once they are stored",
        .details =
            "  --file FILE         in place of JSON: one message a line; - is standard input\n"
            "  --raw FILE          in place of JSON: the bytes of one message, unchecked\n"
            "  --repeat N          send it all N times\n"
            "  --window N          how many may be unconfirmed (default 1024)\n" REMOTE_HELP
            "  --timeout DURATION  how long to try without progress (default 30s)\n"
            "  --json              print the count as JSON\n",
        .example = "twohop send applications Apply '{\"id\": \"E-1\", \"amount\": 5000}'",
    },
    {
        .name = "call",
        .function = hop_command_call,
        .least_operands = 3,
        .most_operands = 3,
        .options = WITH(JSON) | WITH(IDEMPOTENCY_KEY) | WITH_REMOTE,
        .usage = "EXPORT OPERATION JSON",
        .summary = "Call a two-way operation, and print its answer or fault",
        .details = "  --idempotency-key K takes effect once, however often it is repeated with "
                   "K\n" REMOTE_HELP
                   "  --timeout DURATION  how long to wait for the answer (default 30s)\n"
                   "  --json              print it on one line\n",
        .example = "twohop call scores Score '{\"id\": \"E-1\"}'",
    },
    {
        .name = "keygen",
        .function = hop_command_keygen,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON),
        .usage = "NAME",
        .summary = "Make a pair of CURVE keys: NAME.key, which is secret, and NAME.pub",
        .details = "  --json              print the public key and the files as JSON\n",
        .example = "twohop keygen server",
    },
    {
        .name = "wait",
        .function = hop_command_wait,
        .options = WITH(READY) | WITH(IDLE) | WITH(TIMEOUT),
        .usage = "--ready | --idle",
        .summary = "Wait for a module to start, or to finish its work",
        .details = "  --ready             until the engine accepts work\n"
                   "  --idle              until nothing is running, ready or awaiting a retry\n"
                   "  --timeout DURATION  how long to wait (default 30s)\n",
        .example = "twohop wait --idle --timeout 2m",
    },
    {
        .name = "status",
        .function = hop_command_status,
        .options = WITH(JSON),
        .usage = "",
        .summary = "Show each destination, and the number of failed events",
        .details = JSON_HELP,
        .example = "twohop status --json",
    },
    {
        .name = "failed list",
        .function = hop_command_failed_list,
        .options = WITH(JSON) | WITH_SEARCH,
        .usage = "",
        .summary = "List the open failed events",
        .details = SEARCH_HELP JSON_HELP,
        .example = "twohop failed list --where \"reason = 'crash' AND age < '1h'\"",
    },
    {
        .name = "failed show",
        .function = hop_command_failed_show,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON),
        .usage = "ID",
        .summary = "Show a failed event's payload and every attempt",
        .details = JSON_HELP,
        .example = "twohop failed show 5f0c21aa-17",
    },
    {
        .name = "failed edit",
        .function = hop_command_failed_edit,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON) | WITH(SET) | WITH(PAYLOAD),
        .usage = "ID",
        .summary = "Change a failed event's payload",
        .details =
            "  --set FIELD=VALUE   change a field such as name, address.city, items[0].count\n"
            "                      or labels[colour]; may be repeated\n"
            "  --payload JSON      replace the whole payload; with neither, $EDITOR opens\n"
            "  --json              print the edited event as JSON\n",
        .example = "twohop failed edit 5f0c21aa-17 --set amount=2500",
    },
    {
        .name = "failed resubmit",
        .function = hop_command_failed_resubmit,
        .most_operands = SIZE_MAX,
        .options = WITH_BULK | WITH(FORCE),
        .usage = "ID... | --all | --where FILTER",
        .summary = "Return failed events to where they failed, with a fresh count",
        .details = "  --force             also requests whose callers have been told of "
                   "failure\n" BULK_HELP,
        .example = "twohop failed resubmit 5f0c21aa-17",
    },
    {
        .name = "failed discard",
        .function = hop_command_failed_discard,
        .most_operands = SIZE_MAX,
        .options = WITH_BULK,
        .usage = "ID... | --all | --where FILTER",
        .summary = "Delete failed events and their messages, for good",
        .details = BULK_HELP,
        .example = "twohop failed discard 5f0c21aa-17",
    },
    {
        .name = "backup",
        .function = hop_command_backup,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON) | WITH(SALVAGE),
        .usage = "DIR",
        .summary = "Copy the store as it is now, also while the module runs",
        .details = COPY_HELP,
        .example = "twohop backup /backups/credit",
    },
    {
        .name = "restore",
        .function = hop_command_restore,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON) | WITH(SALVAGE),
        .usage = "DIR",
        .summary = "Make a new data directory from a backup",
        .details = COPY_HELP,
        .example = "twohop restore /backups/credit --data /srv/credit",
    },
    {
        .name = "verify",
        .function = hop_command_verify,
        .most_operands = 1,
        .options = WITH(JSON),
        .usage = "[DIR]",
        .summary = "Check every record of the store, or of the backup in DIR",
        .details = "  --json              print the result as JSON\n",
        .example = "twohop verify",
    },
    {0},
};
