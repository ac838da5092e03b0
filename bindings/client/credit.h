/* How far ahead of the program the engine may send. A slow program fetches little ahead, so that
 * the other consumers of a queue get their share. */
#pragma once

#include "twohop/wire.pb-c.h"

#include <stdbool.h>

/* Start one with `most_ahead` set. */
typedef struct {
    uint64_t most_ahead;

    /* Under the present lease. */
    uint64_t taken_through;
    uint64_t taken_size;
    uint64_t allowed_through;
    uint64_t allowed_size;

    /* The program's pace: how many it has taken in this period, and in the one before. */
    uint64_t period;
    uint64_t count;
    uint64_t earlier_count;
} hop_credit;

void hop_credit_begin_lease(hop_credit *credit);

/* The next delivery of the lease has been handed out, or declined. */
void hop_credit_take(hop_credit *credit, size_t size, uint64_t now_ms);

/* Whether half of the credit is used up, so that it is worth a step of its own. */
bool hop_credit_is_low(const hop_credit *credit, uint64_t now_ms);

/* Writes into `step` what has been taken, and what may be sent. */
void hop_credit_renew(hop_credit *credit, Twohop__Wire__Step *step, uint64_t now_ms);

/* As hop_credit_take, for a delivery that the program does not get. */
void hop_credit_pass(hop_credit *credit, size_t size);

/* Whether the program has taken nothing for a second. */
bool hop_credit_is_idle(const hop_credit *credit, uint64_t now_ms);
