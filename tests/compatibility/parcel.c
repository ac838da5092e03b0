/* It fills each member of the structs that declare a module, and logs what comes back to it. */
#include "parcel.hop.h"

#include <stdio.h>

static const parcel_scale_ref scale = PARCEL_SCALE_REF("scale");
static const parcel_van_ref van = PARCEL_VAN_REF("van");

static hop_status accept_parcel(hop_ctx *ctx, const Parcel__Parcel *parcel) {
    Parcel__Weight *weight = NULL;
    hop_status status = parcel_scale_weigh_sync(ctx, &scale, parcel, &weight);
    const Parcel__Weight *limit = hop_caught_fault(ctx, &parcel__weight__descriptor);
    if (limit != NULL)
        return hop_reject(ctx, "the limit is %u grams", limit->grams);
    HOP_TRY(status);

    hop_ticket ticket;
    HOP_TRY(parcel_scale_weigh_defer(ctx, &scale, parcel, &ticket));
    HOP_TRY(parcel_scale_weigh_wait(ctx, ticket, &weight));
    hop_log(ctx, HOP_LOG_INFO, "accepted %u grams from %s", weight->grams,
            hop_header(ctx, "sender"));
    return parcel_scale_weigh_with_callback(ctx, &scale, parcel,
                                            HOP_SEND(.context = &parcel->base));
}

static hop_status send_on(hop_ctx *ctx, hop_status status, const Parcel__Weight *weight) {
    HOP_TRY(status);
    Parcel__Parcel *parcel = hop_context(ctx, &parcel__parcel__descriptor);
    parcel->grams = weight->grams;
    return parcel_van_load_async(ctx, &van, parcel,
                                 HOP_SEND(.delay_ms = 1, .headers = HOP_HEADERS("door", "rear")));
}

HOP_COMPONENT(desk, .service = PARCEL_DESK_SERVICE(.accept = accept_parcel),
              .references = HOP_REFERENCES(&scale.base, &van.base),
              .callbacks = HOP_CALLBACKS(PARCEL_SCALE_WEIGH_CALLBACK(&scale, send_on)));

static hop_status weigh(hop_ctx *ctx, const Parcel__Parcel *parcel) {
    const Parcel__Weight *limit = hop_properties(ctx);
    if (parcel->grams > limit->grams)
        return hop_fault(ctx, &limit->base);
    Parcel__Weight weight = PARCEL__WEIGHT__INIT;
    weight.grams = parcel->grams;
    return parcel_scale_weigh_reply(ctx, &weight);
}

HOP_COMPONENT(scale, .service = PARCEL_SCALE_SERVICE(.weigh = weigh),
              .properties = &parcel__weight__descriptor);

static hop_status open_van(hop_ctx *ctx, void **self) {
    *self = hop_strdup(ctx, "the red van");
    return HOP_OK;
}

static void close_van(void *self) {
    printf("%s is parked\n", (const char *)self);
}

static hop_status load(hop_ctx *ctx, const Parcel__Parcel *parcel) {
    Parcel__Weight *cargo = hop_state(ctx);
    cargo->grams += parcel->grams;
    hop_log(ctx, HOP_LOG_INFO, "%s has %u grams for %s at the %s", (const char *)hop_self(ctx),
            cargo->grams, hop_key(ctx), hop_header(ctx, "door"));
    return hop_set_state(ctx, &cargo->base);
}

HOP_COMPONENT(van, .service = PARCEL_VAN_SERVICE(.load = load), .open = open_van,
              .close = close_van, .state = &parcel__weight__descriptor);
