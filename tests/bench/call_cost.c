/* The cost of a synchronous call, beside that of calling the same handler through a pointer. */
#include "runtime/base/clock.h"
#include "workload.hop.h"

#define CALL_COUNT 20000000

static const workload_stage_ref next = WORKLOAD_STAGE_REF("next");

static hop_status do_nothing(hop_ctx *ctx, const Workload__Parcel *parcel) {
    (void)ctx;
    (void)parcel;
    return HOP_OK;
}

HOP_COMPONENT(callee, .service = WORKLOAD_STAGE_SERVICE(.take = do_nothing));

static double ns_per_call_since(uint64_t began_ns) {
    return (double)(hop_system_steady_ns() - began_ns) / CALL_COUNT;
}

static hop_status time_calls(hop_ctx *ctx, const Workload__Parcel *parcel) {
    hop_status (*volatile plain)(hop_ctx *, const Workload__Parcel *) = do_nothing;
    uint64_t began_ns = hop_system_steady_ns();
    for (size_t count = 0; count < CALL_COUNT; count++)
        HOP_TRY(plain(ctx, parcel));
    double plain_ns = ns_per_call_since(began_ns);

    began_ns = hop_system_steady_ns();
    for (size_t count = 0; count < CALL_COUNT; count++)
        HOP_TRY(workload_stage_take(ctx, &next, parcel));
    hop_log(ctx, HOP_LOG_INFO, "ns per call: %f %f", ns_per_call_since(began_ns), plain_ns);
    return HOP_OK;
}

HOP_COMPONENT(caller, .service = WORKLOAD_STAGE_SERVICE(.take = time_calls),
              .references = HOP_REFERENCES(&next.base));
