#include "bindings/client/inbox.h"

#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"
#include "runtime/base/memory.h"
#include "runtime/base/text.h"

#include <stdlib.h>

void hop_inbox_open(hop_inbox *inbox) {
    *inbox = (hop_inbox){0};
    TAILQ_INIT(&inbox->ahead);
    TAILQ_INIT(&inbox->unsettled);
    TAILQ_INIT(&inbox->settled);
}

static void free_frame(hop_frame *frame) {
    hop_arena_free(&frame->arena);
    free(frame);
}

static void free_list(struct hop_received_list *list) {
    for (hop_received *received = TAILQ_FIRST(list), *next; received != NULL; received = next) {
        next = TAILQ_NEXT(received, link);
        if (--received->frame->user_count == 0)
            free_frame(received->frame);
    }
    TAILQ_INIT(list);
}

void hop_inbox_close(hop_inbox *inbox) {
    free_list(&inbox->ahead);
    free_list(&inbox->unsettled);
    free_list(&inbox->settled);
    if (inbox->next_frame != NULL)
        free_frame(inbox->next_frame);
}

hop_arena *hop_inbox_next_arena(hop_inbox *inbox) {
    if (inbox->next_frame == NULL)
        inbox->next_frame = hop_allocate(1, sizeof *inbox->next_frame);
    hop_arena_reset(&inbox->next_frame->arena);
    return &inbox->next_frame->arena;
}

static uint64_t expiry_of(const Twohop__Wire__Terms *terms, uint64_t now_ms) {
    return terms == NULL || terms->expires_ms == 0
               ? HOP_NEVER
               : now_ms + hop_min(terms->expires_ms, HOP_MAX_DURATION_MS);
}

void hop_inbox_add(hop_inbox *inbox, const Twohop__Wire__Deliveries *deliveries, uint64_t now_ms) {
    if (deliveries->n_deliveries == 0)
        return;
    hop_frame *frame = inbox->next_frame;
    inbox->next_frame = NULL;
    frame->user_count = deliveries->n_deliveries;
    hop_received *added = HOP_NEW_ARRAY(&frame->arena, hop_received, frame->user_count);
    for (size_t index = 0; index < frame->user_count; index++) {
        const Twohop__Wire__Deliveries__Delivery *delivery = deliveries->deliveries[index];
        added[index] = (hop_received){.frame = frame,
                                      .delivery = delivery,
                                      .lease = deliveries->lease,
                                      .expiry_ms = expiry_of(delivery->message->terms, now_ms)};
        TAILQ_INSERT_TAIL(&inbox->ahead, &added[index], link);
    }
}

hop_received *hop_inbox_take(hop_inbox *inbox) {
    hop_received *received = TAILQ_FIRST(&inbox->ahead);
    if (received == NULL)
        return NULL;
    TAILQ_REMOVE(&inbox->ahead, received, link);
    TAILQ_INSERT_TAIL(&inbox->unsettled, received, link);
    received->unsettled_in = inbox;
    inbox->unsettled_count++;
    return received;
}

void hop_inbox_settle(hop_inbox *inbox, hop_received *received) {
    TAILQ_REMOVE(&inbox->unsettled, received, link);
    TAILQ_INSERT_TAIL(&inbox->settled, received, link);
    received->unsettled_in = NULL;
    inbox->unsettled_count--;
}

void hop_inbox_settle_all(hop_inbox *inbox) {
    while (!TAILQ_EMPTY(&inbox->unsettled))
        hop_inbox_settle(inbox, TAILQ_FIRST(&inbox->unsettled));
}

void hop_inbox_expire_from(hop_inbox *inbox, const char *destination) {
    for (hop_received *received = TAILQ_FIRST(&inbox->ahead); received != NULL;
         received = TAILQ_NEXT(received, link))
        if (hop_text_equals(received->delivery->message->export_name, destination))
            received->expiry_ms = 0;
}

void hop_inbox_free_ahead(hop_inbox *inbox) {
    free_list(&inbox->ahead);
}

void hop_inbox_free_settled(hop_inbox *inbox) {
    free_list(&inbox->settled);
}
