#include "runtime/recovery/upgrade.h"

#include "runtime/base/bounds.h"
#include "runtime/recovery/failed_events.h"
#include "runtime/store/counter.h"

#define STEP_SIZE (4 * HOP_MIB)

/* The format of its error was not kept, so all that it has is the top frame of a crash. */
static const char *cause_of(const hop_event *event, hop_arena *arena) {
    const hop_message *message = event->message;
    if (message->n_history == 0 || event->reason != TWOHOP__REASON__CRASH)
        return "";
    const char *backtrace = message->history[message->n_history - 1]->backtrace;
    return hop_arena_text(arena, hop_bytes_at(backtrace, strcspn(backtrace, "\n")));
}

bool hop_upgrade_step(hop_transaction *transaction) {
    uint64_t from = hop_counter_get(transaction, HOP_COUNTER_UNINDEXED_FROM);
    if (from == 0)
        return false;
    while (from != 0 && hop_transaction_written_size(transaction) < STEP_SIZE) {
        hop_event *event = hop_events_next(transaction, false, from);
        from = event == NULL ? 0 : event->message->id_number + 1;
        if (event == NULL)
            break;
        hop_event_index(transaction, event, cause_of(event, hop_transaction_arena(transaction)));
        hop_event_save(transaction, event);
    }
    hop_counter_set(transaction, HOP_COUNTER_UNINDEXED_FROM, from);
    return from != 0;
}
