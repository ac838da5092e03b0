#include "runtime/engine/sorting.h"

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/engine/line_flow.h"
#include "runtime/engine/settlement.h"
#include "runtime/instances/timers.h"
#include "runtime/schema/payload.h"
#include "runtime/schema/service.h"

/* Returns NULL without a `key`, or for an operation that the service lacks. */
static const hop_keyed_operation *find_keyed(const hop_listener *listener, const char *name) {
    const hop_service_type *service = listener->target->service;
    const hop_keyed_operation *operations = listener->destination->ordering->operations;
    for (size_t index = 0; operations != NULL && index < service->operation_count; index++)
        if (hop_text_equals(service->operations[index].name, name))
            return &operations[index];
    return NULL;
}

bool hop_starts_instance(const hop_listener *listener, const hop_message *message) {
    const hop_keyed_operation *keyed = find_keyed(listener, message->operation);
    return keyed != NULL && keyed->starts && message->instance == 0;
}

bool hop_key_in_payload(const hop_listener *listener, const char *operation, hop_bytes payload,
                        hop_arena *arena, const char **key) {
    const hop_keyed_operation *keyed = find_keyed(listener, operation);
    *key = NULL;
    return keyed != NULL &&
           (keyed->key.step_count == 0 || hop_key_field_read(&keyed->key, payload, arena, key));
}

/* Returns NULL. */
static const char *explain_malformed(const hop_listener *listener, const hop_message *message,
                                     hop_bytes payload, hop_arena *arena, hop_downfall *why) {
    hop_error error = {.text = "its key does not decode"};
    const hop_operation_type *operation =
        hop_service_find(listener->target->service, message->operation, &error);
    bool is_told =
        operation == NULL || !hop_payload_check(hop_type_layout(operation->input), payload, &error);
    why->reason = operation == NULL ? TWOHOP__REASON__SELECTOR : TWOHOP__REASON__DECODE;
    why->error = is_told ? hop_text_keep(arena, error.text) : "its key does not decode";
    return NULL;
}

static const char *check_key(const char *key, const hop_key_field *field, hop_arena *arena,
                             hop_downfall *why) {
    if (key == NULL && hop_key_field_defaults_to_zero(field))
        return "0";
    if (key != NULL && strlen(key) <= HOP_MAX_KEY_LENGTH)
        return key;

    why->reason = key == NULL ? TWOHOP__REASON__UNROUTED : TWOHOP__REASON__REJECTED;
    if (field->step_count == 0)
        why->error = "its operation has no key in the descriptor, so only a timer can call it";
    else if (key == NULL)
        why->error = hop_arena_printf(arena, "it has no key: field \"%s\" is empty", field->path);
    else
        why->error = hop_arena_printf(arena, "its key, field \"%s\", is past the limit of %d bytes",
                                      field->path, HOP_MAX_KEY_LENGTH);
    return NULL;
}

const char *hop_key_of_message(const hop_listener *listener, hop_turn *turn,
                               const hop_message *message, hop_downfall *why) {
    if (listener->destination->ordering->operations == NULL)
        return "";
    if (message->is_bound)
        return message->key;

    hop_bytes payload = hop_message_payload(turn->transaction, message);
    *why = (hop_downfall){.reason = TWOHOP__REASON__DECODE,
                          .error = hop_message_damage(message, payload, turn->arena)};
    const char *key = NULL;
    if (why->error != NULL)
        return NULL;
    if (!hop_key_in_payload(listener, message->operation, payload, turn->arena, &key))
        return explain_malformed(listener, message, payload, turn->arena, why);
    return check_key(key, &find_keyed(listener, message->operation)->key, turn->arena, why);
}

bool hop_drop_withdrawn_timer(hop_turn *turn, const hop_line *line, hop_slot slot,
                              hop_message *message) {
    const hop_instance *instance = line->record->instance;
    if (message->timer == 0 || (instance != NULL && instance->number == message->instance &&
                                hop_timer_stands(turn->transaction, message)))
        return false;
    hop_queue_remove(line->queue, turn->transaction, slot);
    hop_message_forget(turn, message, HOP_STATE(DISCARDED));
    hop_line_note_gone(turn, line->queue, (hop_lined){message, slot.position});
    return true;
}

static bool is_overtaken(const hop_line *line, hop_lined front, const hop_message *newcomer) {
    return newcomer->starts && line->record->instance == NULL && front.message != NULL &&
           !hop_queue_is_taken(line->queue, front.position, front.message);
}

static void join(hop_turn *turn, hop_line *line, hop_lined newcomer) {
    if (!line->record->has_front && !hop_line_is_stopped(line) && !line->record->is_unsure) {
        hop_line_give_turn(turn, line, newcomer, HOP_READY_TICK);
        hop_line_save(line);
        return;
    }

    hop_line_hold_back(line, newcomer);
    hop_lined front = hop_line_front(line);
    if (is_overtaken(line, front, newcomer.message)) {
        hop_line_hold_back(line, front);
        line->record->has_front = false;
    }
    if (!line->record->has_front && !hop_line_is_stopped(line))
        hop_line_move_on(turn, line);
}

void hop_sort_one(hop_listener *listener, hop_turn *turn, hop_slot slot, hop_message *message) {
    hop_downfall why = {0};
    const char *key = hop_key_of_message(listener, turn, message, &why);
    if (key == NULL) {
        hop_settle_for_good(turn, listener, slot, message, why.reason, why.error);
        return;
    }
    hop_line line = hop_line_open(listener->queue, turn->transaction, key);
    if (hop_drop_withdrawn_timer(turn, &line, slot, message))
        return;

    message->key = (char *)key;
    message->starts = hop_starts_instance(listener, message);
    message->lined_tick = turn->now.tick;
    if (message->timer != 0)
        hop_timer_note_position(turn->transaction, message, slot.position);
    join(turn, &line, (hop_lined){message, slot.position});
}

/* Even a full turn sorts one message, as it takes one. */
void hop_sort(hop_listener *listener, hop_turn *turn, size_t step_limit) {
    for (size_t step = 0; step < step_limit && hop_has_unsorted(listener); step++) {
        hop_slot slot = {0};
        hop_message *message = hop_queue_take_untried(listener->queue, turn->transaction, &slot);
        if (message != NULL)
            hop_sort_one(listener, turn, slot, message);
        if (hop_turn_is_full(turn))
            return;
    }
}
