/* One instance for each application, from its arrival to a decision, which may take days. */
#include "loan.hop.h"

static const loan_loans_ref self = LOAN_LOANS_REF("self");
static const loan_scoring_ref scoring = LOAN_SCORING_REF("scoring");

static hop_status wait_for(hop_ctx *ctx, Loan__Case *state, const char *whom) {
    hop_log(ctx, HOP_LOG_INFO, "%s waits for %s", hop_key(ctx), whom);
    state->waits_for = hop_strdup(ctx, whom);
    return hop_set_state(ctx, &state->base);
}

static hop_status conclude(hop_ctx *ctx, const char *verdict) {
    hop_log(ctx, HOP_LOG_INFO, "%s is %s", hop_key(ctx), verdict);
    return hop_complete(ctx);
}

static hop_status apply(hop_ctx *ctx, const Loan__Application *application) {
    Loan__Case *state = hop_state(ctx);
    if (state->application != NULL) /* A partner has sent its file twice. */
        return HOP_OK;
    if (application->applicant == NULL)
        return hop_reject(ctx, "%s has no applicant", application->id);
    hop_log(ctx, HOP_LOG_INFO, "%s: %s applies for %u over %u months", application->id,
            application->applicant->name, application->amount, application->months);

    HOP_TRY(loan_scoring_score_with_callback(ctx, &scoring, application, NULL));
    state->application = hop_copy(ctx, &application->base);
    return wait_for(ctx, state, "a score");
}

static hop_status take_score(hop_ctx *ctx, hop_status status, const Loan__Rating *rating) {
    const Loan__Policy *policy = hop_properties(ctx);
    if (status != HOP_OK)
        return hop_abort(ctx, "there will be no score: %s", hop_caught_error(ctx));
    if (rating->score < policy->lowest_score)
        return conclude(ctx, "declined for its score");

    Loan__Reminder reminder = LOAN__REMINDER__INIT;
    HOP_TRY(loan_loans_escalate_async(
        ctx, &self, &reminder, HOP_SEND(.delay_ms = policy->patience_ms, .name = "escalation")));
    Loan__Case *state = hop_state(ctx);
    state->score = rating->score;
    return wait_for(ctx, state, "the manager");
}

static hop_status escalate(hop_ctx *ctx, const Loan__Reminder *reminder) {
    (void)reminder;
    return wait_for(ctx, hop_state(ctx), "the director");
}

/* Completing withdraws the escalation. */
static hop_status decide(hop_ctx *ctx, const Loan__Decision *decision) {
    return conclude(ctx, decision->is_approved ? "approved" : "declined");
}

HOP_COMPONENT(loans,
              .service = LOAN_LOANS_SERVICE(.apply = apply, .decide = decide, .escalate = escalate),
              .state = &loan__case__descriptor, .properties = &loan__policy__descriptor,
              .references = HOP_REFERENCES(&self.base, &scoring.base),
              .callbacks = HOP_CALLBACKS(LOAN_SCORING_SCORE_CALLBACK(&scoring, take_score)));
