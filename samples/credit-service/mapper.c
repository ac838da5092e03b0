/* Turns an employee into an applicant, has that scored, and asks for the manager's approval. */
#include "credit.hop.h"
#include "drill.h"

static const credit_scoring_ref scoring = CREDIT_SCORING_REF("scoring");
static const credit_approval_ref approval = CREDIT_APPROVAL_REF("approval");

/* Most components need only the first of these calls, and leave the style to the descriptor. */
static hop_status ask_for_approval(hop_ctx *ctx, const Credit__Employee *employee,
                                   const Credit__Request *request) {
    if (employee->_dispatch_asynchronously_case == 0)
        return credit_approval_review(ctx, &approval, request);
    if (employee->dispatch_asynchronously)
        return credit_approval_review_async(ctx, &approval, request, NULL);
    return credit_approval_review_sync(ctx, &approval, request);
}

static hop_status apply(hop_ctx *ctx, const Credit__Employee *employee) {
    hop_log(ctx, HOP_LOG_INFO, "mapping %s, attempt %u", employee->id, hop_attempt(ctx));
    if (employee->id[0] == '\0')
        return hop_reject(ctx, "the application has no employee id"); /* No retry would help. */

    Credit__Drill drill = drill_of(employee);
    HOP_TRY(run_drill(ctx, &drill, CREDIT__STEP__MAPPER));

    Credit__Applicant applicant = CREDIT__APPLICANT__INIT;
    applicant.id = employee->id;
    applicant.name = hop_sprintf(ctx, "%s %s", employee->first_name, employee->last_name);
    applicant.drill = &drill;

    Credit__Rating *rating = NULL;
    hop_status status = credit_scoring_score(ctx, &scoring, &applicant, &rating);
    /* A fault is an answer, and this one settles the application. */
    const Credit__Unknown *unknown = hop_caught_fault(ctx, &credit__unknown__descriptor);
    if (unknown != NULL) {
        hop_log(ctx, HOP_LOG_WARNING, "declined: %s is not an employee", unknown->id);
        return HOP_OK;
    }
    HOP_TRY(status);

    Credit__Request request = CREDIT__REQUEST__INIT;
    request.name = applicant.name;
    request.amount = employee->amount;
    request.rating = rating;
    request.drill = &drill;
    return ask_for_approval(ctx, employee, &request);
}

HOP_COMPONENT(mapper, .service = CREDIT_INTAKE_SERVICE(.apply = apply),
              .references = HOP_REFERENCES(&scoring.base, &approval.base));
