/* The commands that tell what has happened. */
#include "bindings/cli/commands/tables.h"

const hop_command hop_history_commands[] = {
    {
        .name = "monitor",
        .function = hop_command_monitor,
        .reach = HOP_REACH_ONE_ENGINE,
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
        .reach = HOP_REACH_ONE_ENGINE,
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
        .reach = HOP_REACH_ONE_ENGINE,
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
        .reach = HOP_REACH_ONE_ENGINE,
        .most_operands = 1,
        .options = WITH(JSON) | WITH(LIMIT),
        .usage = "[SUBJECT]",
        .summary = "List what operators did: to all, or to one event, batch or destination",
        .details = "  --limit N           only the last N\n" JSON_HELP,
        .example = "twohop audit --limit 20",
    },
    {0},
};
