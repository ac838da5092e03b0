#include "runtime/engine/route.h"

#include "runtime/destinations/retry.h"

bool hop_route_calls_directly(const hop_assembly *assembly, const hop_destination_model *export) {
    hop_style style = assembly->components[export->component].style;
    const hop_destination_model *target = &assembly->destinations[export->component];
    return style != HOP_STYLE_ASYNC && target->interval_ns == 0 &&
           (style == HOP_STYLE_SYNC || !target->has_backup);
}

bool hop_route_may_bypass(const hop_assembly *assembly, const hop_destination_model *export) {
    return hop_route_calls_directly(assembly, export) &&
           assembly->components[export->component].import == NULL && !export->keeps_order &&
           !assembly->destinations[export->component].keeps_order;
}

hop_route hop_route_from_export(bool may_bypass, const hop_message *message) {
    if (message->failures > 0 || message->interrupted)
        return HOP_ROUTE_REROUTE;
    return may_bypass ? HOP_ROUTE_BYPASS : HOP_ROUTE_FORWARD;
}

bool hop_route_discards(const hop_message *message) {
    const hop_terms *terms = hop_message_terms(message);
    return (terms->best_effort || terms->discard) && !hop_message_is_tied(message) &&
           !message->is_aborted;
}

size_t hop_route_exception(const hop_destination_model *destination, const hop_message *message) {
    bool is_watched = hop_message_is_tied(message) || message->resubmitted || message->is_aborted;
    return is_watched ? HOP_TO_FAILED_EVENTS : destination->exception_destination;
}

bool hop_route_gives_up(const hop_assembly *assembly, const hop_destination_model *destination,
                        const hop_message *message, Twohop__Reason reason) {
    if (message->is_aborted)
        return true;
    if (destination->retries_for_ever && !hop_route_discards(message))
        return false;
    if (reason == TWOHOP__REASON__REJECTED ||
        hop_retry_is_exhausted(destination->retry, message->failures))
        return true;
    /* A limit of 1 says that the handler must not run twice, so a reroute would break it. */
    bool has_run = reason != TWOHOP__REASON__DECODE && reason != TWOHOP__REASON__SELECTOR;
    const hop_destination_model *internal = &assembly->destinations[destination->component];
    return destination->kind == HOP_DESTINATION_EXPORT && has_run &&
           internal->retry.max_failed_deliveries == 1;
}

bool hop_route_tries_backup(const hop_destination_model *destination, Twohop__Reason reason) {
    return destination->has_backup && reason != TWOHOP__REASON__REJECTED &&
           reason != TWOHOP__REASON__DECODE && reason != TWOHOP__REASON__SELECTOR;
}
