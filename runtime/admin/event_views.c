/* One failed event, as an operator reads it. */
#include "runtime/admin/instance_views.h"
#include "runtime/admin/operations.h"
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/instances/line.h"
#include "runtime/recovery/audit.h"
#include "runtime/recovery/groups.h"
#include "runtime/schema/wire_headers.h"

static char *copy(const hop_turn *turn, const char *text) {
    return hop_arena_text(turn->arena, hop_bytes_of_text(text));
}

Twohop__Admin__Event *hop_admin_summarise(const hop_turn *turn, const hop_event *event) {
    const hop_queue *queue = hop_directory_resolve(&turn->engine->directory, event->destination);
    Twohop__Admin__Event *view = hop_arena_message(turn->arena, &twohop__admin__event__descriptor);
    view->id = hop_turn_id_of(turn, event->message);
    view->state = (char *)hop_event_state_name(event->state);
    view->time_ms = event->failed_at_ms;
    view->destination = queue == NULL ? "" : hop_queue_record_of(queue)->name;
    view->component = event->component;
    view->operation = event->message->operation;
    view->reason = event->reason;
    view->error = event->error;
    view->attempts = event->message->attempts;
    view->resumable = hop_message_is_resumable(event->message);
    view->key = event->message->key;
    hop_line line;
    view->holds_key = hop_line_held_by(&turn->engine->directory, turn->transaction,
                                       event->message->id_number, &line);
    view->group = event->group == 0 ? "" : copy(turn, hop_group_format(event->group).text);
    view->trace = copy(turn, hop_trace_format(hop_message_trace(event->message)).text);
    view->revision = event->revision;
    view->changed_by = event->changed_by;
    view->batch = event->batch;
    view->closed_ms = event->closed_at_ms;
    return view;
}

/* The original may be of another type, and have come to another destination. */
static void add_original(hop_turn *turn, const hop_event *event, hop_payload_terms terms,
                         Twohop__Admin__Event *view) {
    hop_bytes original = {0};
    if (!hop_event_original_payload(turn->transaction, event, &original))
        return;
    if (*event->original_type != '\0') {
        hop_event_types types = hop_turn_types(turn);
        terms.type = hop_event_types_named(
            &types, hop_directory_resolve(types.directory, event->destination),
            event->original_type);
        terms.may_be_sensitive |= terms.type == NULL || hop_type_is_sensitive(terms.type);
    }
    view->original_payload = hop_admin_show_payload(original, terms, turn->arena);
}

static void add_payloads(hop_turn *turn, const hop_event *event, bool is_revealed,
                         Twohop__Admin__Event *view) {
    hop_event_types types = hop_turn_types(turn);
    hop_error ignored;
    hop_payload_terms terms = {.type = hop_event_type(&types, event, &ignored),
                               .may_be_sensitive = hop_event_may_be_sensitive(&types, event),
                               .is_revealed = is_revealed};
    view->payload = hop_admin_show_payload(hop_message_payload(turn->transaction, event->message),
                                           terms, turn->arena);
    add_original(turn, event, terms, view);
    if (terms.type != NULL)
        hop_admin_add_types(view, terms.type, turn->arena);
}

/* Returns whether the state may be sensitive. */
static bool add_state(hop_turn *turn, const hop_event *event, Twohop__Admin__Delivery *delivery) {
    hop_queue *queue = hop_directory_resolve(&turn->engine->directory, event->destination);
    if (queue == NULL || !hop_queue_has_instances(queue))
        return false;
    const hop_instance *instance =
        hop_line_open(queue, turn->transaction, event->message->key).record->instance;
    hop_bytes state = {0};
    if (instance == NULL || !hop_instance_state(turn->transaction, instance, &state))
        return false;
    delivery->instance = instance->number;
    delivery->state = hop_field_of_bytes(state);
    hop_event_types types = hop_turn_types(turn);
    const hop_type *type =
        hop_event_types_named(&types, queue, hop_queue_record_of(queue)->state_type);
    return type == NULL || hop_type_is_sensitive(type);
}

/* Returns whether it may show what is sensitive. */
static bool add_delivery(hop_turn *turn, const hop_event *event, Twohop__Admin__Event *view) {
    const hop_message *message = event->message;
    Twohop__Admin__Delivery *delivery =
        hop_arena_message(turn->arena, &twohop__admin__delivery__descriptor);
    view->delivery = delivery;
    delivery->payload = hop_field_of_bytes(hop_message_payload(turn->transaction, message));
    delivery->headers = message->headers;
    if (hop_message_brings_answer(message))
        delivery->callback =
            hop_field_of_bytes(hop_arena_pack(turn->arena, &message->callback->base));
    delivery->attempt = hop_max(message->attempts - message->earlier_attempts, 1);
    delivery->sent_at_ms = message->sent_at_ms;
    delivery->is_redelivered = message->attempts > 1 || message->interrupted;
    delivery->wants_answer = hop_message_wants_answer(message);
    delivery->is_fallback = message->is_fallback;
    delivery->for_instance = message->instance;

    hop_event_types types = hop_turn_types(turn);
    /* Nothing here tells what an answer, or the context that comes with it, may hold. */
    return add_state(turn, event, delivery) || hop_event_may_be_sensitive(&types, event) ||
           hop_message_brings_answer(message);
}

void *hop_admin_show_event(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    const Twohop__Admin__Show *show = errand->request->show_event;
    const hop_event *event = hop_events_find(turn->transaction, show->id, error);
    if (event == NULL)
        return NULL;
    Twohop__Admin__Event *view = hop_admin_summarise(turn, event);
    view->history = event->message->history;
    view->n_history = event->message->n_history;
    view->headers = hop_headers_to_wire(hop_bytes_of_field(event->message->headers),
                                        &view->n_headers, turn->arena);
    add_payloads(turn, event, show->reveal, view);
    bool replays_secret = show->replays && add_delivery(turn, event, view);
    if (show->reveal || replays_secret) {
        hop_audit_entry entry = hop_audit_entry_of(errand->who, "reveal", view->id);
        entry.details = show->replays ? "for a replay" : "";
        hop_audit_add(turn->transaction, &entry, turn->now);
    }
    return view;
}
