#include "runtime/recovery/store_copy.h"

#include "runtime/base/bounds.h"
#include "runtime/destinations/message.h"
#include "runtime/recovery/salvage.h"
#include "runtime/store/identity.h"
#include "runtime/store/record.h"
#include "runtime/store/seal.h"

#define PART_SIZE (4 * HOP_MIB)

typedef struct {
    hop_copy_order order;
    hop_transaction *source;
    hop_salvage salvage;
    bool is_at_end;
    uint64_t record_count;
    hop_arena part_arena;
} copying;

/* A damaged message stays as it is, for the engine to set aside. */
static hop_bytes flag_redelivered(hop_entry entry, hop_arena *arena) {
    hop_bytes content = {0};
    hop_message *message = NULL;
    if (hop_unseal(entry, &content))
        message = hop_arena_unpack(arena, &twohop__store__message__descriptor, content);
    if (message == NULL)
        return entry.value;

    message->interrupted = true;
    size_t size = protobuf_c_message_get_packed_size(&message->base);
    uint8_t *flagged = hop_arena_take(arena, size + HOP_SEAL_SIZE);
    return hop_seal(entry.key, flagged, protobuf_c_message_pack(&message->base, flagged));
}

static void copy_entry(copying *self, hop_transaction *target, hop_entry entry) {
    if (self->order.is_salvaging && !hop_salvage_screen(&self->salvage, entry))
        return;
    uint8_t kind = entry.key.data[0];
    if (self->order.is_restoring &&
        (kind == HOP_KEY_PRODUCER || kind == HOP_KEY_LINK || kind == HOP_KEY_TRANSMITTED))
        return;
    if (self->order.is_restoring && (kind == HOP_KEY_QUEUED || kind == HOP_KEY_SCHEDULED))
        entry.value = flag_redelivered(entry, &self->part_arena);
    hop_transaction_put(target, entry.key, entry.value);
    self->record_count++;
}

static bool copy_part(copying *self, hop_error *error) {
    hop_arena_reset(&self->part_arena);
    hop_transaction *target = hop_store_begin(self->order.to, &self->part_arena);
    uint64_t size = 0;
    while (size < PART_SIZE && !self->is_at_end) {
        hop_entry entry;
        self->is_at_end = !hop_transaction_walk(self->source, &entry);
        if (self->is_at_end)
            break;
        copy_entry(self, target, entry);
        size += entry.key.size + entry.value.size;
    }

    if (self->is_at_end && self->order.is_salvaging)
        hop_salvage_finish(&self->salvage, target);
    if (self->order.may_write(self->order.self, size, error))
        return hop_transaction_commit(target, error);
    hop_transaction_roll_back(target);
    return false;
}

bool hop_store_copy(hop_copy_order order, uint64_t *record_count, hop_error *error) {
    hop_arena arena = {0};
    copying self = {.order = order, .source = hop_store_begin(order.from, &arena)};
    bool is_copied = hop_identity_peek(self.source, error) != NULL;
    while (is_copied && !self.is_at_end)
        is_copied = copy_part(&self, error);

    /* A walk also ends where reading fails, and only this tells. */
    is_copied = hop_transaction_commit(self.source, error) && is_copied;
    *record_count = self.record_count;
    hop_salvage_free(&self.salvage);
    hop_arena_free(&self.part_arena);
    hop_arena_free(&arena);
    return is_copied;
}

static bool have_same_entries(hop_transaction *original, hop_transaction *copy) {
    hop_entry wanted;
    hop_entry found;
    while (hop_transaction_walk(original, &wanted))
        if (!hop_transaction_walk(copy, &found) || hop_bytes_compare(wanted.key, found.key) != 0 ||
            hop_bytes_compare(wanted.value, found.value) != 0)
            return false;
    return !hop_transaction_walk(copy, &found);
}

bool hop_store_compare(hop_store *original, hop_store *copy, hop_error *error) {
    hop_transaction *first = hop_store_begin(original, NULL);
    hop_transaction *second = hop_store_begin(copy, NULL);
    bool is_same = have_same_entries(first, second);
    bool is_read = hop_transaction_commit(first, error);
    is_read = hop_transaction_commit(second, error) && is_read;
    return is_read &&
           (is_same || hop_error_set(error, HOP_STORE_FAILED, "the copy differs from the store"));
}
