/* A module that is built several times. BUILD_NAME tells in the log which build has run. */
#include "evolving.hop.h"
#include "greeting.h"

#ifdef HAS_FIRST_INTERFACE
#define ORDERS_SERVICE(handler) EVOLVING_ORDERS_SERVICE(.place = (handler), .cancel = (handler))
#else
#define ORDERS_SERVICE(handler) EVOLVING_ORDERS_SERVICE(.place = (handler))
#endif

static hop_status take(hop_ctx *ctx, const Evolving__Order *order) {
    hop_log(ctx, HOP_LOG_INFO, "%s from %s to %s", evolving_greeting(), BUILD_NAME, order->id);
    return HOP_OK;
}

HOP_COMPONENT(clerk, .service = ORDERS_SERVICE(take));

static hop_status remember(hop_ctx *ctx, const Evolving__Order *order) {
    Evolving__Account *account = hop_state(ctx);
    if (order->price != NULL)
        account->last_amount = order->price->amount;
    HOP_TRY(hop_set_state(ctx, &account->base));
    return take(ctx, order);
}

HOP_COMPONENT(keeper, .service = ORDERS_SERVICE(remember), .state = &evolving__account__descriptor);
