/* The commands for failed events. */
#include "bindings/cli/commands/tables.h"

#define WITH_SEARCH (WITH(WHERE) | WITH(GROUP) | WITH(LIMIT))
#define SEARCH_HELP                                                                                \
    "  --group ID          those of one cause, as \"twohop failed groups\" shows them\n"           \
    "  --where FILTER      those for which an SQL condition holds, over id, time, age,\n"          \
    "                      destination, component, operation, reason, error, attempts,\n"          \
    "                      resumable, build, group, trace, key, headers.NAME, payload.FIELD\n"     \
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
#define WITH_CHANGES (WITH_EDITS | WITH(TO))
#define CHANGES_HELP EDITS_HELP "  --to DESTINATION    redirect it, if its payload fits there\n"

const hop_command hop_failed_commands[] = {
    {
        .name = "failed groups",
        .function = hop_command_failed_groups,
        .reach = HOP_REACH_ALL_ENGINES,
        .options = WITH(JSON),
        .usage = "",
        .summary = "Count the open failed events by their causes",
        .details = JSON_HELP,
        .example = "twohop failed groups",
    },
    {
        .name = "failed list",
        .function = hop_command_failed_list,
        .reach = HOP_REACH_ALL_ENGINES,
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
        .reach = HOP_REACH_ALL_ENGINES,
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
        .reach = HOP_REACH_ALL_ENGINES,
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
        .reach = HOP_REACH_ALL_ENGINES,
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
        .reach = HOP_REACH_ALL_ENGINES,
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
        .reach = HOP_REACH_ALL_ENGINES,
        .options = WITH(JSON) | WITH(ALL),
        .usage = "",
        .summary = "Show the running bulk actions, and how far they have come",
        .details = "  --all               also the last 50 that have ended\n" JSON_HELP,
        .example = "twohop batches list",
    },
    {
        .name = "batches cancel",
        .function = hop_command_batches_cancel,
        .reach = HOP_REACH_ALL_ENGINES,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON),
        .usage = "ID",
        .summary = "Stop a bulk action; what it has not reached stays open",
        .details = "  --json              print the batch as JSON\n",
        .example = "twohop batches cancel 3",
    },
    {0},
};
