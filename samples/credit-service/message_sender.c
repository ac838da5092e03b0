/* Reaches the credit service through two imports, in the style that the message asks for. */
#include "credit.hop.h"
#include "message_sender.hop.h"

static const credit_intake_ref intake = CREDIT_INTAKE_REF("intake");
static const credit_scoring_ref scoring = CREDIT_SCORING_REF("scoring");

static hop_status report(hop_ctx *ctx, const char *id, hop_status status,
                         const Credit__Rating *rating) {
    if (status == HOP_OK)
        hop_log(ctx, HOP_LOG_INFO, "%s scores %u", id, rating->score);
    else if (status == HOP_FAULT)
        hop_log(ctx, HOP_LOG_WARNING, "%s has no score: %s", id, hop_caught_error(ctx));
    return status == HOP_FAULT ? HOP_OK : status;
}

/* An exception over there unwinds to here, so it is this module that retries. */
static hop_status submit_synchronously(hop_ctx *ctx, const Credit__Employee *employee,
                                       const Credit__Applicant *applicant) {
    HOP_TRY(credit_intake_apply_sync(ctx, &intake, employee));
    Credit__Rating *rating = NULL;
    hop_status status = credit_scoring_score(ctx, &scoring, applicant, &rating);
    return report(ctx, applicant->id, status, rating);
}

/* The application is stored and forwarded, so it is the credit service that retries. */
static hop_status submit_asynchronously(hop_ctx *ctx, const Credit__Employee *employee,
                                        const Credit__Applicant *applicant) {
    HOP_TRY(credit_intake_apply(ctx, &intake, employee));
    return credit_scoring_score_with_callback(ctx, &scoring, applicant,
                                              HOP_SEND(.context = &applicant->base));
}

static hop_status take_score(hop_ctx *ctx, hop_status status, const Credit__Rating *rating) {
    const Credit__Applicant *applicant = hop_context(ctx, &credit__applicant__descriptor);
    return report(ctx, applicant->id, status, rating);
}

static hop_status submit(hop_ctx *ctx, const Credit__Submission *submission) {
    if (submission->employee == NULL)
        return hop_reject(ctx, "the submission has no employee");
    Credit__Applicant applicant = CREDIT__APPLICANT__INIT;
    applicant.id = submission->employee->id;
    if (submission->synchronously)
        return submit_synchronously(ctx, submission->employee, &applicant);
    return submit_asynchronously(ctx, submission->employee, &applicant);
}

HOP_COMPONENT(sender, .service = CREDIT_MESSAGE_SENDER_SERVICE(.submit = submit),
              .references = HOP_REFERENCES(&intake.base, &scoring.base),
              .callbacks = HOP_CALLBACKS(CREDIT_SCORING_SCORE_CALLBACK(&scoring, take_score)));
