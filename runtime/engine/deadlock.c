#include "runtime/engine/deadlock.h"

#include "runtime/base/bounds.h"

/* An inquiry that is giving up is about to free its place. */
static bool is_waiting(const hop_inquiry *inquiry) {
    const hop_dispatch *asker = hop_asker_of(inquiry);
    return asker != NULL && !asker->is_reported && inquiry->waiter.complaint == NULL;
}

/* The inquiry of the handler that runs the request which `inquiry` awaits, or NULL. */
static const hop_inquiry *find_callee(const hop_inquiry *inquiry) {
    const hop_inquiry *callee = inquiry->waiter.engine->inquiries;
    while (callee != NULL &&
           !(is_waiting(callee) && hop_asker_of(callee)->id_number == inquiry->waiter.awaited))
        callee = callee->next;
    return callee;
}

static const hop_inquiry *find_innermost(const hop_inquiry *inquiry) {
    const hop_inquiry *callee = find_callee(inquiry);
    for (size_t depth = 0; callee != NULL && depth < HOP_MAX_NESTED_WAITS; depth++) {
        inquiry = callee;
        callee = find_callee(inquiry);
    }
    return inquiry;
}

void hop_deadlock_break(hop_inquiry *inquiry) {
    const hop_engine *engine = inquiry->waiter.engine;
    const hop_inquiry *innermost = find_innermost(inquiry);
    const hop_component_model *target = engine->listeners[innermost->waiter.destination].target;
    if (target->concurrency == UINT64_MAX)
        return;

    uint64_t stuck_count = 0;
    uint64_t own_count = 0;
    for (const hop_inquiry *other = engine->inquiries; other != NULL; other = other->next) {
        if (!is_waiting(other) ||
            engine->listeners[hop_asker_of(other)->destination].target != target)
            continue;
        const hop_inquiry *end = find_innermost(other);
        stuck_count += end->waiter.destination == innermost->waiter.destination;
        own_count += end == innermost;
    }
    if (stuck_count < target->concurrency)
        return;

    inquiry->waiter.timeout_ms = 0;
    inquiry->waiter.verdict =
        own_count >= target->concurrency ? HOP_ANSWER(REJECTED) : HOP_ANSWER(EXCEPTION);
    inquiry->waiter.complaint =
        "can never answer: handlers that wait for it hold the last concurrency slot that it "
        "needs. Raise the concurrency, or call it directly or with a callback";
}
