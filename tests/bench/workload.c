/* The reference workload: one handler passes each message on, and a second acknowledges it. */
#include "workload.hop.h"

static const workload_stage_ref next = WORKLOAD_STAGE_REF("next");

static hop_status pass_on(hop_ctx *ctx, const Workload__Parcel *parcel) {
    return workload_stage_take(ctx, &next, parcel);
}

HOP_COMPONENT(first, .service = WORKLOAD_STAGE_SERVICE(.take = pass_on),
              .references = HOP_REFERENCES(&next.base));

static hop_status acknowledge(hop_ctx *ctx, const Workload__Parcel *parcel) {
    return parcel->body.len > 0 ? HOP_OK : hop_reject(ctx, "the parcel has lost its body");
}

HOP_COMPONENT(second, .service = WORKLOAD_STAGE_SERVICE(.take = acknowledge));
