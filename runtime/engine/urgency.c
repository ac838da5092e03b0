#include "runtime/engine/urgency.h"

#include "runtime/base/bounds.h"

uint32_t hop_urgency_of(const hop_engine *engine, const hop_dispatch *dispatch) {
    uint32_t level = 0;
    for (const hop_inquiry *each = engine->inquiries; each != NULL; each = each->next)
        if (hop_inquiry_stands_behind(each, dispatch))
            level = hop_max(level, each->level);
    return level;
}

/* Puts an inquiry one level above its asker, who may have been raised. Returns whether it rose. */
static bool follow_asker(hop_inquiry *inquiry) {
    const hop_dispatch *asker = hop_asker_of(inquiry);
    uint32_t level = asker == NULL ? 0 : hop_min(asker->level + 1U, HOP_MAX_WAIT_LEVEL);
    if (level <= inquiry->level)
        return false;
    inquiry->level = level;
    return true;
}

void hop_urgency_begin(hop_inquiry *inquiry) {
    inquiry->must_lend = follow_asker(inquiry) || hop_line_id_is_set(inquiry->line);
}

/* The token of the delivery that has to end before `inquiry` can, or 0. */
static uint64_t find_blocker(const hop_engine *engine, const hop_inquiry *inquiry) {
    const hop_dispatches *dispatches = &engine->dispatches;
    for (uint64_t token = 0; (token = hop_dispatches_next(dispatches, token)) != 0;) {
        const hop_dispatch *dispatch = hop_dispatches_find(dispatches, token);
        if (!dispatch->is_reported && (dispatch->id_number == inquiry->waiter.awaited ||
                                       hop_inquiry_stands_behind(inquiry, dispatch)))
            return token;
    }
    return 0;
}

/* Returns the inquiry that has risen in its turn, or NULL. */
static const hop_inquiry *lend(hop_engine *engine, const hop_inquiry *inquiry) {
    uint64_t token = find_blocker(engine, inquiry);
    hop_dispatch *blocker = hop_dispatches_find(&engine->dispatches, token);
    if (blocker == NULL || blocker->level >= inquiry->level)
        return NULL;
    blocker->level = (uint8_t)inquiry->level;
    if (!blocker->is_asking)
        engine->consumer.operations->recall(engine->consumer.self, blocker->destination, token);
    hop_inquiry *next = hop_inquiry_of(engine, token);
    return next != NULL && follow_asker(next) ? next : NULL;
}

void hop_urgency_lend(hop_engine *engine) {
    for (hop_inquiry *each = engine->inquiries; each != NULL; each = each->next) {
        const hop_inquiry *lender = each->must_lend ? each : NULL;
        each->must_lend = false;
        while (lender != NULL)
            lender = lend(engine, lender);
    }
}
