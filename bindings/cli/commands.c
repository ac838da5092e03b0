#include "bindings/cli/commands.h"

#define WITH(option) (UINT64_C(1) << HOP_OPTION_##option)

#define JSON_HELP "  --json              print JSON in place of a table\n"
#define COPY_HELP                                                                                  \
    "  --salvage           copy a damaged store too, and mend what can be mended\n"                \
    "  --json              print the number of records as JSON\n"
#define WITH_CONNECTION (WITH(CONNECT) | WITH(SERVER_KEY) | WITH(SECRET_KEY) | WITH(TIMEOUT))
#define CONNECTION_HELP                                                                            \
    "  --connect ENDPOINT  the module's listen.zmq, in place of its data directory\n"              \
    "  --server-key FILE   with listen.curve: the module's .pub file\n"                            \
    "  --secret-key FILE   with listen.curve: this client's .key file\n"
#define WITH_REMOTE (WITH(HEADER) | WITH_CONNECTION)
#define REMOTE_HELP                                                                                \
    "  --header 'A: B'     a header for the message; may be repeated\n" CONNECTION_HELP
#define WITH_TERMS                                                                                 \
    (WITH(DELAY) | WITH(EXPIRES) | WITH(BEST_EFFORT) | WITH(REPORT) | WITH(DISCARD) |              \
     WITH(REPLY_TO) | WITH(CORRELATION_ID) | WITH(TYPE))
#define TERMS_HELP                                                                                 \
    "  --type NAME         the payload's type, for a queue that has no service\n"                  \
    "  --delay DURATION    deliver it no sooner\n"                                                 \
    "  --expires DURATION  deliver it no later\n"                                                  \
    "  --best-effort       it may be lost, and is discarded if undeliverable\n"                    \
    "  --reply-to QUEUE    where its answer or report goes, such as queue.answers\n"               \
    "  --correlation-id ID what that will carry, in place of the message's id\n"                   \
    "  --report            if it is undeliverable, send a copy there\n"                            \
    "  --discard           if it is undeliverable, throw it away\n"
#define WITH_SEARCH (WITH(WHERE) | WITH(GROUP) | WITH(LIMIT))
#define SEARCH_HELP                                                                                \
    "  --group ID          those of one cause, as \"twohop failed groups\" shows them\n"           \
    "  --where FILTER      those for which an SQL condition holds, over id, time, age,\n"          \
    "                      destination, component, operation, reason, error, attempts,\n"          \
    "                      resumable, build, group, trace, headers.NAME, payload.FIELD\n"          \
    "  --limit N           at most the first N\n"
#define WITH_BULK                                                                                  \
    (WITH(JSON) | WITH(ALL) | WITH_SEARCH | WITH(DRY_RUN) | WITH(RATE) | WITH(DETACH) |            \
     WITH(REVISION))
#define BULK_USAGE "ID... | --all | --group ID | --where FILTER"
#define BULK_HELP                                                                                  \
    "  --all               every event that is open\n" SEARCH_HELP                                 \
    "  --rate N            at most N a second, or a rate such as 600/m\n"                          \
    "  --detach            start the batch, and do not wait for its end\n"                         \
    "  --dry-run           count them, and change nothing\n"                                       \
    "  --revision N        with one id: only if the event is still as \"failed show\" had it\n"    \
    "  --json              print the result as JSON\n"
#define WITH_CHANGES (WITH(SET) | WITH(PAYLOAD) | WITH(RAW) | WITH(TO) | WITH(OPERATION))
#define CHANGES_HELP                                                                               \
    "  --set FIELD=VALUE   change a field such as name, address.city, items[0].count\n"            \
    "                      or labels[colour]; may be repeated\n"                                   \
    "  --payload JSON      replace the whole payload\n"                                            \
    "  --raw FILE          replace it with these bytes, such as a mended document\n"               \
    "  --to DESTINATION    redirect it, if its payload fits there\n"                               \
    "  --operation NAME    make it a message of another operation, likewise\n"
#define MESSAGE_SEARCH_HELP                                                                        \
    "  --where FILTER      those for which an SQL condition holds, over id, state, time,\n"        \
    "                      age, operation, type, attempts, origin, reason, error, trace,\n"        \
    "                      headers.NAME, payload.FIELD\n"                                          \
    "  --limit N           at most the first N\n"
#define WITH_MESSAGE_ORDER (WITH(JSON) | WITH(ALL) | WITH(WHERE) | WITH(LIMIT) | WITH(DRY_RUN))
#define MESSAGE_ORDER_HELP                                                                         \
    "  --all               every message that is there now\n" MESSAGE_SEARCH_HELP                  \
    "  --dry-run           count them, and change nothing\n"                                       \
    "  --json              print the result as JSON\n"

#define CIPHER_USAGE "INPUT [OUTPUT] --secret-key FILE"
#define CIPHER_HELP                                                                                \
    "  --secret-key FILE   what \"twohop keygen --symmetric\" has written\n"                       \
    "  An INPUT of - is standard input. With no OUTPUT, it goes to standard output.\n"

const hop_command hop_commands[] = {
    {
        .name = "run",
        .function = hop_command_run,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(LOG) | WITH(PAUSED),
        .usage = "DESCRIPTOR",
        .summary = "Check a module and run it, until SIGTERM or Ctrl-C",
        .details = "  --log FORMAT        text (the default) or json\n"
                   "  --paused            pause every destination before anything is delivered\n",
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
        .least_operands = 1,
        .most_operands = 3,
        .options = WITH(JSON) | WITH(FILE) | WITH(RAW) | WITH(REPEAT) | WITH(WINDOW) | WITH_TERMS |
                   WITH_REMOTE,
        .usage = "EXPORT|queue.NAME|topic.NAME OPERATION [JSON]",
        .summary = "Send messages, and return once they are stored",
        .details =
            "  --file FILE         in place of JSON: one message a line; - is standard input\n"
            "  --raw FILE          in place of JSON: the bytes of one message, unchecked\n"
            "                      To an export with a pipeline, both send FILE as one document,\n"
            "                      and OPERATION can be left out if it offers only one\n"
            "  --repeat N          send it all N times\n"
            "  --window N          how many may be unconfirmed (default 1024)\n" TERMS_HELP
                REMOTE_HELP "  --timeout DURATION  how long to try without progress (default 30s)\n"
            "  --json              print the count as JSON\n",
        .example = "twohop send applications Apply '{\"id\": \"E-1\", \"amount\": 5000}'",
    },
    {
        .name = "receive",
        .function = hop_command_receive,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON) | WITH(WHERE) | WITH(DURABLE) | WITH(LIMIT) | WITH_CONNECTION,
        .usage = "SOURCE",
        .summary = "Consume from a queue, a subscription or a topic, and print each message",
        .details = "  --limit N           end after N messages\n"
                   "  --timeout DURATION  end when none has come for this long (default: never)\n"
                   "  --where FILTER      of a topic: only those for which this holds\n"
                   "  --durable NAME      of a topic: as subscription.NAME, which collects "
                   "meanwhile\n" CONNECTION_HELP
                   "  --json              print each as JSON, with its headers\n",
        .example = "twohop receive topic.decisions --where 'score < 500' --json",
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
        .options = WITH(JSON) | WITH(SYMMETRIC),
        .usage = "NAME",
        .summary = "Make a pair of CURVE keys: NAME.key, which is secret, and NAME.pub",
        .details = "  --symmetric         make only NAME.key, for the stages encrypt and decrypt\n"
                   "  --json              print the public key and the files as JSON\n",
        .example = "twohop keygen server",
    },
    {
        .name = "encrypt",
        .function = hop_command_encrypt,
        .least_operands = 1,
        .most_operands = 2,
        .options = WITH(SECRET_KEY),
        .usage = CIPHER_USAGE,
        .summary = "Encrypt a document for the stage decrypt",
        .details = CIPHER_HELP,
        .example = "twohop encrypt batch.csv.gz batch.enc --secret-key partner.key",
    },
    {
        .name = "decrypt",
        .function = hop_command_decrypt,
        .least_operands = 1,
        .most_operands = 2,
        .options = WITH(SECRET_KEY),
        .usage = CIPHER_USAGE,
        .summary = "Decrypt a document of the stage encrypt",
        .details = CIPHER_HELP,
        .example = "twohop decrypt batch.enc --secret-key partner.key | gunzip",
    },
    {
        .name = "wait",
        .function = hop_command_wait,
        .options = WITH(READY) | WITH(IDLE) | WITH(TIMEOUT),
        .usage = "--ready | --idle",
        .summary = "Wait for a module to start, or to finish its work",
        .details =
            "  --ready             until the engine accepts work\n"
            "  --idle              until nothing is running, ready or awaiting a retry,\n"
            "                      and no batch is left; what clients consume does not count\n"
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
        .name = "pause",
        .function = hop_command_pause,
        .most_operands = SIZE_MAX,
        .options = WITH(JSON) | WITH(ALL),
        .usage = "DESTINATION... | --all",
        .summary = "Stop deliveries from destinations, which still take messages in",
        .details = "  --all               every destination\n"
                   "  --json              print those that are paused now as JSON\n",
        .example = "twohop pause import.payments",
    },
    {
        .name = "resume",
        .function = hop_command_resume,
        .most_operands = SIZE_MAX,
        .options = WITH(JSON) | WITH(ALL),
        .usage = "DESTINATION... | --all",
        .summary = "Let paused destinations deliver again",
        .details = "  --all               every destination\n"
                   "  --json              print those that are still paused as JSON\n",
        .example = "twohop resume import.payments",
    },
    {
        .name = "console",
        .function = hop_command_console,
        .options = WITH(JSON) | WITH(READ_ONLY),
        .usage = "",
        .summary = "Print the address of the web console, with its token",
        .details = "  --read-only         with the token that can only look\n"
                   "  --json              print the address and the token as JSON\n",
        .example = "twohop console",
    },
    {
        .name = "failed groups",
        .function = hop_command_failed_groups,
        .options = WITH(JSON),
        .usage = "",
        .summary = "Count the open failed events by their causes",
        .details = JSON_HELP,
        .example = "twohop failed groups",
    },
    {
        .name = "failed list",
        .function = hop_command_failed_list,
        .options = WITH(JSON) | WITH_SEARCH | WITH(STATE),
        .usage = "",
        .summary = "List the open failed events",
        .details = SEARCH_HELP
        "  --state STATE       open (the default), resubmitted, resolved or discarded\n" JSON_HELP,
        .example = "twohop failed list --where \"reason = 'crash' AND age < '1h'\"",
    },
    {
        .name = "failed show",
        .function = hop_command_failed_show,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON) | WITH(REVEAL) | WITH(RAW),
        .usage = "ID",
        .summary = "Show a failed event's payload and every attempt",
        .details = "  --reveal            with its sensitive fields, which is audited\n"
                   "  --raw FILE          only write its document to FILE; - is standard "
                   "output\n" JSON_HELP,
        .example = "twohop failed show 5f0c21aa-17",
    },
    {
        .name = "failed edit",
        .function = hop_command_failed_edit,
        .most_operands = SIZE_MAX,
        .options = WITH_BULK | WITH_CHANGES,
        .usage = BULK_USAGE,
        .summary = "Change failed events; for one id and no change, in $EDITOR",
        .details = CHANGES_HELP BULK_HELP,
        .example = "twohop failed edit 5f0c21aa-17 --set amount=2500",
    },
    {
        .name = "failed resubmit",
        .function = hop_command_failed_resubmit,
        .most_operands = SIZE_MAX,
        .options = WITH_BULK | WITH_CHANGES | WITH(FORCE),
        .usage = BULK_USAGE,
        .summary = "Return failed events to where they failed, with a fresh count",
        .details =
            CHANGES_HELP "  --force             also requests whose callers have been told of "
                         "failure\n" BULK_HELP,
        .example = "twohop failed resubmit --group 3fa9c1d2e4b7 --rate 200",
    },
    {
        .name = "failed discard",
        .function = hop_command_failed_discard,
        .most_operands = SIZE_MAX,
        .options = WITH_BULK,
        .usage = BULK_USAGE,
        .summary = "Close failed events, so that their messages are never delivered",
        .details = BULK_HELP,
        .example = "twohop failed discard 5f0c21aa-17",
    },
    {
        .name = "batches list",
        .function = hop_command_batches_list,
        .options = WITH(JSON) | WITH(ALL),
        .usage = "",
        .summary = "Show the running bulk actions, and how far they have come",
        .details = "  --all               also the last 50 that have ended\n" JSON_HELP,
        .example = "twohop batches list",
    },
    {
        .name = "batches cancel",
        .function = hop_command_batches_cancel,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON),
        .usage = "ID",
        .summary = "Stop a bulk action; what it has not reached stays open",
        .details = "  --json              print the batch as JSON\n",
        .example = "twohop batches cancel 3",
    },
    {
        .name = "messages list",
        .function = hop_command_messages_list,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON) | WITH(WHERE) | WITH(LIMIT),
        .usage = "DESTINATION",
        .summary = "List the messages on a destination, and leave them there",
        .details = MESSAGE_SEARCH_HELP JSON_HELP,
        .example = "twohop messages list queue.rejects --where \"reason = 'expired'\"",
    },
    {
        .name = "messages show",
        .function = hop_command_messages_show,
        .least_operands = 2,
        .most_operands = 2,
        .options = WITH(JSON) | WITH(REVEAL),
        .usage = "DESTINATION ID",
        .summary = "Show a message's headers, payload and attempts",
        .details = "  --reveal            with its sensitive fields, which is audited\n" JSON_HELP,
        .example = "twohop messages show queue.rejects 5f0c21aa-17",
    },
    {
        .name = "messages save",
        .function = hop_command_messages_save,
        .least_operands = 1,
        .most_operands = 2,
        .options = WITH(JSON) | WITH(WHERE) | WITH(LIMIT) | WITH(REVEAL),
        .usage = "DESTINATION [FILE]",
        .summary = "Copy messages to a JSON Lines file, or to standard output",
        .details = MESSAGE_SEARCH_HELP
        "  --reveal            also those with sensitive fields, which is audited\n"
        "  --json              with a FILE: print the count as JSON\n",
        .example = "twohop messages save queue.rejects rejects.jsonl",
    },
    {
        .name = "messages load",
        .function = hop_command_messages_load,
        .least_operands = 2,
        .most_operands = 2,
        .options = WITH(JSON) | WITH(DRY_RUN),
        .usage = "DESTINATION FILE",
        .summary = "Add the messages of such a file; - is standard input",
        .details = "  --dry-run           check the file, and change nothing\n"
                   "  --json              print the count as JSON\n",
        .example = "twohop messages load component.approval rejects.jsonl",
    },
    {
        .name = "messages move",
        .function = hop_command_messages_move,
        .least_operands = 1,
        .most_operands = SIZE_MAX,
        .options = WITH_MESSAGE_ORDER | WITH(TO),
        .usage = "SOURCE ID... | --all | --where FILTER",
        .summary = "Move messages back to where they failed, or to another destination",
        .details =
            "  --to DESTINATION    there, in place of each one's origin\n" MESSAGE_ORDER_HELP,
        .example = "twohop messages move system.exception --all",
    },
    {
        .name = "messages delete",
        .function = hop_command_messages_delete,
        .least_operands = 1,
        .most_operands = SIZE_MAX,
        .options = WITH_MESSAGE_ORDER,
        .usage = "DESTINATION ID... | --all | --where FILTER",
        .summary = "Remove messages, so that they are never delivered",
        .details = MESSAGE_ORDER_HELP,
        .example = "twohop messages delete queue.rejects --where \"age > '720h'\"",
    },
    {
        .name = "unsubscribe",
        .function = hop_command_unsubscribe,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON),
        .usage = "NAME",
        .summary = "Remove a client's durable subscription, with its messages",
        .details = "  --json              print the result as JSON\n",
        .example = "twohop unsubscribe payouts",
    },
    {
        .name = "monitor",
        .function = hop_command_monitor,
        .most_operands = 2,
        .options = WITH(JSON) | WITH(ENTRY) | WITH(EXIT) | WITH(FAILURE) | WITH(RESET),
        .usage = "[COMPONENT [OPERATION]]",
        .summary = "Show or switch which monitoring events are recorded",
        .details = "  --entry LEVEL       none, digest, or full, which has the payload too\n"
                   "  --exit LEVEL        likewise\n"
                   "  --failure LEVEL     likewise\n"
                   "  --reset             return to what the descriptor says\n" JSON_HELP,
        .example = "twohop monitor scoring --entry full --failure full",
    },
    {
        .name = "events",
        .function = hop_command_events,
        .options = WITH(JSON) | WITH(WHERE) | WITH(LIMIT),
        .usage = "",
        .summary = "List the monitoring events: what components did",
        .details =
            "  --where FILTER      those for which an SQL condition holds, over kind, time, age,\n"
            "                      duration, component, operation, destination, message, trace,\n"
            "                      attempt, reason and error\n"
            "  --limit N           only the last N\n" JSON_HELP,
        .example =
            "twohop events --where \"component = 'scoring' AND duration > '50ms'\" --limit 20",
    },
    {
        .name = "trace",
        .function = hop_command_trace,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON),
        .usage = "ID",
        .summary = "Follow one request, by the id of a trace, a message or a failed event",
        .details = JSON_HELP,
        .example = "twohop trace 5f0c21aa-17",
    },
    {
        .name = "audit",
        .function = hop_command_audit,
        .most_operands = 1,
        .options = WITH(JSON) | WITH(LIMIT),
        .usage = "[SUBJECT]",
        .summary = "List what operators did: to all, or to one event, batch or destination",
        .details = "  --limit N           only the last N\n" JSON_HELP,
        .example = "twohop audit --limit 20",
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
