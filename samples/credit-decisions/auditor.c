/* A subscriber is a component like any other. Its filter is in the descriptor. */
#include "decisions.hop.h"

static hop_status audit(hop_ctx *ctx, const Credit__Decision *decision) {
    hop_log(ctx, HOP_LOG_INFO, "auditing %s, whose score is only %u", decision->id,
            decision->score);
    return HOP_OK;
}

HOP_COMPONENT(auditor, .service = CREDIT_DECISIONS_SERVICE(.decided = audit));
