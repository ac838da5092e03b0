#include "runtime/engine/line_deployment.h"

#include "runtime/base/bounds.h"
#include "runtime/engine/endings.h"
#include "runtime/instances/line.h"
#include "runtime/instances/timers.h"

static bool has_lines(const hop_queue *queue) {
    return queue != NULL && (hop_queue_record_of(queue)->lines > 0 ||
                             hop_queue_record_of(queue)->stopped_instances > 0);
}

static bool check_rename(const hop_directory *directory, const hop_destination_model *heir,
                         hop_error *error) {
    const char *owner = has_lines(hop_directory_find(directory, heir->name)) ? heir->name : NULL;
    for (size_t index = 0; index < heir->former_name_count; index++) {
        const char *name = heir->former_names[index];
        if (!has_lines(hop_directory_find(directory, name)))
            continue;
        if (owner != NULL)
            return hop_error_set(error, HOP_CONFLICT,
                                 "renamed_from would merge %s and %s, which both have instances or "
                                 "keys in use. Let those of one end first",
                                 owner, name);
        owner = name;
    }
    return true;
}

bool hop_lines_check_renames(const hop_engine *engine, hop_error *error) {
    for (size_t index = 0; index < engine->assembly->destination_count; index++)
        if (!check_rename(&engine->directory, &engine->assembly->destinations[index], error))
            return false;
    return true;
}

void hop_lines_inherit(hop_queue *heir, hop_queue *former) {
    if (hop_queue_record_of(heir)->line_space != 0 && !has_lines(former))
        return;
    hop_queue_record *from = hop_queue_amend(former);
    hop_queue_record *to = hop_queue_amend(heir);
    to->line_space = from->line_space;
    to->lines = from->lines;
    to->instances = from->instances;
    to->stopped_instances = from->stopped_instances;
    to->breakpoints = from->breakpoints;
    to->state_type = from->state_type;
    /* Its messages keep their ticks, and no new position can be mistaken for an old front. */
    to->next_ready = hop_max(to->next_ready, from->next_ready);
    to->next_position = hop_max(to->next_position, from->next_position);
    from->line_space = 0;
    from->lines = 0;
    from->instances = 0;
    from->stopped_instances = 0;
}

void hop_lines_declare(hop_turn *turn, const hop_listener *listener) {
    const hop_ordering *ordering = listener->destination->ordering;
    if (ordering == NULL)
        return;
    hop_queue_record *record = hop_queue_amend(listener->queue);
    if (record->line_space == 0)
        record->line_space = hop_random_next(&turn->engine->random) | 1;
    if (ordering->state_type != NULL)
        record->state_type = (char *)ordering->state_type;
}

/* For one that is about to be appended to `heir`. */
static void keep_place(hop_turn *turn, hop_queue *heir, hop_lined moving) {
    uint64_t position = hop_queue_record_of(heir)->next_position;
    if (moving.message->timer != 0)
        hop_timer_note_position(turn->transaction, moving.message, position);
    hop_line line = hop_line_open(heir, turn->transaction, moving.message->key);
    if (!hop_line_has_in_front(&line, moving.position))
        return;
    line.record->front = position;
    hop_line_save(&line);
}

static void leave_line(hop_turn *turn, hop_queue *owner, hop_lined gone) {
    gone.message->retry_tick = 0;
    gone.message->lined_tick = 0;
    hop_line line = hop_line_open(owner, turn->transaction, gone.message->key);
    if (!hop_line_has_in_front(&line, gone.position))
        return;
    line.record->has_front = false;
    if (line.record->instance != NULL && line.record->instance->steps == 0)
        hop_instance_drop(turn, &line);
    hop_line_save(&line);
}

hop_message *hop_lines_evict(hop_turn *turn, hop_queue *retired) {
    hop_lined oldest = {0};
    oldest.message = hop_queue_peek(retired, turn->transaction, &oldest.position);
    if (oldest.message == NULL)
        return NULL;
    hop_queue_withdraw(retired, turn->transaction, oldest.position, oldest.message);
    if (!hop_message_is_in_line(oldest.message))
        return oldest.message;

    hop_queue *heir =
        hop_directory_resolve(&turn->engine->directory, hop_queue_record_of(retired)->number);
    if (heir == NULL || hop_queue_record_of(heir)->retired)
        leave_line(turn, heir == NULL ? retired : heir, oldest);
    else
        keep_place(turn, heir, oldest);
    return oldest.message;
}
