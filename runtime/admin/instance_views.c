#include "runtime/admin/instance_views.h"

#include "runtime/base/hint.h"
#include "runtime/base/text.h"
#include "runtime/engine/steering.h"
#include "runtime/instances/timers.h"
#include "runtime/instances/tracking.h"
#include "runtime/recovery/audit.h"

#include <inttypes.h>
#include <stdlib.h>

#define MOST_TIMERS 100

hop_queue *hop_admin_choose_component(const hop_turn *turn, const char *component,
                                      hop_error *error) {
    const hop_directory *directory = &turn->engine->directory;
    hop_hint hint = {.wanted = component};
    for (size_t index = 0; index < directory->count; index++) {
        const hop_queue_record *record = hop_queue_record_of(directory->queues[index]);
        if (!hop_queue_has_instances(directory->queues[index]))
            continue;
        if (hop_text_equals(record->component, component) ||
            hop_text_equals(record->name, component))
            return directory->queues[index];
        hop_hint_offer(&hint, record->component);
    }
    hop_error_set(error, HOP_INVALID, "no component called \"%.128s\" has instances. %s", component,
                  hop_hint_sentence(&hint));
    return NULL;
}

static hop_instance *choose_instance(const hop_line *line, uint64_t id) {
    hop_instance *live = line->record->instance;
    if (live != NULL && (id == 0 || id == live->number))
        return live;
    if (id != 0)
        return hop_tracking_get(line, id);
    hop_instance *zombie = hop_tracking_newest(line, true);
    return zombie != NULL ? zombie : hop_tracking_newest(line, false);
}

bool hop_admin_find_instance(const hop_turn *turn, const Twohop__Admin__InstanceName *name,
                             hop_found_instance *found, hop_error *error) {
    static const Twohop__Admin__InstanceName nameless = TWOHOP__ADMIN__INSTANCE_NAME__INIT;
    if (name == NULL)
        name = &nameless;
    hop_queue *queue = hop_admin_choose_component(turn, name->component, error);
    if (queue == NULL)
        return false;
    found->line = hop_line_open(queue, turn->transaction, name->key);
    found->instance = choose_instance(&found->line, name->id);
    const char *component = hop_queue_record_of(queue)->component;
    if (found->instance == NULL)
        hop_error_set(error, HOP_INVALID,
                      "%s has no instance with the key \"%.256s\"%s. \"twohop instances list "
                      "%s\" shows those that it has",
                      component, name->key, name->id == 0 ? "" : " and that id", component);
    return found->instance != NULL;
}

bool hop_admin_check_sure(const Twohop__Admin__InstanceName *name, const hop_found_instance *found,
                          hop_error *error) {
    if (name->id != 0 || found->instance != found->line.record->instance)
        return true;
    const hop_instance *zombie = hop_tracking_newest(&found->line, true);
    return zombie == NULL ||
           hop_error_set(error, HOP_CONFLICT,
                         "the key has two. Add --id %" PRIu64 " for the one that has completed "
                         "with discarded messages, or --id %" PRIu64 " for the one that lives",
                         zombie->number, found->instance->number);
}

bool hop_admin_blame_instance(const hop_found_instance *found, hop_steer steer, hop_error *error) {
    return hop_error_prefix(error, "cannot %s %s \"%.256s\"", hop_steer_name(steer),
                            hop_queue_record_of(found->line.queue)->component,
                            found->line.record->key);
}

Twohop__Admin__Instance *hop_admin_summarise_instance(const hop_turn *turn,
                                                      hop_found_instance *found) {
    const hop_instance *instance = found->instance;
    const hop_queue_record *destination = hop_queue_record_of(found->line.queue);
    hop_phase phase = hop_phase_of(turn, &found->line, instance);
    Twohop__Admin__Instance *view =
        hop_arena_message(turn->arena, &twohop__admin__instance__descriptor);
    view->component = destination->component;
    view->destination = destination->name;
    view->key = found->line.record->key;
    view->state = (char *)hop_phase_name(phase);
    view->id = instance->number;
    view->pending = (char *)hop_phase_pending_name(phase);
    view->steps = instance->steps;
    view->started_ms = instance->started_at_ms;
    view->stepped_ms = instance->stepped_at_ms;
    view->ended_ms = instance->ended_at_ms;
    view->changed_by = instance->changed_by;
    view->error = instance->error;
    for (hop_steer steer = 0; steer < HOP_STEER_COUNT; steer++)
        if (hop_phase_after(phase, steer) != HOP_PHASE_NONE)
            HOP_PUSH(turn->arena, view->operations, view->n_operations,
                     (Twohop__Admin__SteerInstance__Operation)steer);
    return view;
}

static int compare_timers(const void *first, const void *second) {
    int64_t left = (*(Twohop__Admin__Instance__Timer *const *)first)->due_ms;
    int64_t right = (*(Twohop__Admin__Instance__Timer *const *)second)->due_ms;
    return (left > right) - (left < right);
}

static void add_timers(const hop_turn *turn, Twohop__Admin__Instance *view) {
    for (uint64_t number = 0; view->n_timers < MOST_TIMERS; number++) {
        const hop_timer *timer = hop_timer_next(turn->transaction, view->id, &number);
        if (timer == NULL)
            break;
        Twohop__Admin__Instance__Timer *added =
            hop_arena_message(turn->arena, &twohop__admin__instance__timer__descriptor);
        added->name = timer->name;
        added->operation = timer->operation;
        added->due_ms = turn->now.wall_ms + ((int64_t)timer->due_tick - (int64_t)turn->now.tick);
        HOP_PUSH(turn->arena, view->timers, view->n_timers, added);
    }
    if (view->n_timers > 0)
        qsort(view->timers, view->n_timers, sizeof *view->timers, compare_timers);
}

static void add_data(const hop_turn *turn, const hop_found_instance *found, bool is_revealed,
                     Twohop__Admin__Instance *view) {
    hop_event_types types = hop_turn_types(turn);
    view->data_type = hop_queue_record_of(found->line.queue)->state_type;
    hop_payload_terms terms = {
        .type = hop_event_types_named(&types, found->line.queue, view->data_type),
        .is_revealed = is_revealed};
    terms.may_be_sensitive = terms.type == NULL || hop_type_is_sensitive(terms.type);
    hop_bytes state = {0};
    if (hop_instance_state(turn->transaction, found->instance, &state))
        view->data = hop_admin_show_payload(state, terms, turn->arena);
}

Twohop__Admin__Instance *hop_admin_describe_instance(const hop_turn *turn,
                                                     hop_found_instance *found, bool is_revealed) {
    Twohop__Admin__Instance *view = hop_admin_summarise_instance(turn, found);
    add_data(turn, found, is_revealed, view);
    if (found->instance != found->line.record->instance)
        return view;
    add_timers(turn, view);
    uint64_t holder = found->line.record->holder;
    const hop_event *event = holder == 0 ? NULL : hop_events_get(turn->transaction, holder);
    if (event != NULL)
        view->event = hop_turn_id_of(turn, event->message);
    return view;
}

void *hop_admin_show_instance(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    const Twohop__Admin__ShowInstance *show = errand->request->show_instance;
    hop_found_instance found;
    if (!hop_admin_find_instance(turn, show->name, &found, error) ||
        (show->must_be_sure && !hop_admin_check_sure(show->name, &found, error)))
        return NULL;
    if (show->attaches && !hop_phase_check(hop_phase_of(turn, &found.line, found.instance),
                                           HOP_STEER_ATTACH, error)) {
        hop_admin_blame_instance(&found, HOP_STEER_ATTACH, error);
        return NULL;
    }

    Twohop__Admin__Instance *view = hop_admin_describe_instance(turn, &found, show->reveal);
    if (show->reveal) {
        hop_audit_entry entry = hop_audit_entry_of(errand->who, "reveal", view->destination);
        entry.details = hop_arena_printf(turn->arena, "the instance of key %s", view->key);
        hop_audit_add(turn->transaction, &entry, turn->now);
    }
    return view;
}
