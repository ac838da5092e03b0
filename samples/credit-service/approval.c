/* Stands in for the manager. A handler may run twice for one message, so a real one would record
 * its decision under hop_message_id(ctx), and do nothing if that is there already. */
#include "credit.hop.h"
#include "drill.h"

static hop_status review(hop_ctx *ctx, const Credit__Request *request) {
    HOP_TRY(run_drill(ctx, request->drill, CREDIT__STEP__APPROVAL));
    if (request->rating == NULL) /* Any message field may be absent. */
        return hop_reject(ctx, "the request of %s has no rating", request->name);

    hop_log(ctx, HOP_LOG_INFO, "%s %u for %s, whose score is %u",
            request->rating->is_creditworthy ? "approved" : "refused", request->amount,
            request->name, request->rating->score);
    return HOP_OK;
}

HOP_COMPONENT(approval, .service = CREDIT_APPROVAL_SERVICE(.review = review));
