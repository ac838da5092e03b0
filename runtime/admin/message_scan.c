#include "runtime/admin/message_scan.h"

#include "runtime/admin/backouts.h"
#include "runtime/admin/message_states.h"
#include "runtime/base/text.h"
#include "runtime/engine/broker/inlet_state.h"
#include "runtime/engine/remedy.h"
#include "runtime/instances/tracking.h"
#include "runtime/store/counter.h"

#define MOST_IDS 256
#define WAITING_REST_MS 10

hop_queue *hop_admin_choose_queue(const hop_turn *turn, const char *name, hop_error *error) {
    if (hop_text_starts_with(name, HOP_BACKOUT_PREFIX)) {
        hop_backout_explain(turn->engine, name, error);
        return NULL;
    }
    if (!hop_text_equals(name, HOP_SYSTEM_FAILED_NAME))
        return hop_directory_choose(&turn->engine->directory, name, error);
    hop_error_set(error, HOP_INVALID,
                  HOP_SYSTEM_FAILED_NAME
                  " holds only failed events, and has commands of its own: \"twohop failed list\", "
                  "show, edit, resubmit and discard");
    return NULL;
}

static bool read_ids(hop_message_scan *scan, hop_error *error) {
    hop_selection *selection = &scan->selection;
    if (selection->n_ids > MOST_IDS)
        return hop_error_set(error, HOP_INVALID, "a request is past the limit of %d ids", MOST_IDS);
    char **texts = HOP_NEW_ARRAY(scan->turn->arena, char *, selection->n_ids);
    scan->ids = HOP_NEW_ARRAY(scan->turn->arena, hop_id, selection->n_ids);
    for (size_t index = 0; index < selection->n_ids; index++) {
        texts[index] = selection->ids[index];
        if (!hop_id_parse(texts[index], &scan->ids[index]))
            scan->ids[index] = (hop_id){0};
    }
    selection->ids = texts;
    scan->is_by_ids = selection->n_ids > 0;
    return true;
}

static bool read_filter(hop_message_scan *scan, const hop_errand *errand, hop_error *error) {
    const hop_selection *selection = &scan->selection;
    if (*selection->where == '\0')
        return true;
    scan->filter =
        hop_message_filter_parse(selection->where, &scan->types, &scan->is_sensitive, error);
    return scan->filter != NULL &&
           (!scan->is_sensitive ||
            hop_admin_allow_sensitive_filter(errand, selection->destination, selection->where,
                                             selection->end_id_number == 0, error));
}

/* What an instance has left would be listed, or saved, only in part. */
static bool check_cleared(const hop_message_scan *scan, hop_error *error) {
    if (scan->selection.instance == 0)
        return true;
    const Twohop__Store__Clearing *clearing =
        hop_line_open(scan->queue, scan->turn->transaction, scan->selection.key).record->clearing;
    return clearing == NULL || clearing->instance != scan->selection.instance ||
           hop_error_set(error, HOP_CONFLICT,
                         "the instance has only just ended, and its messages are still being "
                         "gathered. Try again in a moment");
}

static bool choose_source(hop_message_scan *scan, hop_error *error) {
    hop_selection *selection = &scan->selection;
    scan->inlet = hop_backout_named(scan->turn->engine, selection->destination);
    if (scan->inlet != NULL) {
        scan->queue = scan->inlet->listener->queue;
        return hop_backout_begin(scan, error);
    }
    scan->queue = hop_admin_choose_queue(scan->turn, selection->destination, error);
    if (scan->queue == NULL)
        return false;
    selection->destination = hop_queue_record_of(scan->queue)->name;
    if (selection->end_id_number == 0)
        selection->end_position = hop_queue_record_of(scan->queue)->next_position;
    return check_cleared(scan, error);
}

bool hop_message_scan_begin(hop_message_scan *scan, const hop_errand *errand,
                            const hop_selection *selection, hop_error *error) {
    static const hop_selection nothing = TWOHOP__ADMIN__SELECTION__INIT;
    hop_turn *turn = errand->turn;
    *scan = (hop_message_scan){.selection = selection == NULL ? nothing : *selection,
                               .turn = turn,
                               .types = hop_turn_types(turn)};
    if (!choose_source(scan, error) || !read_ids(scan, error) || !read_filter(scan, errand, error))
        return false;
    /* A stopped module loads the schema for each page, which must not use up the page's slice. */
    hop_event_types_service(&scan->types, scan->queue);
    scan->is_limited = scan->selection.limit != 0;
    if (scan->selection.end_id_number == 0) {
        uint64_t last_number = turn->last_message_number != 0
                                   ? turn->last_message_number
                                   : hop_counter_get(turn->transaction, HOP_COUNTER_MESSAGES);
        scan->selection.end_id_number = last_number + 1;
        scan->selection.began_ms = turn->now.wall_ms;
    }
    return true;
}

static hop_message *next_queued(hop_message_scan *scan, hop_found_message *found) {
    hop_selection *selection = &scan->selection;
    found->position = selection->position;
    hop_message *message = hop_queue_peek(scan->queue, scan->turn->transaction, &found->position);
    bool is_within = message != NULL && found->position < selection->end_position;
    selection->position = is_within ? found->position + 1 : selection->end_position;
    return is_within ? message : NULL;
}

/* Newcomers lie among the others, but last within their tick. To pass each tick's in one step is to
 * outrun them. */
static hop_message *next_scheduled(hop_message_scan *scan, hop_found_message *found) {
    hop_selection *selection = &scan->selection;
    found->due_tick = selection->due_tick;
    found->id_number = selection->id_number;
    hop_message *message = hop_queue_peek_scheduled(scan->queue, scan->turn->transaction,
                                                    &found->due_tick, &found->id_number);
    scan->has_ended = message == NULL;
    if (message == NULL)
        return NULL;
    bool is_newcomer = found->id_number >= selection->end_id_number;
    selection->due_tick = found->due_tick + is_newcomer;
    selection->id_number = is_newcomer ? 0 : found->id_number + 1;
    return is_newcomer ? NULL : message;
}

/* The front may lie anywhere in the queue, and comes first. */
static hop_lined next_of_line(hop_selection *selection, hop_line *line) {
    hop_lined front = hop_line_front(line);
    bool has_passed_front = selection->has_passed_front;
    selection->has_passed_front = true;
    if (!has_passed_front && front.message != NULL)
        return front;
    hop_lined next = hop_line_waiting(line, selection->position);
    if (next.message != NULL && hop_line_has_in_front(line, next.position))
        next = hop_line_waiting(line, next.position + 1);
    selection->position = next.position + 1;
    return next;
}

static void find_of_instance(hop_message_scan *scan, hop_found_message *found) {
    hop_selection *selection = &scan->selection;
    hop_transaction *transaction = scan->turn->transaction;
    hop_line line = hop_line_open(scan->queue, transaction, selection->key);
    if (line.record->instance != NULL && line.record->instance->number == selection->instance) {
        hop_lined next = next_of_line(selection, &line);
        found->message = next.message;
        found->position = next.position;
    } else if (hop_tracking_get(&line, selection->instance) != NULL) {
        found->message = hop_leftover_next(transaction, selection->instance, &selection->position);
        found->is_left_over = true;
        selection->position++;
    }
    scan->has_ended = found->message == NULL;
}

static hop_message_state state_of(const hop_message_scan *scan, const hop_found_message *found) {
    if (found->arrival != NULL)
        return HOP_MESSAGE_READY;
    if (found->is_left_over)
        return HOP_MESSAGE_NOT_RESUMABLE;
    if (found->due_tick != 0)
        return HOP_MESSAGE_SCHEDULED;
    return hop_message_state_of(scan->turn, scan->queue,
                                (hop_lined){found->message, found->position});
}

/* Takes the message's id off those that are yet to be found, however often it is there. */
static bool tick_off(hop_message_scan *scan, const hop_message *message) {
    hop_selection *selection = &scan->selection;
    size_t former_count = selection->n_ids;
    selection->n_ids = 0;
    for (size_t index = 0; index < former_count; index++) {
        hop_id id = scan->ids[index];
        if (id.number != 0 && id.number == message->id_number && id.run == message->id_run)
            continue;
        scan->ids[selection->n_ids] = id;
        selection->ids[selection->n_ids++] = selection->ids[index];
    }
    scan->has_ended = selection->n_ids == 0;
    return selection->n_ids < former_count;
}

bool hop_message_scan_step(hop_message_scan *scan, hop_found_message *found) {
    hop_selection *selection = &scan->selection;
    *found = (hop_found_message){0};
    if (scan->inlet != NULL)
        hop_backout_step(scan, found);
    else if (selection->instance != 0)
        find_of_instance(scan, found);
    else if (selection->position < selection->end_position)
        found->message = next_queued(scan, found);
    else
        found->message = next_scheduled(scan, found);
    if (found->message == NULL || (scan->is_by_ids && !tick_off(scan, found->message)))
        return false;
    found->facts =
        hop_message_facts_of(&scan->types, scan->queue, found->message, state_of(scan, found));
    if (scan->filter != NULL &&
        !hop_message_matches(&found->facts, scan->filter, &scan->types, selection->began_ms))
        return false;
    if (selection->limit != 0 && --selection->limit == 0) {
        scan->has_ended = true;
        selection->n_ids = 0;
    }
    return true;
}

hop_selection *hop_message_scan_rest(const hop_message_scan *scan) {
    if (scan->has_ended)
        return NULL;
    hop_arena *arena = scan->turn->arena;
    return hop_arena_unpack(arena, scan->selection.base.descriptor,
                            hop_arena_pack(arena, &scan->selection.base));
}

void hop_message_scan_end_page(const hop_message_scan *scan, hop_errand *errand, uint64_t rest_ms) {
    errand->rest_ms = scan->is_waiting ? WAITING_REST_MS : rest_ms;
    if (scan->inlet != NULL)
        errand->remark = hop_backout_remark(scan);
}

void hop_message_scan_refuse_missing(const hop_message_scan *scan,
                                     Twohop__Remedy__Refusal ***refusals, size_t *count) {
    const hop_selection *selection = &scan->selection;
    for (size_t index = 0; scan->has_ended && index < selection->n_ids; index++) {
        hop_error error;
        hop_error_set(
            &error, HOP_INVALID,
            "%s has no message \"%.64s\". \"twohop messages list %s\" shows those that it has",
            selection->destination, selection->ids[index], selection->destination);
        HOP_PUSH(scan->turn->arena, (*refusals), (*count),
                 hop_refusal_of(scan->turn, selection->ids[index], &error));
    }
}

const char *hop_message_scan_describe(const hop_message_scan *scan) {
    hop_arena *arena = scan->turn->arena;
    const char *where = scan->selection.where;
    const char *which = scan->is_limited ? "the first" : "all";
    if (scan->filter == NULL)
        return which;
    return hop_arena_printf(arena, "%s where %s", which,
                            scan->is_sensitive ? hop_filter_mask(where, arena) : where);
}
