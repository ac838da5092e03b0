#include "bindings/client/credit.h"

#include "runtime/base/bounds.h"

#define PERIOD_MS 100
#define IDLE_PERIODS 10
#define MOST_SIZE_AHEAD (8 * HOP_MIB)

void hop_credit_begin_lease(hop_credit *credit) {
    *credit = (hop_credit){.most_ahead = credit->most_ahead};
}

static uint64_t count_in(const hop_credit *credit, uint64_t period) {
    if (period == credit->period)
        return credit->count;
    return period + 1 == credit->period ? credit->earlier_count : 0;
}

void hop_credit_take(hop_credit *credit, size_t size, uint64_t now_ms) {
    uint64_t period = now_ms / PERIOD_MS;
    uint64_t count = count_in(credit, period) + 1;
    credit->earlier_count = count_in(credit, period - 1);
    credit->count = count;
    credit->period = period;
    hop_credit_pass(credit, size);
}

void hop_credit_pass(hop_credit *credit, size_t size) {
    credit->taken_through++;
    credit->taken_size += size;
}

bool hop_credit_is_idle(const hop_credit *credit, uint64_t now_ms) {
    return now_ms / PERIOD_MS > credit->period + IDLE_PERIODS;
}

/* The message that the program has only just taken says nothing of its pace. */
static uint64_t window_of(const hop_credit *credit, uint64_t now_ms) {
    uint64_t period = now_ms / PERIOD_MS;
    uint64_t pace = hop_max(count_in(credit, period), count_in(credit, period - 1));
    return pace <= 1 ? 1 : hop_min(2 * pace, credit->most_ahead);
}

bool hop_credit_is_low(const hop_credit *credit, uint64_t now_ms) {
    return credit->allowed_through <= credit->taken_through + window_of(credit, now_ms) / 2 ||
           credit->allowed_size <= credit->taken_size + MOST_SIZE_AHEAD / 2;
}

void hop_credit_renew(hop_credit *credit, Twohop__Wire__Step *step, uint64_t now_ms) {
    credit->allowed_through = credit->taken_through + window_of(credit, now_ms);
    credit->allowed_size = credit->taken_size + MOST_SIZE_AHEAD;
    step->received_through = credit->taken_through;
    step->allowed_through = credit->allowed_through;
    step->allowed_size = credit->allowed_size;
}
