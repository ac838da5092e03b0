#include "loan.hop.h"

#define BEST_SCORE 850

/* It falls with the share of a year's income that is asked for. */
static hop_status score(hop_ctx *ctx, const Loan__Application *application) {
    uint64_t income = application->applicant->income;
    Loan__Rating rating = LOAN__RATING__INIT;
    if (income > 0)
        rating.score = (uint32_t)(BEST_SCORE * income / (income + application->amount / 2));
    return loan_scoring_score_reply(ctx, &rating);
}

HOP_COMPONENT(scoring, .service = LOAN_SCORING_SERVICE(.score = score));
