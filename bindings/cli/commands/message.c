/* The commands for the messages on a destination. */
#include "bindings/cli/commands/tables.h"

#define MESSAGE_SEARCH_HELP                                                                        \
    "  --where FILTER      those for which an SQL condition holds, over id, state, time,\n"        \
    "                      age, operation, type, attempts, origin, reason, error, trace,\n"        \
    "                      key, headers.NAME, payload.FIELD\n"                                     \
    "  --limit N           at most the first N\n"
#define WITH_MESSAGE_ORDER (WITH(JSON) | WITH(ALL) | WITH(WHERE) | WITH(LIMIT) | WITH(DRY_RUN))
#define MESSAGE_ORDER_HELP                                                                         \
    "  --all               every message that is there now\n" MESSAGE_SEARCH_HELP                  \
    "  --dry-run           count them, and change nothing\n"                                       \
    "  --json              print the result as JSON\n"

const hop_command hop_message_commands[] = {
    {
        .name = "messages list",
        .function = hop_command_messages_list,
        .reach = HOP_REACH_ONE_ENGINE,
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
        .reach = HOP_REACH_ONE_ENGINE,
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
        .reach = HOP_REACH_ONE_ENGINE,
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
        .reach = HOP_REACH_ONE_ENGINE,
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
        .reach = HOP_REACH_ONE_ENGINE,
        .least_operands = 1,
        .most_operands = SIZE_MAX,
        .options = WITH_MESSAGE_ORDER | WITH(TO) | WITH_EDITS,
        .usage = "SOURCE ID... | --all | --where FILTER",
        .summary = "Move messages back to where they failed, or to another destination",
        .details = "  --to DESTINATION    there, in place of each one's origin\n" EDITS_HELP
            MESSAGE_ORDER_HELP,
        .example = "twohop messages move system.exception --all",
    },
    {
        .name = "messages delete",
        .function = hop_command_messages_delete,
        .reach = HOP_REACH_ONE_ENGINE,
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
        .reach = HOP_REACH_ONE_ENGINE,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON),
        .usage = "NAME",
        .summary = "Remove a client's durable subscription, with its messages",
        .details = "  --json              print the result as JSON\n",
        .example = "twohop unsubscribe payouts",
    },
    {0},
};
