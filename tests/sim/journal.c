#include "tests/sim/journal.h"

#include <inttypes.h>
#include <stdarg.h>

static const char *const names[SIM_HAPPENING_COUNT] = {
    [SIM_CONFIRMATION] = "confirmation",
    [SIM_LOST_REPLY] = "lost reply",
    [SIM_REPEATED_REQUEST] = "repeated request",
    [SIM_REFUSAL] = "refusal",
    [SIM_PUSH_BACK] = "push back",
    [SIM_FORGOTTEN_PRODUCER] = "forgotten producer",
    [SIM_SUCCESS] = "success",
    [SIM_FAILURE] = "failure",
    [SIM_WORKER_DEATH] = "worker death",
    [SIM_STALE_OUTCOME] = "stale outcome",
    [SIM_FAILED_COMMIT] = "failed commit",
    [SIM_CRASH] = "crash",
    [SIM_ORDERLY_STOP] = "orderly stop",
    [SIM_NEW_DESCRIPTOR] = "new descriptor",
    [SIM_CLOCK_STEP] = "clock step",
    [SIM_FAILED_EVENT] = "failed event",
    [SIM_ENGINE_KILLER] = "engine killer",
    [SIM_RESUBMISSION] = "resubmission",
    [SIM_DISCARD] = "discard",
    [SIM_EDIT] = "edit",
    [SIM_BATCH] = "batch",
    [SIM_BATCH_STEP] = "step of a batch",
    [SIM_FINISHED_BATCH] = "finished batch",
    [SIM_CANCELLED_BATCH] = "cancelled batch",
    [SIM_PAUSE] = "pause",
    [SIM_NOTICE] = "notice",
    [SIM_OBSERVATION] = "monitoring event",
    [SIM_ANSWER] = "answer",
    [SIM_REPLAYED_ANSWER] = "replayed answer",
    [SIM_RENEWED_REQUEST] = "renewed request",
    [SIM_WAIT_TIMEOUT] = "time-out of a wait",
    [SIM_DROPPED_REQUEST] = "dropped request",
    [SIM_CALLBACK] = "callback",
    [SIM_OUTAGE] = "outage",
    [SIM_RECALL] = "recall",
    [SIM_UNMASKED_POISON] = "unmasked poison",
    [SIM_FORWARDING] = "forwarding",
    [SIM_LOST_FRAME] = "lost frame",
    [SIM_FULL_LINK] = "full link",
    [SIM_TAKEOVER] = "takeover by a backup",
    [SIM_STANDING_IN] = "backup that stands in",
    [SIM_PUBLICATION] = "publication",
    [SIM_UNROUTED] = "unrouted message",
    [SIM_OFFER] = "stored offer",
    [SIM_EXPIRY] = "expiry",
    [SIM_EXCEPTION_MOVE] = "move to an exception destination",
    [SIM_BLOCKED] = "full exception destination",
    [SIM_REMOVAL] = "message of a removed destination",
    [SIM_INHERITANCE] = "message of a renamed destination",
    [SIM_DROP] = "dropped message",
    [SIM_REPORT] = "report",
    [SIM_REPLY] = "reply",
    [SIM_LINK_COPY] = "copy over the link",
    [SIM_ORDERED_DELIVERY] = "ordered delivery",
    [SIM_UNACKNOWLEDGED_DELIVERY] = "delivery with no acknowledgement",
    [SIM_REDELIVERY] = "redelivery",
    [SIM_ACKNOWLEDGEMENT] = "acknowledgement",
    [SIM_TRANSACTION] = "transaction",
    [SIM_ROLLBACK] = "rollback",
    [SIM_DECLINE] = "decline",
    [SIM_CONSUMER_DEATH] = "consumer death",
    [SIM_CLOSED_SESSION] = "closed session",
    [SIM_LOST_LEASE] = "lost lease",
    [SIM_DOUBT_COMMITTED] = "commit in doubt, made",
    [SIM_DOUBT_UNCOMMITTED] = "commit in doubt, not made",
    [SIM_DURABLE_SUBSCRIPTION] = "durable subscription",
    [SIM_OWN_DESTINATION] = "destination of a session",
    [SIM_UNSUBSCRIPTION] = "unsubscription",
    [SIM_SHEDDING] = "shed message",
    [SIM_MOVE] = "move by an operator",
    [SIM_DELETION] = "deletion",
    [SIM_DELIVERY_IN_TURN] = "delivery in turn",
    [SIM_HELD_KEY] = "held key",
    [SIM_SKIP] = "skipped failure",
    [SIM_INSTANCE] = "new instance",
    [SIM_OVERTAKING] = "overtaking start",
    [SIM_FAILED_START] = "failed start",
    [SIM_UNKNOWN_EVENT] = "unknown key, failed",
    [SIM_UNKNOWN_DISCARD] = "unknown key, discarded",
    [SIM_UNKNOWN_CALL] = "unknown key, called",
    [SIM_TIMER] = "timer",
    [SIM_WITHDRAWAL] = "withdrawn timer",
    [SIM_LATE_WITHDRAWAL] = "timer withdrawn from its line",
    [SIM_BREAKPOINT] = "breakpoint",
    [SIM_PENDING_OPERATION] = "pending operation",
    [SIM_STOPPED_MODULE] = "visit to a stopped module",
    [SIM_BYPASS] = "delivery straight from the broker",
    [SIM_RETURN] = "return to the broker",
    [SIM_REPEAT] = "redelivery of what is stored",
    [SIM_LOST_ACKNOWLEDGEMENT] = "lost acknowledgement",
    [SIM_BACKOUT] = "backout",
    [SIM_RECOVERY] = "recovery from the backout queue",
    [SIM_BRANCH_COMMIT] = "commit in a database",
    [SIM_RESUMED_COMMIT] = "commit of an earlier run's branch",
    [SIM_BRANCH_ROLLBACK] = "rollback in a database",
    [SIM_XA_COMMIT] = "XA commit",
    [SIM_XA_ROLLBACK] = "XA rollback",
    [SIM_XA_TIMEOUT] = "XA time-out",
    [SIM_HEURISTIC_DECISION] = "heuristic decision",
};

const char *sim_happening_name(sim_happening happening) {
    return names[happening];
}

const char *sim_phase_name(sim_phase phase) {
    static const char *const phases[SIM_PHASE_COUNT] = {
        [SIM_NO_PHASE] = "nothing",
        [SIM_READY] = "ready",
        [SIM_SCHEDULED] = "scheduled",
        [SIM_DEHYDRATED] = "dehydrated",
        [SIM_ACTIVE] = "active",
        [SIM_SUSPENDING] = "active, to suspend",
        [SIM_TERMINATING] = "active, to terminate",
        [SIM_IN_BREAKPOINT] = "in_breakpoint",
        [SIM_SUSPENDED] = "suspended",
        [SIM_NOT_RESUMABLE] = "suspended_not_resumable",
        [SIM_ZOMBIE] = "completed_with_discarded_messages",
        [SIM_COMPLETED] = "completed",
        [SIM_TERMINATED] = "terminated",
    };
    return phases[phase];
}

const char *sim_steer_name(sim_steer steer) {
    static const char *const steers[SIM_STEER_COUNT] = {
        "suspend", "resume", "resume in breakpoint", "continue", "attach", "terminate"};
    return steers[steer];
}

HOP_PRINTF(3, 0)
static void write_line(const sim_journal *journal, const char *heading, const char *format,
                       va_list arguments) {
    if (journal->trace == NULL || journal->is_violated)
        return;
    fprintf(journal->trace, "%9" PRIu64 " ms  %-18s  ", journal->clock->steady_ms, heading);
    vfprintf(journal->trace, format, arguments);
    fputc('\n', journal->trace);
}

void sim_trace(sim_journal *journal, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(journal, "", format, arguments);
    va_end(arguments);
}

void sim_note(sim_journal *journal, sim_happening happening, const char *format, ...) {
    journal->report->counts[happening]++;
    va_list arguments;
    va_start(arguments, format);
    write_line(journal, sim_happening_name(happening), format, arguments);
    va_end(arguments);
}

bool sim_require(sim_journal *journal, bool holds, const char *format, ...) {
    if (holds || journal->is_violated)
        return holds;
    char *text = journal->report->violation;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof journal->report->violation, format, arguments);
    va_end(arguments);
    sim_trace(journal, "VIOLATION: %s", text);
    journal->is_violated = true;
    return false;
}
