#include "runtime/engine/backup.h"

#include "runtime/base/bounds.h"
#include "runtime/destinations/links.h"
#include "runtime/destinations/requests.h"
#include "runtime/destinations/retry.h"
#include "runtime/engine/forwarder.h"
#include "runtime/engine/hold.h"
#include "runtime/engine/line_flow.h"
#include "runtime/engine/questions.h"
#include "runtime/engine/undeliverable.h"

static void follow_request(hop_turn *turn, hop_listener *backup, uint64_t id_number) {
    hop_request *request = hop_request_find(turn->transaction, id_number);
    if (request == NULL)
        return;
    request->position = hop_queue_record_of(backup->queue)->next_position;
    hop_request_save(turn->transaction, id_number, request);
    backup->awaited_tick = 0;
}

void hop_backup_take_over(hop_turn *turn, const hop_listener *listener, hop_slot slot,
                          hop_message *message) {
    hop_listener *backup = hop_internal_listener(turn->engine, listener->destination->backup);
    hop_queue_remove(listener->queue, turn->transaction, slot);
    hop_line_note_gone(turn, listener->queue, (hop_lined){message, slot.position});
    if (listener->forwarder != NULL && message->link_number != 0)
        hop_link_settle(turn->transaction, hop_forwarder_link(listener->forwarder),
                        message->link_number, message->id_number);
    if (message->is_request)
        follow_request(turn, backup, message->id_number);
    hop_message_arrive(message, turn->now.wall_ms);
    message->failed_in_epoch = 0;
    message->link_number = 0;
    hop_queue_append(backup->queue, turn->transaction, message);
    hop_log_line line = {
        .level = HOP_LEVEL_INFO, .event = "backup", .destination = listener->destination->name};
    hop_turn_note(turn, line, message, "taken over by %s", backup->destination->name);
}

bool hop_backup_stands_in(const hop_listener *listener, uint64_t tick) {
    if (!listener->destination->has_backup || !hop_is_held(listener, tick))
        return false;
    /* The failure that began the hold counts, and a probe that is still out does not. */
    uint64_t failures =
        hop_queue_record_of(listener->queue)->probe_count + (listener->in_flight == 0);
    return hop_retry_is_exhausted(listener->destination->retry, failures);
}

uint64_t hop_backup_next_tick(const hop_listener *listener) {
    const hop_queue *queue = listener->queue;
    return hop_min(hop_queue_next_retry(queue),
                   hop_min(hop_queue_next_ready(queue), hop_queue_next_untried(queue)));
}

/* Lines are left from when it kept order. */
static hop_message *take_next(hop_queue *queue, hop_turn *turn, hop_slot *slot) {
    if (hop_queue_next_ready(queue) == 0)
        return hop_queue_take_ready(queue, turn->transaction, slot);
    return hop_queue_next_retry(queue) <= turn->now.tick
               ? hop_queue_take_retry(queue, turn->transaction, turn->now.tick, slot)
               : hop_queue_take_untried(queue, turn->transaction, slot);
}

void hop_backup_relieve(hop_shift *work, size_t step_limit) {
    hop_listener *listener = work->listener;
    hop_turn *turn = work->turn;
    work->is_for_backup = true;
    for (size_t step = 0; step < step_limit; step++) {
        if (hop_backup_next_tick(listener) > turn->now.tick ||
            hop_undeliverable_blocker(turn->engine, listener) != NULL)
            break;
        hop_slot slot = {0};
        hop_message *message = take_next(listener->queue, turn, &slot);
        if (message != NULL)
            hop_shift_route(work, slot, message);
        if (hop_turn_is_full(turn))
            break;
    }
    work->is_for_backup = false;
}

bool hop_backup_locate(hop_turn *turn, const hop_listener *listener, const hop_inquiry *inquiry,
                       uint64_t *position) {
    const hop_listener *each = &turn->engine->listeners[inquiry->waiter.destination];
    *position = inquiry->position;
    if (!each->destination->has_backup)
        return each == listener;
    while (each != listener && each->destination->has_backup)
        each = hop_internal_listener(turn->engine, each->destination->backup);
    const hop_request *request =
        each == listener ? hop_request_find(turn->transaction, inquiry->waiter.awaited) : NULL;
    if (request == NULL)
        return false;
    *position = request->position;
    const hop_message *message = hop_queue_peek(listener->queue, turn->transaction, position);
    return message != NULL && message->id_number == inquiry->waiter.awaited;
}
