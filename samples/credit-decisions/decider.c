/* Decides, and publishes the decision. It does not know who subscribes. */
#include "decisions.hop.h"

#define LOWEST_SCORE 600

static const credit_decisions_ref decisions = CREDIT_DECISIONS_REF("decisions");

static hop_status decide(hop_ctx *ctx, const Credit__Application *application) {
    Credit__Decision decision = CREDIT__DECISION__INIT;
    decision.id = application->id;
    decision.amount = application->amount;
    decision.score = application->score;
    decision.account = application->account;
    decision.is_approved = application->score >= LOWEST_SCORE;
    return credit_decisions_decided(ctx, &decisions, &decision);
}

HOP_COMPONENT(decider, .service = CREDIT_DECIDING_SERVICE(.decide = decide),
              .references = HOP_REFERENCES(&decisions.base));
