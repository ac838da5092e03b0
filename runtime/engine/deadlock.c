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

/* The inquiry of the handler that has the key which `inquiry` needs, or NULL. */
static const hop_inquiry *find_key_holder(const hop_inquiry *inquiry) {
    if (!hop_line_id_is_set(inquiry->line))
        return NULL;
    const hop_inquiry *holder = inquiry->waiter.engine->inquiries;
    while (holder != NULL &&
           !(is_waiting(holder) && hop_inquiry_stands_behind(inquiry, hop_asker_of(holder))))
        holder = holder->next;
    return holder;
}

static bool has_no_place(const hop_inquiry *innermost) {
    const hop_component_model *target = needed_by(innermost);
    return target->concurrency != UINT64_MAX &&
           count_kept(innermost->waiter.engine, target, NULL) >= target->concurrency;
}

static bool has_no_key(const hop_inquiry *innermost) {
    const hop_inquiry *holder = find_key_holder(innermost);
    return holder != NULL && holder->is_stuck;
}

/* Takes all to be stuck, and frees each that can get its key and a place, until no more come free.
 */
static void find_stuck(const hop_engine *engine) {
    for (hop_inquiry *each = engine->inquiries; each != NULL; each = each->next) {
        each->innermost = find_innermost(each);
        each->is_stuck = is_waiting(each);
    }
    for (bool has_freed = true; has_freed;) {
        has_freed = false;
        for (hop_inquiry *each = engine->inquiries; each != NULL; each = each->next) {
            if (each->is_stuck && !has_no_key(each->innermost) && !has_no_place(each->innermost)) {
                each->is_stuck = false;
                has_freed = true;
            }
        }
    }
}

/* How many keys lie on a circle of waits through `inquiry`. Without such a circle, none. */
static size_t count_keys_in_circle(const hop_inquiry *inquiry) {
    size_t key_count = 0;
    const hop_inquiry *each = inquiry;
    for (const hop_inquiry *step = inquiry->waiter.engine->inquiries; step != NULL && each != NULL;
         step = step->next) {
        const hop_inquiry *callee = find_callee(each);
        key_count += callee == NULL;
        each = callee != NULL ? callee : find_key_holder(each);
        if (each == inquiry)
            return key_count;
    }
    return 0;
}

static void give_up(hop_inquiry *inquiry, bool is_own_fault, const char *complaint) {
    inquiry->waiter.timeout_ms = 0;
    inquiry->waiter.verdict = is_own_fault ? HOP_ANSWER(REJECTED) : HOP_ANSWER(EXCEPTION);
    inquiry->waiter.complaint = complaint;
}

static void give_up_on_key(hop_inquiry *inquiry, bool is_own_fault) {
    give_up(inquiry, is_own_fault,
            "can never answer: a handler that is waiting itself holds the key that it needs. "
            "Call it with a callback");
}

static void give_up_on_place(hop_inquiry *inquiry) {
    const hop_component_model *target = needed_by(inquiry->innermost);
    uint64_t own_count = count_kept(inquiry->waiter.engine, target, inquiry->innermost);
    give_up(inquiry, own_count >= target->concurrency,
            "can never answer: handlers that are waiting themselves hold the last concurrency slot "
            "that it needs. Raise the concurrency, or call it directly or with a callback");
}

void hop_deadlock_break(hop_inquiry *inquiry) {
    size_t key_count = count_keys_in_circle(inquiry);
    if (key_count > 0) {
        give_up_on_key(inquiry, key_count == 1);
        return;
    }

    const hop_inquiry *innermost = find_innermost(inquiry);
    if (needed_by(innermost)->concurrency == UINT64_MAX && find_key_holder(innermost) == NULL)
        return;
    find_stuck(inquiry->waiter.engine);
    if (!inquiry->is_stuck)
        return;
    if (has_no_place(innermost))
        give_up_on_place(inquiry);
    else
        give_up_on_key(inquiry, false);
}
