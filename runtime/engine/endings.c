#include "runtime/engine/endings.h"

#include "runtime/engine/remedy.h"
#include "runtime/engine/undeliverable.h"
#include "runtime/instances/timers.h"
#include "runtime/instances/tracking.h"

#define MOST_CLEARED_AT_ONCE 1024
/* Among the leftovers, for the message whose turn it was, wherever that lay. */
#define FIRST_PLACE 0

void hop_instance_cancel(hop_turn *turn, const hop_line *line, uint64_t timer) {
    const hop_message *message =
        hop_timer_withdraw(line->queue, turn->transaction, line->record->instance->number, timer);
    if (message != NULL)
        hop_message_forget(turn, message, HOP_STATE(DISCARDED));
}

/* Those that a full turn leaves are dropped as they fall due. */
static void cancel_all(hop_turn *turn, const hop_line *line) {
    uint64_t timer = 0;
    while (!hop_turn_is_full(turn) &&
           hop_timer_next(turn->transaction, line->record->instance->number, &timer) != NULL)
        hop_instance_cancel(turn, line, timer);
}

static bool is_left_over(const Twohop__Store__Clearing *clearing, hop_lined lined) {
    return lined.message != NULL && lined.position < clearing->end_position &&
           !(clearing->ends_at_start && lined.message->starts);
}

static void clear_one(hop_turn *turn, const hop_line *line, hop_lined lined, uint64_t place) {
    const Twohop__Store__Clearing *clearing = line->record->clearing;
    hop_queue_withdraw(line->queue, turn->transaction, lined.position, lined.message);
    if (!clearing->discards && lined.message->timer == 0)
        hop_leftover_keep(turn->transaction, clearing->instance, place, lined.message);
    hop_message_discard(turn, line->queue, lined.message, "its instance has ended");
}

void hop_leftovers_clear(hop_turn *turn, hop_line *line) {
    for (size_t count = 0; count < MOST_CLEARED_AT_ONCE; count++) {
        hop_lined next = hop_line_waiting(line, 0);
        if (!is_left_over(line->record->clearing, next)) {
            line->record->clearing = NULL;
            return;
        }
        clear_one(turn, line, next, FIRST_PLACE + 1 + next.position);
        if (hop_turn_is_full(turn))
            return;
    }
}

/* A full turn may have left timers in the line, which do not count. */
static bool leaves_messages(const hop_line *line) {
    hop_lined next = hop_line_waiting(line, 0);
    while (is_left_over(line->record->clearing, next) && next.message->timer != 0)
        next = hop_line_waiting(line, next.position + 1);
    return is_left_over(line->record->clearing, next);
}

static hop_instance *detach(hop_turn *turn, hop_line *line, hop_standing standing) {
    hop_instance *instance = line->record->instance;
    cancel_all(turn, line);
    line->record->instance = NULL;
    instance->standing = standing;
    return instance;
}

static Twohop__Store__Clearing *begin_clearing(hop_turn *turn, hop_line *line,
                                               const hop_instance *instance) {
    Twohop__Store__Clearing *clearing =
        hop_arena_message(turn->arena, &twohop__store__clearing__descriptor);
    clearing->instance = instance->number;
    clearing->end_position = hop_queue_record_of(line->queue)->next_position;
    line->record->clearing = clearing;
    return clearing;
}

void hop_instance_complete(hop_turn *turn, hop_line *line, bool discards) {
    hop_instance *instance = detach(turn, line, HOP_STANDING(COMPLETED));
    Twohop__Store__Clearing *clearing = begin_clearing(turn, line, instance);
    clearing->ends_at_start = true;
    clearing->discards = discards;
    if (!discards && leaves_messages(line)) {
        instance->standing = HOP_STANDING(ZOMBIE);
        hop_log_line note = {.level = HOP_LEVEL_WARNING,
                             .event = "zombie",
                             .destination = hop_queue_record_of(line->queue)->name};
        hop_turn_note(turn, note, NULL, "the instance of key %s has completed, and left messages",
                      line->record->key);
    }
    hop_leftovers_clear(turn, line);
    hop_tracking_add(line, instance, turn->now);
}

/* The line is saved first, since discarding the event looks at it. */
static void keep_holder(hop_turn *turn, hop_line *line) {
    hop_event *event = hop_events_get(turn->transaction, line->record->holder);
    line->record->holder = 0;
    if (event == NULL || event->state != HOP_STATE(OPEN))
        return;
    hop_line_save(line);
    hop_leftover_keep(turn->transaction, line->record->instance->number, FIRST_PLACE,
                      event->message);

    hop_order order = TWOHOP__REMEDY__ORDER__INIT;
    order.action = HOP_ACTION(DISCARD);
    hop_remedy remedy = {.order = &order, .who = line->record->instance->changed_by};
    hop_error error;
    if (!hop_remedy_apply(turn, &remedy, event, NULL, &error))
        hop_transaction_remark(turn->transaction, hop_arena_printf(turn->arena, "%s", error.text));
}

void hop_instance_terminate(hop_turn *turn, hop_line *line) {
    if (line->record->holder != 0)
        keep_holder(turn, line);
    begin_clearing(turn, line, line->record->instance);
    hop_lined front = hop_line_front(line);
    if (front.message != NULL)
        clear_one(turn, line, front, FIRST_PLACE);
    line->record->has_front = false;

    hop_instance *instance = detach(turn, line, HOP_STANDING(TERMINATED));
    hop_leftovers_clear(turn, line);
    hop_tracking_add(line, instance, turn->now);
}

void hop_instance_drop(hop_turn *turn, hop_line *line) {
    hop_instance *instance = detach(turn, line, HOP_STANDING(TERMINATED));
    instance->error = "its starting message has gone without succeeding";
    hop_tracking_add(line, instance, turn->now);
}
