/* A target for documents, and stages of each sort. */
#include "paper.hop.h"

#include <signal.h>
#include <string.h>
#include <twohop/stage.h>

static hop_status place(hop_ctx *ctx, const Paper__Order *order) {
    const char *tenant = hop_header(ctx, "tenant");
    hop_log(ctx, HOP_LOG_INFO, "placed %s from %s for %s", order->id, hop_destination(ctx),
            tenant == NULL ? "nobody" : tenant);
    return HOP_OK;
}

HOP_COMPONENT(clerk, .service = PAPER_ORDERS_SERVICE(.place = place));

/* Splits a document at each form feed. */
static hop_status split_pages(hop_ctx *ctx, const Twohop__Part *document) {
    Twohop__Parts parts = TWOHOP__PARTS__INIT;
    for (const char *rest = (const char *)document->content.data; *rest != '\0';) {
        size_t size = strcspn(rest, "\f");
        hop_parts_add(ctx, &parts, rest, size);
        rest += size + (rest[size] != '\0');
    }
    return twohop_stage_process_reply(ctx, &parts);
}

HOP_COMPONENT(pages, .service = TWOHOP_STAGE_SERVICE(.process = split_pages));

/* It is its own mirror. */
static hop_status invert(hop_ctx *ctx, const Twohop__Part *document) {
    uint8_t *bytes = hop_alloc(ctx, document->content.len);
    for (size_t index = 0; index < document->content.len; index++)
        bytes[index] = (uint8_t)~document->content.data[index];
    Twohop__Parts parts = TWOHOP__PARTS__INIT;
    hop_parts_add(ctx, &parts, bytes, document->content.len);
    return twohop_stage_process_reply(ctx, &parts);
}

HOP_COMPONENT(inverter, .service = TWOHOP_STAGE_SERVICE(.process = invert));

/* Makes an order with the document as its id, unless that names a mishap. */
static hop_status make_order(hop_ctx *ctx, const Twohop__Part *document) {
    Paper__Order order = PAPER__ORDER__INIT;
    Paper__Payment payment = PAPER__PAYMENT__INIT;
    order.id = (char *)document->content.data;
    if (strcmp(order.id, "crash-once") == 0 && hop_attempt(ctx) == 1)
        raise(SIGSEGV);
    if (strcmp(order.id, "reject") == 0)
        return hop_reject(ctx, "line 1: no good");

    Twohop__Parts parts = TWOHOP__PARTS__INIT;
    hop_parts_add_message(ctx, &parts, NULL, &order.base);
    if (strcmp(order.id, "wrong-type") == 0)
        hop_parts_add_message(ctx, &parts, NULL, &payment.base);
    return twohop_stage_process_reply(ctx, &parts);
}

HOP_COMPONENT(maker, .service = TWOHOP_STAGE_SERVICE(.process = make_order));
