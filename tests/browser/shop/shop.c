/* A shop with three bugs and a partner that is down. Files in the working directory stand for the
 * world outside, so that a test can mend it. */
#include "shop.hop.h"

#include <string.h>
#include <unistd.h>

#define CENTS_PER_ITEM 950

static const shop_pricing_ref pricing = SHOP_PRICING_REF("pricing");
static const shop_billing_ref billing = SHOP_BILLING_REF("billing");
static const shop_shipping_ref shipping = SHOP_SHIPPING_REF("shipping");
static const shop_mail_ref mail = SHOP_MAIL_REF("mail");

static bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

/* An order may have no address. A sanitizer would stop the segfault, and is told not to. */
__attribute__((no_sanitize("undefined"), noinline)) static bool
has_city(const Shop__Address *address) {
    return address->city[0] != '\0';
}

static hop_status place(hop_ctx *ctx, const Shop__Order *order) {
    if (!has_city(order->address))
        return hop_reject(ctx, "the address has no city");
    Shop__Price *price = NULL;
    HOP_TRY(shop_pricing_quote(ctx, &pricing, order, &price));
    return shop_billing_charge(ctx, &billing, order);
}

static hop_status quote(hop_ctx *ctx, const Shop__Order *order) {
    if (strcmp(order->currency, "EUR") != 0 && !exists("exchange-rates"))
        return hop_fail(ctx, "there is no exchange rate for %s", order->currency);
    Shop__Price price = SHOP__PRICE__INIT;
    price.cents = order->n_items * CENTS_PER_ITEM;
    return shop_pricing_quote_reply(ctx, &price);
}

static hop_status waive(hop_ctx *ctx, const Shop__Order *order) {
    HOP_TRY(shop_shipping_ship(ctx, &shipping, order));
    return shop_mail_confirm(ctx, &mail, order);
}

static hop_status charge(hop_ctx *ctx, const Shop__Order *order) {
    if (order->payment_case == SHOP__ORDER__PAYMENT_VOUCHER && order->voucher[0] != 'V')
        return hop_reject(ctx, "voucher %s is not known", order->voucher);
    return waive(ctx, order);
}

static hop_status ship(hop_ctx *ctx, const Shop__Order *order) {
    (void)order;
    return exists("carrier") ? HOP_OK : hop_unavailable(ctx, "the carrier does not answer");
}

static hop_status confirm(hop_ctx *ctx, const Shop__Order *order) {
    (void)ctx;
    (void)order;
    return HOP_OK;
}

HOP_COMPONENT(checkout, .service = SHOP_CHECKOUT_SERVICE(.place = place),
              .references = HOP_REFERENCES(&pricing.base, &billing.base));
HOP_COMPONENT(pricing, .service = SHOP_PRICING_SERVICE(.quote = quote));
HOP_COMPONENT(billing, .service = SHOP_BILLING_SERVICE(.charge = charge, .waive = waive),
              .references = HOP_REFERENCES(&shipping.base, &mail.base));
HOP_COMPONENT(shipping, .service = SHOP_SHIPPING_SERVICE(.ship = ship));
HOP_COMPONENT(mail, .service = SHOP_MAIL_SERVICE(.confirm = confirm));
HOP_COMPONENT(account, .service = SHOP_CHECKOUT_SERVICE(.place = confirm),
              .state = &shop__price__descriptor);
