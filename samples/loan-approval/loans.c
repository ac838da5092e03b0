#include "loan.hop.h"

static hop_status apply(hop_ctx *ctx, const Loan__Application *application) {
    if (application->applicant == NULL)
        return hop_reject(ctx, "%s has no applicant", application->id);
    hop_log(ctx, HOP_LOG_INFO, "%s: %s applies for %u over %u months", application->id,
            application->applicant->name, application->amount, application->months);
    return HOP_OK;
}

HOP_COMPONENT(loans, .service = LOAN_LOANS_SERVICE(.apply = apply));
