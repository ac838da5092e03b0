#include "runtime/instances/breakpoints.h"

#include "runtime/base/text.h"
#include "runtime/store/record.h"

static hop_store_key key_of(const hop_queue *queue) {
    return HOP_KEY(HOP_KEY_BREAKPOINTS, hop_queue_record_of(queue)->line_space);
}

hop_breakpoints *hop_breakpoints_of(const hop_queue *queue, hop_transaction *transaction) {
    const ProtobufCMessageDescriptor *type = &twohop__store__breakpoints__descriptor;
    hop_breakpoints *all = hop_record_get(transaction, key_of(queue), type);
    return all != NULL ? all : hop_arena_message(hop_transaction_arena(transaction), type);
}

static void save(hop_queue *queue, hop_transaction *transaction, const hop_breakpoints *all) {
    hop_queue_amend(queue)->breakpoints = all->n_items;
    if (all->n_items == 0)
        hop_record_remove(transaction, key_of(queue));
    else
        hop_record_put(transaction, key_of(queue), &all->base);
}

static bool covers(const char *pattern, const char *text) {
    return *pattern == '\0' || hop_text_equals(pattern, text);
}

bool hop_breakpoint_set(hop_queue *queue, hop_transaction *transaction, const char *operation,
                        const char *key, hop_error *error) {
    hop_breakpoints *all = hop_breakpoints_of(queue, transaction);
    hop_breakpoint *items[HOP_MAX_BREAKPOINTS];
    for (size_t index = 0; index < all->n_items; index++)
        if (hop_text_equals(all->items[index]->operation, operation) &&
            hop_text_equals(all->items[index]->key, key))
            return true;
    if (all->n_items >= HOP_MAX_BREAKPOINTS)
        return hop_error_set(error, HOP_CONFLICT,
                             "a component is limited to %d breakpoints. Clear some first",
                             HOP_MAX_BREAKPOINTS);

    hop_breakpoint added = TWOHOP__STORE__BREAKPOINTS__BREAKPOINT__INIT;
    added.operation = (char *)operation;
    added.key = (char *)key;
    for (size_t index = 0; index < all->n_items; index++)
        items[index] = all->items[index];
    items[all->n_items] = &added;
    hop_breakpoints more = TWOHOP__STORE__BREAKPOINTS__INIT;
    more.items = items;
    more.n_items = all->n_items + 1;
    save(queue, transaction, &more);
    return true;
}

size_t hop_breakpoints_clear(hop_queue *queue, hop_transaction *transaction, const char *operation,
                             const char *key) {
    hop_breakpoints *all = hop_breakpoints_of(queue, transaction);
    size_t former_count = all->n_items;
    all->n_items = 0;
    for (size_t index = 0; index < former_count; index++)
        if (!covers(operation, all->items[index]->operation) ||
            !covers(key, all->items[index]->key))
            all->items[all->n_items++] = all->items[index];
    if (all->n_items < former_count)
        save(queue, transaction, all);
    return former_count - all->n_items;
}

bool hop_breakpoints_stop(const hop_queue *queue, hop_transaction *transaction,
                          const hop_message *message) {
    if (hop_queue_record_of(queue)->breakpoints == 0)
        return false;
    const hop_breakpoints *all = hop_breakpoints_of(queue, transaction);
    for (size_t index = 0; index < all->n_items; index++)
        if (covers(all->items[index]->operation, message->operation) &&
            covers(all->items[index]->key, message->key))
            return true;
    return false;
}
