#include "runtime/instances/life_cycle.h"

#include <stdio.h>
#include <string.h>

#define AT_REST                                                                                    \
    { [HOP_STEER_SUSPEND] = HOP_PHASE_SUSPENDED, [HOP_STEER_TERMINATE] = HOP_PHASE_TERMINATED }

static const hop_phase next_phase[HOP_PHASE_COUNT][HOP_STEER_COUNT] = {
    [HOP_PHASE_READY] = AT_REST,
    [HOP_PHASE_SCHEDULED] = AT_REST,
    [HOP_PHASE_DEHYDRATED] = AT_REST,
    [HOP_PHASE_ACTIVE] = {[HOP_STEER_SUSPEND] = HOP_PHASE_PENDING_SUSPEND,
                          [HOP_STEER_TERMINATE] = HOP_PHASE_PENDING_TERMINATE},
    [HOP_PHASE_IN_BREAKPOINT] = {[HOP_STEER_SUSPEND] = HOP_PHASE_SUSPENDED,
                                 [HOP_STEER_CONTINUE] = HOP_PHASE_READY,
                                 [HOP_STEER_ATTACH] = HOP_PHASE_IN_BREAKPOINT,
                                 [HOP_STEER_TERMINATE] = HOP_PHASE_TERMINATED},
    [HOP_PHASE_SUSPENDED] = {[HOP_STEER_RESUME] = HOP_PHASE_READY,
                             [HOP_STEER_RESUME_IN_BREAKPOINT] = HOP_PHASE_IN_BREAKPOINT,
                             [HOP_STEER_TERMINATE] = HOP_PHASE_TERMINATED},
    [HOP_PHASE_NOT_RESUMABLE] = {[HOP_STEER_TERMINATE] = HOP_PHASE_TERMINATED},
    [HOP_PHASE_ZOMBIE] = {[HOP_STEER_TERMINATE] = HOP_PHASE_TERMINATED},
};

hop_phase hop_phase_after(hop_phase phase, hop_steer steer) {
    return next_phase[phase][steer];
}

const char *hop_phase_name(hop_phase phase) {
    static const char *const names[HOP_PHASE_COUNT] = {
        [HOP_PHASE_NONE] = "",
        [HOP_PHASE_READY] = "ready",
        [HOP_PHASE_SCHEDULED] = "scheduled",
        [HOP_PHASE_DEHYDRATED] = "dehydrated",
        [HOP_PHASE_ACTIVE] = "active",
        [HOP_PHASE_PENDING_SUSPEND] = "active",
        [HOP_PHASE_PENDING_TERMINATE] = "active",
        [HOP_PHASE_IN_BREAKPOINT] = "in_breakpoint",
        [HOP_PHASE_SUSPENDED] = "suspended",
        [HOP_PHASE_NOT_RESUMABLE] = "suspended_not_resumable",
        [HOP_PHASE_ZOMBIE] = "completed_with_discarded_messages",
        [HOP_PHASE_COMPLETED] = "completed",
        [HOP_PHASE_TERMINATED] = "terminated",
    };
    return names[phase];
}

const char *hop_steer_name(hop_steer steer) {
    static const char *const names[HOP_STEER_COUNT] = {
        [HOP_STEER_SUSPEND] = "suspend",
        [HOP_STEER_RESUME] = "resume",
        [HOP_STEER_RESUME_IN_BREAKPOINT] = "resume in breakpoint",
        [HOP_STEER_CONTINUE] = "continue",
        [HOP_STEER_ATTACH] = "attach",
        [HOP_STEER_TERMINATE] = "terminate",
    };
    return names[steer];
}

const char *hop_phase_pending_name(hop_phase phase) {
    if (phase == HOP_PHASE_PENDING_SUSPEND)
        return hop_steer_name(HOP_STEER_SUSPEND);
    return phase == HOP_PHASE_PENDING_TERMINATE ? hop_steer_name(HOP_STEER_TERMINATE) : "";
}

bool hop_phase_check(hop_phase phase, hop_steer steer, hop_error *error) {
    if (hop_phase_after(phase, steer) != HOP_PHASE_NONE)
        return true;
    if (*hop_phase_pending_name(phase) != '\0')
        return hop_error_set(error, HOP_CONFLICT,
                             "it is active, with a pending %s. Wait until its delivery has ended",
                             hop_phase_pending_name(phase));

    char allowed[128] = "";
    for (hop_steer other = 0; other < HOP_STEER_COUNT; other++) {
        size_t length = strlen(allowed);
        if (hop_phase_after(phase, other) != HOP_PHASE_NONE)
            snprintf(allowed + length, sizeof allowed - length, "%s%s", length == 0 ? "" : ", ",
                     hop_steer_name(other));
    }
    return hop_error_set(error, HOP_CONFLICT, "it is %s, which allows %s%s", hop_phase_name(phase),
                         *allowed == '\0' ? "no operation" : "only: ", allowed);
}
