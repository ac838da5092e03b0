#include "runtime/admin/running_audit.h"

#include "runtime/base/text.h"
#include "runtime/recovery/audit.h"

#include <inttypes.h>
#include <stdlib.h>

/* The number comes from a client, which must not get to rewrite just any entry. */
static bool is_of_work(const hop_audit_entry *entry, const hop_audit_entry *begun) {
    return entry != NULL && hop_text_equals(entry->who, begun->who) &&
           hop_text_equals(entry->action, begun->action) &&
           hop_text_equals(entry->subject, begun->subject) &&
           hop_text_starts_with(entry->details, begun->details);
}

void hop_running_audit_add(const hop_errand *errand, hop_audited_work work, uint64_t count,
                           uint64_t *number) {
    if (count == 0)
        return;
    hop_turn *turn = errand->turn;
    hop_audit_entry begun = hop_audit_entry_of(errand->who, work.action, work.destination);
    begun.details =
        hop_arena_printf(turn->arena, "%s: ", hop_text_keep(turn->arena, work.description));
    hop_audit_entry *entry = *number == 0 ? NULL : hop_audit_get(turn->transaction, *number);
    if (is_of_work(entry, &begun))
        count += strtoull(entry->details + strlen(begun.details), NULL, 10);
    else
        entry = &begun;

    entry->details =
        hop_arena_printf(turn->arena, "%s%" PRIu64 " message%s%s", begun.details, count,
                         hop_plural(count), work.progress == NULL ? "" : work.progress);
    if (entry == &begun)
        hop_audit_add(turn->transaction, entry, turn->now);
    else
        hop_audit_rewrite(turn->transaction, entry);
    *number = entry->number;
}
