/* The audit log: what operators have done. An entry is written in the transaction of its action, so
 * there is one exactly if that took effect. Entries are numbered 1, 2, ...
 *
 * There may be a minor entry for each failed event, so those go as closed events do, and leave
 * gaps. */
#pragma once

#include "runtime/destinations/timeline.h"
#include "twohop/remedy.pb-c.h"

typedef Twohop__Remedy__AuditEntry hop_audit_entry;

/* An entry that lacks only its time and number. Its texts are UTF-8, and hold nothing sensitive. */
hop_audit_entry hop_audit_entry_of(const char *who, const char *action, const char *subject);

void hop_audit_add(hop_transaction *transaction, hop_audit_entry *entry, hop_moment now);

/* Stores a change to an entry that is there. */
void hop_audit_rewrite(hop_transaction *transaction, const hop_audit_entry *entry);

/* Returns NULL if it has expired. */
hop_audit_entry *hop_audit_get(hop_transaction *transaction, uint64_t number);

/* The tick of the oldest entry, or HOP_NEVER; and its end. */
uint64_t hop_audit_oldest_tick(hop_transaction *transaction);
void hop_audit_expire_oldest(hop_transaction *transaction);

/* The same, among the minor ones. */
uint64_t hop_audit_oldest_minor_tick(hop_transaction *transaction);
void hop_audit_expire_oldest_minor(hop_transaction *transaction);
