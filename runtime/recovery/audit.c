#include "runtime/recovery/audit.h"

#include "runtime/store/counter.h"
#include "runtime/store/record.h"

hop_audit_entry hop_audit_entry_of(const char *who, const char *action, const char *subject) {
    hop_audit_entry entry = TWOHOP__REMEDY__AUDIT_ENTRY__INIT;
    entry.who = (char *)who;
    entry.action = (char *)action;
    entry.subject = (char *)subject;
    return entry;
}

void hop_audit_rewrite(hop_transaction *transaction, const hop_audit_entry *entry) {
    hop_record_put(transaction, HOP_KEY(HOP_KEY_AUDIT, entry->number), &entry->base);
}

void hop_audit_add(hop_transaction *transaction, hop_audit_entry *entry, hop_moment now) {
    entry->number = hop_counter_add(transaction, HOP_COUNTER_AUDIT, 1);
    entry->time_ms = now.wall_ms;
    entry->tick = now.tick;
    hop_audit_rewrite(transaction, entry);
    if (entry->is_minor)
        hop_record_put_bytes(transaction, HOP_KEY(HOP_KEY_MINOR_AUDIT, entry->number),
                             (hop_bytes){0});
}

hop_audit_entry *hop_audit_get(hop_transaction *transaction, uint64_t number) {
    hop_audit_entry *entry = hop_record_get(transaction, HOP_KEY(HOP_KEY_AUDIT, number),
                                            &twohop__remedy__audit_entry__descriptor);
    if (entry != NULL && entry->number == 0) {
        entry->number = number;
        entry->details = "this entry was damaged in the store, and has been set aside";
    }
    return entry;
}

static uint64_t oldest_tick(hop_transaction *transaction, hop_key_kind kind) {
    uint64_t number = hop_index_next(transaction, HOP_KEY(kind, 0));
    if (number == 0)
        return HOP_NEVER;
    const hop_audit_entry *entry = hop_audit_get(transaction, number);
    return entry == NULL ? 0 : entry->tick;
}

static void expire_oldest(hop_transaction *transaction, hop_key_kind kind) {
    uint64_t number = hop_index_next(transaction, HOP_KEY(kind, 0));
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_AUDIT, number));
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_MINOR_AUDIT, number));
}

uint64_t hop_audit_oldest_tick(hop_transaction *transaction) {
    return oldest_tick(transaction, HOP_KEY_AUDIT);
}

void hop_audit_expire_oldest(hop_transaction *transaction) {
    expire_oldest(transaction, HOP_KEY_AUDIT);
}

uint64_t hop_audit_oldest_minor_tick(hop_transaction *transaction) {
    return oldest_tick(transaction, HOP_KEY_MINOR_AUDIT);
}

void hop_audit_expire_oldest_minor(hop_transaction *transaction) {
    expire_oldest(transaction, HOP_KEY_MINOR_AUDIT);
}
