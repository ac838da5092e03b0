#include "shop/v1/orders.hop.h"

static const shop_v1_http_ledger_ref ledger = SHOP_V1_HTTP_LEDGER_REF("ledger");

static hop_status take_order(hop_ctx *ctx, const Shop__V1__Order *order) {
    hop_log(ctx, HOP_LOG_INFO, "%s by card %s, discount %s, at %lld", order->lines[0]->value->item,
            order->card, order->_discount_case == 0 ? "unset" : "set",
            (long long)order->placed_at->seconds);

    Google__Protobuf__Empty *nothing = NULL;
    return shop_v1_http_ledger_init(ctx, &ledger, order->customer, &nothing);
}

static hop_status take_line(hop_ctx *ctx, const Shop__V1__Order__Line *line) {
    hop_log(ctx, HOP_LOG_INFO, "line %s", line->item);
    return HOP_OK;
}

HOP_COMPONENT(desk,
              .service = SHOP_V1_ORDER_DESK_SERVICE(.register_ = take_order,
                                                    .register_line = take_line),
              .references = HOP_REFERENCES(&ledger.base));

static hop_status start_account(hop_ctx *ctx, const Customer *customer) {
    hop_log(ctx, HOP_LOG_INFO, "%s has rank %d", customer->name, customer->rank);
    Google__Protobuf__Empty nothing = GOOGLE__PROTOBUF__EMPTY__INIT;
    return shop_v1_http_ledger_init_reply(ctx, &nothing);
}

HOP_COMPONENT(ledger, .service = SHOP_V1_HTTP_LEDGER_SERVICE(.init = start_account));
