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

void hop_audit_add(hop_transaction *transaction, hop_audit_entry *entry, hop_moment now) {
    entry->number = hop_counter_add(transaction, HOP_COUNTER_AUDIT, 1);
    entry->time_ms = now.wall_ms;
    entry->tick = now.tick;
    hop_record_put(transaction, HOP_KEY(HOP_KEY_AUDIT, entry->number), &entry->base);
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

static uint64_t oldest_number(hop_transaction *transaction) {
    return hop_index_next(transaction, HOP_KEY(HOP_KEY_AUDIT, 0));
}

uint64_t hop_audit_oldest_tick(hop_transaction *transaction) {
    const hop_audit_entry *entry = hop_audit_get(transaction, oldest_number(transaction));
    return entry == NULL ? HOP_NEVER : entry->tick;
}

void hop_audit_expire_oldest(hop_transaction *transaction) {
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_AUDIT, oldest_number(transaction)));
}
