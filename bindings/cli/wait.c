/* twohop wait */
#include <inttypes.h>

#include "bindings/cli/fleet/roll_call.h"
#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"

#define SHORTEST_PAUSE_MS 2
#define LONGEST_PAUSE_MS 50
#define LEAST_ANSWER_TIME_MS 200
#define SHORTEST_REMOTE_ROUND_MS 2000
#define LONGEST_REMOTE_ROUND_MS 10000

static bool check_ready(const Twohop__Admin__Status *status, hop_error *error) {
    return (status->running && !status->stopping) ||
           hop_error_set(error, HOP_UNREACHABLE, "module %s is not running", status->module);
}

/* What was published before the wait began has to be in the count. */
static bool check_broker(const Twohop__Admin__Status__Destination *destination, uint64_t waited_ms,
                         hop_error *error) {
    const Twohop__Admin__Status__Broker *broker = destination->broker;
    if (broker == NULL || (broker->is_empty && broker->empty_age_ms < waited_ms))
        return true;
    return hop_error_set(error, HOP_CONFLICT,
                         "%s is %s, and its broker's queue is not seen empty%s%s",
                         destination->name, destination->state,
                         *destination->error == '\0' ? "" : ": ", destination->error);
}

static bool check_idle(const Twohop__Admin__Status *status, uint64_t waited_ms, hop_error *error) {
    for (size_t index = 0; index < status->n_destinations; index++) {
        const Twohop__Admin__Status__Destination *destination = status->destinations[index];
        uint64_t count = destination->depth - destination->scheduled - destination->awaiting_order;
        if (count > 0 && !destination->is_for_clients && !destination->is_backout)
            return hop_error_set(error, HOP_CONFLICT, "%s is %s, and has %" PRIu64 " message%s",
                                 destination->name, destination->state, count, hop_plural(count));
        if (!check_broker(destination, waited_ms, error))
            return false;
    }
    return status->batches == 0 || hop_error_set(error, HOP_CONFLICT, "a batch has not ended");
}

static bool check_member(const hop_member *member, uint64_t waited_ms, hop_error *error) {
    const hop_command_line *line = &member->line;
    bool is_so =
        (!hop_has_option(line, HOP_OPTION_READY) || check_ready(member->status, error)) &&
        (!hop_has_option(line, HOP_OPTION_IDLE) || check_idle(member->status, waited_ms, error));
    return is_so || (member->name != NULL && hop_error_prefix(error, "%s", member->name));
}

/* A standby whose machine is off takes up a whole round, so the wait has to outlast one. */
static uint64_t answer_time_ms(const hop_fleet *fleet, uint64_t left_ms) {
    if (!hop_fleet_is_remote(fleet))
        return hop_max(left_ms, LEAST_ANSWER_TIME_MS);
    return hop_min(hop_max(left_ms, SHORTEST_REMOTE_ROUND_MS), LONGEST_REMOTE_ROUND_MS);
}

/* Nothing is known of an engine that is missing, so it is waited for too. */
static bool has_come(hop_fleet *fleet, uint64_t waited_ms, uint64_t left_ms, hop_error *error) {
    fleet->timeout_ms = answer_time_ms(fleet, left_ms);
    bool has_any = hop_fleet_call_roll(fleet, error);
    size_t missing = hop_fleet_count(fleet, HOP_MEMBER_MISSING);
    if (hop_fleet_is_remote(fleet) && missing > 0)
        return hop_error_set(error, HOP_UNREACHABLE, "%zu engine%s missing", missing,
                             missing == 1 ? " is" : "s are");
    HOP_EACH_PRESENT (member, fleet) {
        if (!check_member(member, waited_ms, error))
            return false;
    }
    return has_any;
}

bool hop_command_wait(const hop_command_line *line, hop_error *error) {
    if (!hop_has_option(line, HOP_OPTION_READY) && !hop_has_option(line, HOP_OPTION_IDLE))
        return hop_error_set(error, HOP_USAGE, "wait needs --ready or --idle");
    uint64_t timeout_ms = HOP_DEFAULT_TIMEOUT_MS;
    if (!hop_option_timeout(line, &timeout_ms, error))
        return false;

    /* An error is no reason to stop early, as the module may be only just starting. */
    uint64_t deadline_ms = hop_system_steady_ms() + timeout_ms;
    uint64_t pause_ms = SHORTEST_PAUSE_MS;
    for (uint64_t left_ms = timeout_ms;
         !has_come(line->fleet, timeout_ms - left_ms, left_ms, error);) {
        left_ms = deadline_ms - hop_min(deadline_ms, hop_system_steady_ms());
        if (left_ms == 0)
            return hop_error_prefix(error, "gave up after %s",
                                    hop_format_duration(timeout_ms).text);
        hop_system_sleep_ms(hop_min(pause_ms, left_ms));
        pause_ms = hop_min(2 * pause_ms, LONGEST_PAUSE_MS);
    }
    return true;
}
