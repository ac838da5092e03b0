#include "runtime/engine/steering.h"

#include "runtime/engine/endings.h"
#include "runtime/engine/line_flow.h"
#include "runtime/engine/remedy.h"
#include "runtime/instances/tracking.h"
#include "runtime/recovery/audit.h"

static bool is_locked(hop_lined front) {
    return front.message != NULL && hop_tick_is_locked(front.message->retry_tick);
}

/* Nothing of a stopped module is out, whatever a crash has left, but what a transaction has. */
hop_phase hop_phase_of(const hop_turn *turn, hop_line *line, const hop_instance *instance) {
    hop_phase phase = hop_instance_phase(instance);
    if (phase != HOP_PHASE_NONE)
        return phase;
    hop_lined front = hop_line_front(line);
    if (front.message == NULL)
        return HOP_PHASE_DEHYDRATED;

    const hop_listener *listener = hop_listener_of(turn->engine, line->queue);
    if (is_locked(front) ||
        (listener != NULL && hop_queue_is_taken(line->queue, front.position, front.message)))
        return HOP_PHASE_ACTIVE;
    uint64_t tick = front.message->retry_tick;
    bool is_later = (tick > turn->now.tick && tick < HOP_LINED_TICK) ||
                    (listener != NULL && hop_is_closed(listener));
    return is_later ? HOP_PHASE_SCHEDULED : HOP_PHASE_READY;
}

/* Resubmitting the event that holds the line is what resumes it. The line is open again afterwards.
 */
static bool resume(hop_turn *turn, hop_line *line, const char *who, hop_error *error) {
    hop_event *event =
        line->record->holder == 0 ? NULL : hop_events_get(turn->transaction, line->record->holder);
    if (event == NULL || event->state != HOP_STATE(OPEN)) {
        line->record->holder = 0;
        hop_line_restart(turn, line, HOP_RESUMED_TICK);
        return true;
    }

    if (event->message->is_abandoned) {
        const char *id = hop_turn_id_of(turn, event->message);
        return hop_error_set(
            error, HOP_CONFLICT,
            "its failed event is a request whose caller has been told that it "
            "failed. Go on without it, with \"twohop failed discard %s\"; or run it "
            "all the same, with \"twohop failed resubmit %s --force\"",
            id, id);
    }
    hop_order order = TWOHOP__REMEDY__ORDER__INIT;
    order.action = HOP_ACTION(RESUBMIT);
    if (!hop_remedy_apply(turn, &(hop_remedy){.order = &order, .who = who}, event, NULL, error))
        return false;
    *line = hop_line_open(line->queue, turn->transaction, line->record->key);
    return true;
}

/* What has arrived since it stopped is not at the front before the restart. */
static void pass_breakpoint(hop_turn *turn, hop_line *line) {
    hop_line_restart(turn, line, HOP_READY_TICK);
    hop_lined front = hop_line_front(line);
    if (front.message != NULL)
        line->record->instance->passed = front.message->id_number;
}

static void enter(hop_turn *turn, hop_line *line, hop_phase phase) {
    hop_instance *instance = line->record->instance;
    switch (phase) {
    case HOP_PHASE_PENDING_SUSPEND:
        instance->pending = HOP_PENDING(SUSPEND);
        break;
    case HOP_PHASE_PENDING_TERMINATE:
        instance->pending = HOP_PENDING(TERMINATE);
        break;
    case HOP_PHASE_SUSPENDED:
        hop_line_stop(line, HOP_STANDING(SUSPENDED));
        break;
    case HOP_PHASE_IN_BREAKPOINT:
        hop_line_stop(line, HOP_STANDING(IN_BREAKPOINT));
        break;
    case HOP_PHASE_TERMINATED:
        hop_instance_terminate(turn, line);
        hop_line_move_on(turn, line);
        break;
    default:
        break;
    }
    hop_line_save(line);
}

static void record(hop_turn *turn, const hop_line *line, hop_steer steer, const char *who) {
    const char *destination = hop_queue_record_of(line->queue)->name;
    hop_audit_entry entry = hop_audit_entry_of(who, hop_steer_name(steer), destination);
    entry.details = hop_arena_printf(turn->arena, "the instance of key %s", line->record->key);
    hop_audit_add(turn->transaction, &entry, turn->now);
    hop_log_line note = {.level = HOP_LEVEL_INFO, .event = "steer", .destination = destination};
    hop_turn_note(turn, note, NULL, "%s of %s, by %s", entry.action, entry.details, who);
}

bool hop_steer_instance(hop_turn *turn, hop_line *line, hop_instance *instance, hop_steer steer,
                        const char *who, hop_error *error) {
    hop_phase phase = hop_phase_of(turn, line, instance);
    if (!hop_phase_check(phase, steer, error))
        return false;
    if (steer == HOP_STEER_ATTACH)
        return true;
    if (phase == HOP_PHASE_SUSPENDED && steer != HOP_STEER_TERMINATE &&
        !resume(turn, line, who, error))
        return false;

    if (phase == HOP_PHASE_ZOMBIE) {
        instance->changed_by = (char *)who;
        hop_tracking_terminate_zombie(line, instance, turn->now);
    } else if (line->record->instance != NULL) {
        line->record->instance->changed_by = (char *)who;
        if (steer == HOP_STEER_CONTINUE)
            pass_breakpoint(turn, line);
        enter(turn, line, hop_phase_after(phase, steer));
    }
    record(turn, line, steer, who);
    return true;
}

/* Returns whether more is left. A step that has been decided still has to end first. */
static bool carry_out_pending(hop_turn *turn, hop_queue *queue) {
    hop_line line = {0};
    while (hop_line_next_pending(queue, turn->transaction, line.id, &line)) {
        if (hop_queue_record_of(queue)->locked > 0 && is_locked(hop_line_front(&line)))
            continue;
        hop_line_move_on(turn, &line);
        if (hop_turn_is_full(turn) || line.saved.is_clearing)
            return true;
    }
    return false;
}

bool hop_steering_catch_up(hop_turn *turn) {
    const hop_directory *directory = &turn->engine->directory;
    for (size_t index = 0; index < directory->count; index++) {
        hop_queue *queue = directory->queues[index];
        if (hop_lines_clear_on(turn, queue) ||
            (hop_queue_record_of(queue)->line_space != 0 && carry_out_pending(turn, queue)))
            return true;
    }
    return false;
}
