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
    char content[];
};

Twohop__Wire__Message *hop_outbox_add(hop_outbox *outbox, const char *export_name,
                                      const char *operation, hop_bytes headers,
                                      size_t payload_size) {
    size_t size = sizeof(hop_outbox_item) + strlen(export_name) + strlen(operation) + 2 +
                  headers.size + payload_size;
    hop_outbox_item *item = hop_reallocate(NULL, size);
    *item = (hop_outbox_item){.size = size, .message = TWOHOP__WIRE__MESSAGE__INIT};
    item->message.export_name = item->content;
    item->message.operation = stpcpy(item->message.export_name, export_name) + 1;
    uint8_t *rest = (uint8_t *)stpcpy(item->message.operation, operation) + 1;
    item->headers = hop_bytes_at(rest, headers.size);
    item->message.payload.data = hop_bytes_write(rest, headers);
    item->message.payload.len = payload_size;

    if (outbox->first == NULL)
        outbox->first = item;
    else
        outbox->last->next = item;
    outbox->last = item;
    if (outbox->first_unsent == NULL)
        outbox->first_unsent = item;
    outbox->count++;
    outbox->size += size;
    return &item->message;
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
