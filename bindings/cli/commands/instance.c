/* The commands for instances. */
#include "bindings/cli/commands/tables.h"

#define WITH_NAME (WITH(JSON) | WITH(ID))
#define DASH_HELP "  A KEY that starts with a dash goes after --, and the options before that.\n"
#define NAME_HELP                                                                                  \
    DASH_HELP                                                                                      \
    "  --id N              an earlier instance of the key, as \"instances list\" shows it\n"
#define REVEAL_HELP "  --reveal            with sensitive fields, which is audited\n"
#define RESULT_HELP "  --json              print the instance as JSON\n"

const hop_command hop_instance_commands[] = {
    {
        .name = "instances list",
        .function = hop_command_instances_list,
        .reach = HOP_REACH_ONE_ENGINE,
        .most_operands = 1,
        .options = WITH(JSON) | WITH(KEY) | WITH(STATE) | WITH(ALL) | WITH(LIMIT),
        .usage = "[COMPONENT]",
        .summary = "List the instances, and the state that each is in",
        .details =
            "  --key KEY           those with that key\n"
            "  --state STATE       ready, scheduled, dehydrated, active, in_breakpoint, "
            "suspended,\n"
            "                      suspended_not_resumable, completed_with_discarded_messages,\n"
            "                      completed or terminated\n"
            "  --all               also those that have completed or been terminated\n"
            "  --limit N           at most N\n" JSON_HELP,
        .example = "twohop instances list loan --state suspended",
    },
    {
        .name = "instances show",
        .function = hop_command_instances_show,
        .reach = HOP_REACH_ONE_ENGINE,
        .least_operands = 2,
        .most_operands = 2,
        .options = WITH_NAME | WITH(REVEAL) | WITH(LIMIT),
        .usage = "COMPONENT KEY",
        .summary = "Show an instance's data and timers, and why each of its messages waits",
        .details = NAME_HELP
        "  --limit N           at most the first N messages (default 100)\n" REVEAL_HELP
            RESULT_HELP,
        .example = "twohop instances show loan E-1",
    },
    {
        .name = "instances suspend",
        .function = hop_command_instances_suspend,
        .reach = HOP_REACH_ONE_ENGINE,
        .least_operands = 2,
        .most_operands = 2,
        .options = WITH_NAME,
        .usage = "COMPONENT KEY",
        .summary = "Stop an instance before its next message",
        .details = NAME_HELP RESULT_HELP,
        .example = "twohop instances suspend loan E-1",
    },
    {
        .name = "instances resume",
        .function = hop_command_instances_resume,
        .reach = HOP_REACH_ONE_ENGINE,
        .least_operands = 2,
        .most_operands = 2,
        .options = WITH_NAME | WITH(BREAK),
        .usage = "COMPONENT KEY",
        .summary = "Let a suspended instance go on, with its failed event if it has one",
        .details = NAME_HELP
        "  --break             and stop it in a breakpoint before its next handler\n" RESULT_HELP,
        .example = "twohop instances resume loan E-1",
    },
    {
        .name = "instances terminate",
        .function = hop_command_instances_terminate,
        .reach = HOP_REACH_ONE_ENGINE,
        .least_operands = 2,
        .most_operands = 2,
        .options = WITH_NAME,
        .usage = "COMPONENT KEY",
        .summary = "End an instance, so that its waiting messages are never delivered",
        .details = NAME_HELP RESULT_HELP,
        .example = "twohop instances terminate loan E-1",
    },
    {
        .name = "instances break",
        .function = hop_command_instances_break,
        .reach = HOP_REACH_ONE_ENGINE,
        .most_operands = 2,
        .options = WITH(JSON) | WITH(OPERATION) | WITH(CLEAR),
        .usage = "[COMPONENT [KEY]]",
        .summary = "Set or clear a breakpoint; with no component, list them",
        .details = DASH_HELP "  --operation NAME    stop only before that operation\n"
                             "  --clear             remove those with that key and operation; with "
                             "neither, all\n" JSON_HELP,
        .example = "twohop instances break loan E-1 --operation Decide",
    },
    {
        .name = "instances attach",
        .function = hop_command_instances_attach,
        .reach = HOP_REACH_ONE_ENGINE,
        .least_operands = 2,
        .most_operands = 2,
        .options = WITH_NAME | WITH(REVEAL),
        .usage = "COMPONENT KEY",
        .summary = "Show the data and the next message of an instance in a breakpoint",
        .details = NAME_HELP REVEAL_HELP RESULT_HELP,
        .example = "twohop instances attach loan E-1",
    },
    {
        .name = "instances continue",
        .function = hop_command_instances_continue,
        .reach = HOP_REACH_ONE_ENGINE,
        .least_operands = 2,
        .most_operands = 2,
        .options = WITH_NAME,
        .usage = "COMPONENT KEY",
        .summary = "Let an instance go on from its breakpoint",
        .details = NAME_HELP RESULT_HELP,
        .example = "twohop instances continue loan E-1",
    },
    {
        .name = "instances save",
        .function = hop_command_instances_save,
        .reach = HOP_REACH_ONE_ENGINE,
        .least_operands = 2,
        .most_operands = 3,
        .options = WITH_NAME | WITH(REVEAL),
        .usage = "COMPONENT KEY [FILE]",
        .summary = "Copy an instance's waiting or leftover messages, as \"messages save\" does",
        .details =
            NAME_HELP REVEAL_HELP "  --json              with a FILE: print the count as JSON\n",
        .example = "twohop instances save loan E-1 left.jsonl",
    },
    {0},
};
