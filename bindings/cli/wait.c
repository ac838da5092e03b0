/* twohop wait */
#include <inttypes.h>

#include "bindings/cli/admin_client.h"
#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"

#define SHORTEST_PAUSE_MS 2
#define LONGEST_PAUSE_MS 50
#define LEAST_ANSWER_TIME_MS 200

static bool check_ready(const Twohop__Admin__Status *status, hop_error *error) {
    return (status->running && !status->stopping) ||
           hop_error_set(error, HOP_UNREACHABLE, "module %s is not running", status->module);
}

static bool check_idle(const Twohop__Admin__Status *status, hop_error *error) {
    for (size_t index = 0; index < status->n_destinations; index++) {
        const Twohop__Admin__Status__Destination *destination = status->destinations[index];
        uint64_t count = destination->depth - destination->scheduled - destination->awaiting_order;
        if (count > 0 && !destination->is_for_clients)
            return hop_error_set(error, HOP_CONFLICT, "%s is %s, and has %" PRIu64 " message%s",
                                 destination->name, destination->state, count, hop_plural(count));
    }
    return status->batches == 0 || hop_error_set(error, HOP_CONFLICT, "a batch has not ended");
}

static bool has_come(const hop_command_line *line, uint64_t timeout_ms, hop_error *error) {
    hop_arena arena = {0};
    const Twohop__Admin__Status *status = hop_admin_ask_status(
        hop_data_path(line), hop_max(timeout_ms, LEAST_ANSWER_TIME_MS), &arena, error);
    bool is_so = status != NULL &&
                 (!hop_has_option(line, HOP_OPTION_READY) || check_ready(status, error)) &&
                 (!hop_has_option(line, HOP_OPTION_IDLE) || check_idle(status, error));
    hop_arena_free(&arena);
    return is_so;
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
    for (uint64_t left_ms = timeout_ms; !has_come(line, left_ms, error);) {
        left_ms = deadline_ms - hop_min(deadline_ms, hop_system_steady_ms());
        if (left_ms == 0)
            return hop_error_prefix(error, "gave up after %s",
                                    hop_format_duration(timeout_ms).text);
        hop_system_sleep_ms(hop_min(pause_ms, left_ms));
        pause_ms = hop_min(2 * pause_ms, LONGEST_PAUSE_MS);
    }
    return true;
}
