/* Failed events, as an operator reads them. */
#include "runtime/admin/event_scan.h"
#include "runtime/admin/operations.h"
#include "runtime/recovery/event_type.h"
#include "runtime/schema/wire_headers.h"

char *hop_admin_destination_of(const hop_turn *turn, const hop_event *event) {
    const hop_queue *queue = hop_directory_resolve(&turn->engine->directory, event->destination);
    return queue == NULL ? "" : hop_queue_record_of(queue)->name;
}

static Twohop__Admin__Event *summarise(hop_turn *turn, const hop_event *event) {
    Twohop__Admin__Event *view = hop_arena_message(turn->arena, &twohop__admin__event__descriptor);
    hop_id_text id = hop_id_format(hop_message_id_of(event->message));
    view->id = hop_arena_text(turn->arena, hop_bytes_of_text(id.text));
    view->state = event->state == TWOHOP__STORE__FAILED_EVENT__STATE__OPEN ? "open" : "resubmitted";
    view->time_ms = event->failed_at_ms;
    view->destination = hop_admin_destination_of(turn, event);
    view->component = event->component;
    view->operation = event->message->operation;
    view->reason = event->reason;
    view->error = event->error;
    view->attempts = event->message->attempts;
    view->resumable = !event->message->is_abandoned;
    return view;
}

Twohop__Admin__EventPage *hop_admin_list_events(hop_turn *turn, const Twohop__Admin__Cursor *cursor,
                                                hop_error *error) {
    Twohop__Admin__EventPage *page =
        hop_arena_message(turn->arena, &twohop__admin__event_page__descriptor);
    hop_event_scan scan;
    if (!hop_event_scan_begin(&scan, turn, cursor, error))
        return NULL;
    for (const hop_event *event; (event = hop_event_scan_next(&scan)) != NULL;)
        HOP_PUSH(turn->arena, page->events, page->n_events, summarise(turn, event));
    page->next = hop_event_scan_end(&scan);
    return page;
}

/* `type` may be NULL. */
static Twohop__Admin__Payload *show_payload(hop_turn *turn, const hop_type *type, hop_bytes bytes) {
    Twohop__Admin__Payload *payload =
        hop_arena_message(turn->arena, &twohop__admin__payload__descriptor);
    hop_error ignored;
    if (type != NULL && hop_type_to_json(type, bytes, turn->arena, &payload->json, &ignored)) {
        payload->form_case = TWOHOP__ADMIN__PAYLOAD__FORM_JSON;
    } else {
        payload->form_case = TWOHOP__ADMIN__PAYLOAD__FORM_RAW;
        payload->raw = hop_field_of_bytes(bytes);
    }
    return payload;
}

Twohop__Admin__Event *hop_admin_show_event(hop_turn *turn, const char *id, hop_error *error) {
    hop_transaction *transaction = turn->transaction;
    const hop_event *event = hop_events_find(transaction, id, error);
    if (event == NULL)
        return NULL;
    Twohop__Admin__Event *view = summarise(turn, event);
    view->history = event->message->history;
    view->n_history = event->message->n_history;
    view->headers = hop_headers_to_wire(hop_bytes_of_field(event->message->headers),
                                        &view->n_headers, turn->arena);

    hop_event_types types = {.transaction = transaction, .directory = &turn->engine->directory};
    hop_error ignored;
    const hop_type *type = hop_event_type(&types, event, &ignored);
    view->payload = show_payload(turn, type, hop_message_payload(transaction, event->message));
    hop_bytes original = {0};
    if (hop_event_original_payload(transaction, event, &original))
        view->original_payload = show_payload(turn, type, original);
    hop_event_types_free(&types);
    return view;
}
