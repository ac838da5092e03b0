#include "runtime/engine/transactions/branch_work.h"

#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"
#include "runtime/engine/commits.h"
#include "runtime/engine/settlement.h"
#include "runtime/engine/suspects.h"
#include "runtime/engine/undeliverable.h"

/* ---- Taking it over */

static uint64_t size_of(const Twohop__Wire__Step__Commit *work) {
    uint64_t size = 0;
    for (size_t index = 0; index < work->n_messages; index++)
        size += work->messages[index]->payload.len;
    return size;
}

/* All of it has to fit into the one turn that decides it. */
static bool check_limits(hop_branch branch, const Twohop__Wire__Step__Commit *work,
                         hop_error *error) {
    const Twohop__Store__XaBranch *record = branch.record;
    return (record->received_count + work->n_acknowledged <= HOP_MAX_BATCH_COUNT &&
            record->sent_count + work->n_messages <= HOP_MAX_BATCH_COUNT &&
            record->sent_size + size_of(work) <= HOP_MAX_UNIT_SENDS_SIZE) ||
           hop_error_set(error, HOP_INVALID,
                         "the branch is past its limit of %d messages each way, and %s of sends",
                         HOP_MAX_BATCH_COUNT, hop_format_size(HOP_MAX_UNIT_SENDS_SIZE).text);
}

static void lock(hop_turn *turn, hop_branch branch, uint64_t token) {
    if (hop_commit_end_delivery(turn, token) == NULL)
        return;
    const hop_dispatch *dispatch = hop_dispatches_find(&turn->engine->dispatches, token);
    hop_queue *queue = turn->engine->listeners[dispatch->destination].queue;
    hop_message *message = hop_queue_read(queue, turn->transaction, dispatch->slot);
    if (message == NULL)
        return;
    hop_suspect_acquit(message);
    hop_queue_lock(queue, turn->transaction, dispatch->slot, message, branch.number);
    branch.record->received_count++;
}

static void withhold(hop_turn *turn, hop_branch branch, const hop_planned_send *planned) {
    if (planned->parcel.is_for_nobody) {
        hop_turn_send(turn, planned->entrance->queue, &planned->parcel);
        return;
    }
    hop_message message = hop_turn_make_message(turn, &planned->parcel);
    hop_withheld send = TWOHOP__STORE__WITHHELD__INIT;
    send.destination = (char *)planned->entrance->destination->name;
    send.message = &message;
    send.delay_ms = planned->parcel.delay_ms;
    send.expires_ms = planned->parcel.terms == NULL ? 0 : planned->parcel.terms->expires_ms;
    hop_branch_withhold(turn->transaction, branch, &send);
}

bool hop_branch_take_work(hop_turn *turn, hop_branch branch, const hop_lease *lease,
                          const Twohop__Wire__Step__Commit *work, hop_error *error) {
    const hop_planned_send *sends =
        check_limits(branch, work, error) ? hop_commit_plan(turn, lease, work, error) : NULL;
    if (sends == NULL)
        return false;
    for (size_t index = 0; index < work->n_acknowledged; index++)
        lock(turn, branch, work->acknowledged[index]);
    for (size_t index = 0; index < work->n_messages; index++)
        withhold(turn, branch, &sends[index]);
    branch.record->sent_size += size_of(work);
    return true;
}

/* ---- Deciding it */

/* `failure` is NULL for a commit. A module that is stopped has no policy to charge a message by. */
static void unlock(hop_turn *turn, hop_queue *queue, hop_slot slot, hop_message *message,
                   const Twohop__Worker__Failure *failure) {
    hop_listener *listener = hop_listener_of(turn->engine, queue);
    if (failure == NULL) {
        hop_queue_remove(queue, turn->transaction, slot);
        hop_queue_amend(queue)->completed++;
        hop_message_forget(turn, message, HOP_STATE(RESOLVED));
    } else if (listener == NULL || hop_has_ended(listener)) {
        message->interrupted = true;
        hop_queue_postpone(queue, turn->transaction, slot, message, turn->now.tick + 1);
    } else {
        hop_turn_identify(turn, message);
        hop_settle_failure(turn, listener, slot, message, failure);
    }
}

static void unlock_all(hop_turn *turn, hop_branch branch, const Twohop__Worker__Failure *failure) {
    const hop_directory *directory = &turn->engine->directory;
    for (size_t index = 0; index < directory->count; index++) {
        hop_queue *queue = directory->queues[index];
        hop_slot slot = {0};
        for (hop_message *message; (message = hop_queue_next_locked(queue, turn->transaction,
                                                                    branch.number, &slot)) != NULL;)
            unlock(turn, queue, slot, message, failure);
    }
}

static void release(hop_turn *turn, const hop_withheld *send) {
    hop_queue *queue = hop_directory_follow(&turn->engine->directory, send->destination);
    hop_message *message = send->message;
    hop_message_arrive(message, turn->now.wall_ms);
    if (send->expires_ms != 0)
        message->expiry_tick = turn->now.tick + send->expires_ms;
    if (queue == NULL) /* It was a temporary one. */
        hop_message_forget(turn, message, HOP_STATE(DISCARDED));
    else if (hop_queue_record_of(queue)->retired)
        hop_undeliverable_as_removed(turn, queue, message);
    else if (send->delay_ms != 0)
        hop_queue_schedule(queue, turn->transaction, message, turn->now.tick + send->delay_ms);
    else
        hop_queue_append(queue, turn->transaction, message);
}

/* One without a message has been lost to damage, and the log has told of that. */
void hop_branch_commit_work(hop_turn *turn, hop_branch branch) {
    unlock_all(turn, branch, NULL);
    for (const hop_withheld *send; (send = hop_branch_pop_withheld(turn->transaction, branch));)
        if (send->message != NULL)
            release(turn, send);
}

void hop_branch_undo_work(hop_turn *turn, hop_branch branch, Twohop__Reason reason,
                          const char *error) {
    Twohop__Worker__Failure failure = TWOHOP__WORKER__FAILURE__INIT;
    failure.reason = reason;
    failure.error = hop_field_of_bytes(hop_bytes_of_text(error));
    failure.cause = failure.error;
    unlock_all(turn, branch, &failure);
    for (const hop_withheld *send; (send = hop_branch_pop_withheld(turn->transaction, branch));)
        if (send->message != NULL)
            hop_message_forget(turn, send->message, HOP_STATE(DISCARDED));
}
