/* Starting, showing and cancelling batches. */
#include "runtime/admin/operations.h"
#include "runtime/base/bounds.h"
#include "runtime/base/buffer.h"
#include "runtime/base/text.h"
#include "runtime/engine/batch_work.h"
#include "runtime/engine/remedy.h"
#include "runtime/recovery/audit.h"

#include <inttypes.h>
#include <stdlib.h>

/* It is stored again with each slice. */
#define LARGEST_ORDER_SIZE (64 * HOP_KIB)
#define NS_PER_SECOND 1e9

/* The order may hold sensitive values. */
static hop_batch *without_order(const hop_batch *batch, hop_arena *arena) {
    hop_batch *view = HOP_NEW(arena, hop_batch);
    *view = *batch;
    view->order = NULL;
    view->search = NULL;
    view->count = NULL;
    return view;
}

/* It names no value, nor the key of a map. Those are in the audit log's differences, masked. */
static char *describe(const Twohop__Admin__Start *start, const hop_event_scan *scan,
                      hop_arena *arena) {
    const hop_order *order = start->order;
    hop_buffer text = {0};
    hop_buffer_printf(&text, "%s %s", hop_action_name(order->action),
                      hop_event_scan_describe(scan));
    if (*order->destination != '\0')
        hop_buffer_printf(&text, ", to %s", order->destination);
    if (*order->operation != '\0')
        hop_buffer_printf(&text, ", as %s", order->operation);
    if (hop_order_replaces(order))
        hop_buffer_printf(&text, ", with a new payload");
    for (size_t index = 0; index < order->n_assignments; index++) {
        const char *field = order->assignments[index]->field;
        hop_buffer_printf(&text, ", setting %.*s", (int)strcspn(field, "["), field);
    }
    if (order->force)
        hop_buffer_printf(&text, ", forced");
    if (start->interval_ns != 0)
        hop_buffer_printf(&text, ", at %.4g/s", NS_PER_SECOND / (double)start->interval_ns);
    return hop_text_keep(arena, hop_buffer_move_text(&text, arena));
}

static void audit(const hop_errand *errand, const char *action, const hop_batch *batch,
                  const char *details) {
    hop_turn *turn = errand->turn;
    hop_audit_entry entry = hop_audit_entry_of(errand->who, action, "");
    entry.batch = batch->id;
    entry.details = (char *)details;
    hop_audit_add(turn->transaction, &entry, turn->now);
}

static bool check_start(const hop_turn *turn, const Twohop__Admin__Start *start, hop_error *error) {
    if (!hop_order_check(turn, start->order, error))
        return false;
    if (start->search == NULL || start->search->state != HOP_STATE(OPEN) ||
        start->interval_ns > HOP_MAX_DURATION_MS * HOP_NS_PER_MS)
        return hop_error_set(error, HOP_INVALID, "a batch takes a search of open events");
    if (protobuf_c_message_get_packed_size(&start->order->base) > LARGEST_ORDER_SIZE)
        return hop_error_set(error, HOP_INVALID, "the changes are past a batch's limit of 64KiB");
    return hop_batches_count(turn->transaction) < HOP_MAX_BATCHES ||
           hop_error_set(error, HOP_CONFLICT,
                         "%d batches are running, which is the limit. Wait for one, or cancel it",
                         HOP_MAX_BATCHES);
}

void *hop_admin_start_batch(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    const Twohop__Admin__Start *start = errand->request->start_batch;
    hop_event_scan scan;
    if (!check_start(turn, start, error) ||
        !hop_admin_begin_scan(errand, &scan, start->search, error))
        return NULL;
    hop_event_scan_freeze(&scan);

    hop_batch batch = TWOHOP__REMEDY__BATCH__INIT;
    batch.who = (char *)errand->who;
    batch.description = describe(start, &scan, turn->arena);
    batch.began_ms = turn->now.wall_ms;
    batch.interval_ns = start->interval_ns;
    batch.order = start->order;
    batch.search = &scan.search;
    if (hop_event_scan_knows_count(&scan, &batch.total))
        batch.phase = HOP_PHASE(RUNNING);
    else
        batch.count = &scan.search;
    hop_batch_save(turn->transaction, &batch);
    turn->batches.due_tick = turn->now.tick;

    audit(errand, hop_action_name(start->order->action), &batch, batch.description);
    hop_turn_note(turn, (hop_log_line){.level = HOP_LEVEL_INFO, .event = "batch"}, NULL,
                  "batch %" PRIu64 " begun by %s: %s", batch.id, batch.who, batch.description);
    return without_order(&batch, turn->arena);
}

static int compare_newest_first(const void *left, const void *right) {
    return (*(hop_batch *const *)left)->id > (*(hop_batch *const *)right)->id ? -1 : 1;
}

static void add_batches(const hop_turn *turn, bool have_ended, Twohop__Admin__Batches *list) {
    for (const hop_batch *batch = hop_batches_next(turn->transaction, have_ended, 0); batch != NULL;
         batch = hop_batches_next(turn->transaction, have_ended, batch->id + 1))
        HOP_PUSH(turn->arena, list->batches, list->n_batches, without_order(batch, turn->arena));
}

void *hop_admin_list_batches(hop_errand *errand, hop_error *error) {
    (void)error;
    Twohop__Admin__Batches *list =
        hop_arena_message(errand->turn->arena, &twohop__admin__batches__descriptor);
    add_batches(errand->turn, false, list);
    add_batches(errand->turn, true, list);
    if (list->n_batches > 0)
        qsort(list->batches, list->n_batches, sizeof(hop_batch *), compare_newest_first);
    return list;
}

void *hop_admin_follow_batch(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    hop_batch *batch = hop_batches_find(turn->transaction, errand->request->follow_batch, error);
    if (batch == NULL)
        return NULL;
    /* What a paced one resubmitted now would pile up, and then come all at once. */
    if (turn->engine->assembly == NULL && batch->interval_ns == 0 && !hop_batch_has_ended(batch))
        hop_batch_advance(turn, batch);
    return without_order(batch, turn->arena);
}

void *hop_admin_cancel_batch(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    hop_batch *batch = hop_batches_find(turn->transaction, errand->request->cancel_batch, error);
    if (batch == NULL)
        return NULL;
    if (hop_batch_has_ended(batch)) {
        hop_error_set(error, HOP_CONFLICT, "batch %" PRIu64 " is %s already", batch->id,
                      hop_batch_phase_name(batch->phase));
        return NULL;
    }
    hop_batch_end(turn, batch, HOP_PHASE(CANCELLED));
    audit(
        errand, "cancel", batch,
        hop_arena_printf(turn->arena, "after %" PRIu64 " of %" PRIu64, batch->done, batch->total));
    return without_order(batch, turn->arena);
}
