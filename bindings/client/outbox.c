#include "bindings/client/outbox.h"

#include <stdlib.h>

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/schema/wire_headers.h"

#define MAX_BATCH_SIZE (512 * HOP_KIB)

struct hop_outbox_item {
    hop_outbox_item *next;
    size_t size;
    Twohop__Wire__Message message;
    hop_bytes headers;
    hop_terms terms[]; /* One or none. All texts and bytes follow. */
};

static char *put_text(char **rest, const char *text) {
    char *copy = *rest;
    *rest = stpcpy(copy, text) + 1;
    return copy;
}

static size_t size_of_terms(const hop_terms *terms) {
    return terms == NULL ? 0 : sizeof *terms + strlen(terms->reply_to) + strlen(terms->type) + 2;
}

static hop_outbox_item *make_item(const hop_parcel_draft *parcel) {
    size_t size = sizeof(hop_outbox_item) + size_of_terms(parcel->terms) +
                  strlen(parcel->destination) + strlen(parcel->operation) + 2 +
                  parcel->headers.size + parcel->size;
    hop_outbox_item *item = hop_reallocate(NULL, size);
    *item = (hop_outbox_item){.size = size, .message = TWOHOP__WIRE__MESSAGE__INIT};
    char *rest = (char *)&item->terms[parcel->terms != NULL];
    if (parcel->terms != NULL) {
        item->message.terms = item->terms;
        *item->terms = *parcel->terms;
        item->terms->reply_to = put_text(&rest, parcel->terms->reply_to);
        item->terms->type = put_text(&rest, parcel->terms->type);
    }
    item->message.export_name = put_text(&rest, parcel->destination);
    item->message.operation = put_text(&rest, parcel->operation);
    item->message.delay_ms = parcel->options.delay_ms;
    item->headers = hop_bytes_at(rest, parcel->headers.size);
    item->message.payload.data = hop_bytes_write((uint8_t *)rest, parcel->headers);
    item->message.payload.len = parcel->size;
    hop_parcel_write_payload(parcel, item->message.payload.data);
    return item;
}

void hop_outbox_add(hop_outbox *outbox, const hop_parcel_draft *parcel) {
    hop_outbox_item *item = make_item(parcel);
    if (outbox->first == NULL)
        outbox->first = item;
    else
        outbox->last->next = item;
    outbox->last = item;
    if (outbox->first_unsent == NULL)
        outbox->first_unsent = item;
    outbox->count++;
    outbox->size += item->size;
}

void hop_outbox_fill_batch(const hop_outbox *outbox, Twohop__Wire__Batch *batch, hop_arena *arena) {
    size_t size = 0;
    for (hop_outbox_item *item = outbox->first_unsent; item != NULL; item = item->next) {
        size += item->size;
        if (size > MAX_BATCH_SIZE && batch->n_messages > 0)
            return;
        if (item->headers.size > 0)
            item->message.headers =
                hop_headers_to_wire(item->headers, &item->message.n_headers, arena);
        HOP_PUSH(arena, batch->messages, batch->n_messages, &item->message);
    }
}

void hop_outbox_mark_sent(hop_outbox *outbox, size_t count) {
    for (; count > 0 && outbox->first_unsent != NULL; count--) {
        outbox->first_unsent = outbox->first_unsent->next;
        outbox->sent_count++;
    }
}

void hop_outbox_rewind(hop_outbox *outbox) {
    outbox->first_unsent = outbox->first;
    outbox->sent_count = 0;
}

void hop_outbox_drop(hop_outbox *outbox, size_t count) {
    for (; count > 0 && outbox->first != NULL; count--) {
        hop_outbox_item *item = outbox->first;
        outbox->first = item->next;
        /* After a rewind, the confirmation of an earlier sending may still come. */
        if (outbox->sent_count == 0)
            outbox->first_unsent = outbox->first;
        else
            outbox->sent_count--;
        outbox->count--;
        outbox->size -= item->size;
        free(item);
    }
}
