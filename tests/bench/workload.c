/* The reference workload: one handler passes each message on, and a second acknowledges it. */
#include "runtime/base/clock.h"
#include "tests/bench/tally.h"
#include "workload.hop.h"

#include <signal.h>

static const workload_stage_ref next = WORKLOAD_STAGE_REF("next");

static label label_of(const Workload__Parcel *parcel) {
    return label_read(hop_bytes_at(parcel->body.data, parcel->body.len));
}

static hop_status indulge_habits(hop_ctx *ctx, const Workload__Parcel *parcel) {
    const Workload__Habits *habits = hop_properties(ctx);
    if (habits->block_ms > 0)
        hop_system_sleep_ms(habits->block_ms);
    if (habits->fail_one_in == 0 || label_of(parcel).number % habits->fail_one_in != 0 ||
        hop_attempt(ctx) > 1)
        return HOP_OK;
    if (habits->crashes)
        raise(SIGSEGV);
    return hop_fail(ctx, "this one fails once");
}

static hop_status pass_on(hop_ctx *ctx, const Workload__Parcel *parcel) {
    HOP_TRY(indulge_habits(ctx, parcel));
    return workload_stage_take(ctx, &next, parcel);
}

HOP_COMPONENT(first, .service = WORKLOAD_STAGE_SERVICE(.take = pass_on),
              .references = HOP_REFERENCES(&next.base),
              .properties = &workload__habits__descriptor);

static hop_status open_tally(hop_ctx *ctx, void **self) {
    const Workload__Habits *habits = hop_properties(ctx);
    if (habits->tally == NULL || *habits->tally == '\0')
        return hop_fail(ctx, "there is no tally, so a backlog builds up");
    tally *arrivals = hop_alloc(ctx, sizeof *arrivals);
    *arrivals = tally_open(habits->tally);
    *self = arrivals;
    return HOP_OK;
}

static hop_status acknowledge(hop_ctx *ctx, const Workload__Parcel *parcel) {
    HOP_TRY(indulge_habits(ctx, parcel));
    const tally *arrivals = hop_self(ctx);
    tally_note(*arrivals, label_of(parcel));
    return HOP_OK;
}

HOP_COMPONENT(second, .service = WORKLOAD_STAGE_SERVICE(.take = acknowledge),
              .properties = &workload__habits__descriptor, .open = open_tally);

/* A message that comes out of order never reaches the tally, so the run fails. */
static hop_status take_step(hop_ctx *ctx, const Workload__Parcel *parcel) {
    const Workload__Habits *habits = hop_properties(ctx);
    if (parcel->key == habits->rejected_key)
        return hop_reject(ctx, "this key is to be blocked");
    Workload__Progress *progress = hop_state(ctx);
    uint64_t number = label_of(parcel).number;
    if (progress->steps > 0 && number <= progress->last_number)
        return HOP_OK;
    progress->steps++;
    progress->last_number = number;
    HOP_TRY(hop_set_state(ctx, &progress->base));
    return acknowledge(ctx, parcel);
}

HOP_COMPONENT(stepper, .service = WORKLOAD_STAGE_SERVICE(.take = take_step),
              .properties = &workload__habits__descriptor, .open = open_tally,
              .state = &workload__progress__descriptor);

static hop_status reflect(hop_ctx *ctx, const Workload__Parcel *parcel) {
    return workload_mirror_reflect_reply(ctx, parcel);
}

HOP_COMPONENT(mirror, .service = WORKLOAD_MIRROR_SERVICE(.reflect = reflect));
