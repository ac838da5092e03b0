#include "runtime/engine/line_flow.h"

#include "runtime/engine/endings.h"
#include "runtime/engine/sorting.h"
#include "runtime/instances/timers.h"

void hop_line_give_turn(hop_turn *turn, hop_line *line, hop_lined lined, uint64_t tick) {
    Twohop__Store__Line *record = line->record;
    if (lined.message->starts && record->instance == NULL)
        record->instance = hop_instance_new(turn->transaction, turn->now);
    hop_line_call_up(line, lined, tick);
}

/* While there is no instance, a starting message overtakes those that wait for one. */
static void call_next(hop_turn *turn, hop_line *line, uint64_t tick) {
    bool awaits_start = line->record->instance == NULL;
    hop_lined next = awaits_start ? hop_line_first_starter(line) : (hop_lined){0};
    if (next.message == NULL)
        next = hop_line_waiting(line, 0);
    if (next.message != NULL)
        hop_line_give_turn(turn, line, next, tick);
    line->record->is_unsure = false;
}

static void carry_out_pending(hop_turn *turn, hop_line *line) {
    hop_instance *instance = line->record->instance;
    if (instance == NULL || instance->pending == HOP_PENDING(NOTHING))
        return;
    bool terminates = instance->pending == HOP_PENDING(TERMINATE);
    instance->pending = HOP_PENDING(NOTHING);
    if (terminates)
        hop_instance_terminate(turn, line);
    else if (instance->standing == HOP_STANDING(RUNNING))
        hop_line_stop(line, HOP_STANDING(SUSPENDED));
}

void hop_line_move_on(hop_turn *turn, hop_line *line) {
    carry_out_pending(turn, line);
    if (!hop_line_is_stopped(line) && !line->record->has_front)
        call_next(turn, line, HOP_READY_TICK);
    hop_line_save(line);
}

bool hop_lines_clear_on(hop_turn *turn, hop_queue *queue) {
    hop_line line;
    if (!hop_line_first_clearing(queue, turn->transaction, &line))
        return false;
    if (line.record->clearing != NULL)
        hop_leftovers_clear(turn, &line);
    hop_line_move_on(turn, &line);
    return true;
}

void hop_line_stop(hop_line *line, hop_standing standing) {
    hop_lined front = hop_line_front(line);
    if (front.message != NULL)
        hop_line_hold_back(line, front);
    line->record->instance->standing = standing;
    hop_line_save(line);
}

static void let_run(hop_instance *instance) {
    if (instance == NULL || instance->standing == HOP_STANDING(NOT_RESUMABLE))
        return;
    instance->standing = HOP_STANDING(RUNNING);
    instance->error = "";
}

void hop_line_restart(hop_turn *turn, hop_line *line, uint64_t tick) {
    let_run(line->record->instance);
    hop_lined front = hop_line_front(line);
    if (front.message != NULL)
        hop_line_give_turn(turn, line, front, tick);
    else
        call_next(turn, line, tick);
    hop_line_save(line);
}

/* What follows a starting message that has never succeeded must not meet an empty state. */
static void go_on_without_front(hop_turn *turn, hop_line *line) {
    hop_instance *instance = line->record->instance;
    line->record->has_front = false;
    if (instance != NULL)
        instance->passed = 0;
    if (instance != NULL && instance->steps == 0 && instance->pending != HOP_PENDING(TERMINATE) &&
        instance->standing != HOP_STANDING(NOT_RESUMABLE))
        hop_instance_drop(turn, line);
    hop_line_move_on(turn, line);
}

/* Returns whether the message was at the front of a line, which is then open. */
static bool see_out(hop_turn *turn, hop_queue *queue, hop_lined gone, hop_line *line) {
    const hop_message *message = gone.message;
    if (message->timer != 0 && hop_timer_stands(turn->transaction, message))
        hop_timer_forget(turn->transaction, message->instance, message->timer);
    if (!hop_message_is_in_line(message))
        return false;
    *line = hop_line_open(queue, turn->transaction, message->key);
    return hop_line_has_in_front(line, gone.position);
}

void hop_line_note_gone(hop_turn *turn, hop_queue *queue, hop_lined gone) {
    hop_line line;
    if (see_out(turn, queue, gone, &line))
        go_on_without_front(turn, &line);
}

static bool is_open_event(hop_turn *turn, const hop_message *message) {
    const hop_event *event = hop_events_get(turn->transaction, message->id_number);
    return event != NULL && event->state == HOP_STATE(OPEN);
}

static bool holds_key(const hop_listener *listener, const hop_line *line,
                      const hop_message *message, Twohop__Reason reason) {
    const hop_ordering *ordering = listener->destination->ordering;
    if (ordering == NULL || reason == TWOHOP__REASON__EXPIRED || reason == TWOHOP__REASON__UNROUTED)
        return false;
    if (ordering->state_type != NULL &&
        (line->record->instance == NULL || hop_is_stray(listener, message)))
        return false;
    return message->is_aborted || !ordering->skips_failures;
}

void hop_line_note_failed(hop_turn *turn, const hop_listener *listener, hop_lined gone,
                          hop_downfall why) {
    hop_line line;
    if (!see_out(turn, listener->queue, gone, &line))
        return;
    if (!holds_key(listener, &line, gone.message, why.reason) ||
        !is_open_event(turn, gone.message)) {
        go_on_without_front(turn, &line);
        return;
    }

    line.record->has_front = false;
    line.record->holder = gone.message->id_number;
    hop_instance *instance = line.record->instance;
    if (instance != NULL) {
        instance->standing =
            gone.message->is_aborted ? HOP_STANDING(NOT_RESUMABLE) : HOP_STANDING(SUSPENDED);
        instance->error = (char *)why.error;
    }
    hop_line_move_on(turn, &line);
}

void hop_line_release(hop_turn *turn, hop_line *line) {
    line->record->holder = 0;
    let_run(line->record->instance);
    go_on_without_front(turn, line);
}

void hop_line_take_back(hop_turn *turn, hop_line *line, uint64_t tick) {
    hop_lined returned = {.position = hop_queue_record_of(line->queue)->next_position - 1};
    returned.message = hop_queue_at(line->queue, turn->transaction, returned.position);
    if (returned.message == NULL)
        return;
    returned.message->lined_tick = turn->now.tick;
    line->record->holder = 0;
    let_run(line->record->instance);
    hop_line_give_turn(turn, line, returned, tick);
    hop_line_save(line);
}
