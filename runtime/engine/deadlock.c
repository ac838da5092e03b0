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

static const hop_component_model *needed_by(const hop_inquiry *innermost) {
    return innermost->waiter.engine->listeners[innermost->waiter.destination].target;
}

/* The places of `target` that stuck handlers keep: those of one chain, or all if `chain` is NULL.
 */
static uint64_t count_kept(const hop_engine *engine, const hop_component_model *target,
                           const hop_inquiry *chain) {
    uint64_t count = 0;
    for (const hop_inquiry *each = engine->inquiries; each != NULL; each = each->next)
        count += each->is_stuck && (chain == NULL || each->innermost == chain) &&
                 engine->listeners[hop_asker_of(each)->destination].target == target;
    return count;
}

/* Takes all to be stuck, and frees each whose target has a place, until no more come free. */
static void find_stuck(const hop_engine *engine) {
    for (hop_inquiry *each = engine->inquiries; each != NULL; each = each->next) {
        each->innermost = find_innermost(each);
        each->is_stuck = is_waiting(each);
    }
    for (bool has_freed = true; has_freed;) {
        has_freed = false;
        for (hop_inquiry *each = engine->inquiries; each != NULL; each = each->next) {
            const hop_component_model *target = needed_by(each->innermost);
            if (each->is_stuck && count_kept(engine, target, NULL) < target->concurrency) {
                each->is_stuck = false;
                has_freed = true;
            }
        }
    }
}

void hop_deadlock_break(hop_inquiry *inquiry) {
    const hop_engine *engine = inquiry->waiter.engine;
    const hop_component_model *target = needed_by(find_innermost(inquiry));
    if (target->concurrency == UINT64_MAX)
        return;
    find_stuck(engine);
    if (!inquiry->is_stuck)
        return;

    uint64_t own_count = count_kept(engine, target, inquiry->innermost);
    inquiry->waiter.timeout_ms = 0;
    inquiry->waiter.verdict =
        own_count >= target->concurrency ? HOP_ANSWER(REJECTED) : HOP_ANSWER(EXCEPTION);
    inquiry->waiter.complaint =
        "can never answer: handlers that are waiting themselves hold the last concurrency slot "
        "that it needs. Raise the concurrency, or call it directly or with a callback";
}
