/* The messages of a destination, as an operator reads or saves them. */
#include "runtime/admin/message_fit.h"
#include "runtime/admin/message_scan.h"
#include "runtime/admin/running_audit.h"
#include "runtime/base/bounds.h"
#include "runtime/engine/slice.h"
#include "runtime/recovery/audit.h"
#include "runtime/schema/wire_headers.h"

#define DETAIL(name) TWOHOP__ADMIN__LIST_MESSAGES__DETAIL__##name

typedef Twohop__Admin__Message message_view;

static char *or_empty(const char *text) {
    return text == NULL ? "" : (char *)text;
}

static uint64_t time_until(const hop_turn *turn, uint64_t tick) {
    return tick - hop_min(tick, turn->now.tick);
}

static int64_t wall_time_of(const hop_turn *turn, uint64_t tick) {
    return tick == 0 ? 0 : turn->now.wall_ms + ((int64_t)tick - (int64_t)turn->now.tick);
}

static message_view *summarise(const hop_message_scan *scan, const hop_found_message *found) {
    const hop_turn *turn = scan->turn;
    const hop_message *message = found->message;
    const hop_message_facts *facts = &found->facts;
    hop_bytes headers = hop_bytes_of_field(message->headers);
    message_view *view = hop_arena_message(turn->arena, &twohop__admin__message__descriptor);
    view->id = hop_turn_id_of(turn, message);
    view->state = (char *)hop_message_state_name(facts->state);
    view->time_ms = message->arrived_at_ms;
    view->destination = scan->selection.destination;
    view->operation = message->operation;
    view->key = message->key;
    view->type = or_empty(facts->type);
    view->attempts = facts->attempts;
    view->due_ms = wall_time_of(
        turn, facts->state == HOP_MESSAGE_AWAITING_RETRY ? message->retry_tick : found->due_tick);
    view->expiry_ms = wall_time_of(turn, message->expiry_tick);
    view->trace =
        hop_arena_printf(turn->arena, "%s", hop_trace_format(hop_message_trace(message)).text);
    view->origin = or_empty(hop_headers_find(headers, HOP_ORIGIN_HEADER));
    view->origin_module = or_empty(hop_headers_find(headers, HOP_ORIGIN_MODULE_HEADER));
    view->origin_time = or_empty(hop_headers_find(headers, HOP_ORIGIN_TIME_HEADER));
    view->origin_count = or_empty(hop_headers_find(headers, HOP_ORIGIN_COUNT_HEADER));
    view->reason = or_empty(facts->reason);
    view->error = or_empty(facts->error);
    return view;
}

static Twohop__Wire__Message *content_of(const hop_turn *turn, const hop_found_message *found) {
    const hop_message *message = found->message;
    Twohop__Wire__Message *content =
        hop_arena_message(turn->arena, &twohop__wire__message__descriptor);
    content->operation = message->operation;
    content->headers =
        hop_headers_to_wire(hop_bytes_of_field(message->headers), &content->n_headers, turn->arena);
    content->delay_ms = time_until(turn, found->due_tick);
    content->terms = hop_terms_copy(message->terms, turn->arena);
    content->terms->type = or_empty(found->facts.type);
    if (message->expiry_tick != 0) /* 0 would say that it never expires. */
        content->terms->expires_ms =
            hop_max(time_until(turn, message->expiry_tick), content->delay_ms + 1);
    return content;
}

/* Bytes that failed on their way to a service may have been meant for any of its operations. */
static bool may_be_sensitive(const hop_message_scan *scan, const hop_found_message *found) {
    hop_event event = found->facts.event;
    if (hop_event_may_be_sensitive(&scan->types, &event))
        return true;
    hop_error ignored;
    const hop_queue *origin = hop_message_origin(scan->turn, found->message, &ignored);
    if (origin == NULL) /* Then nothing tells what such bytes hold. */
        return hop_headers_find(hop_bytes_of_field(found->message->headers), HOP_ORIGIN_HEADER) !=
                   NULL &&
               found->facts.type == NULL;
    event.destination = hop_queue_record_of(origin)->number;
    return hop_event_may_be_sensitive(&scan->types, &event);
}

/* Whether the bytes hold no more than what is shown of them, such as fields that the type lacks. */
static bool shows_all(const Twohop__Admin__Payload *shown, const hop_type *type, hop_bytes bytes,
                      hop_arena *arena) {
    hop_bytes again = {0};
    hop_error ignored;
    return !shown->is_masked && shown->form_case == TWOHOP__ADMIN__PAYLOAD__FORM_JSON &&
           hop_type_from_json(type, hop_bytes_of_text(shown->json), arena, &again, &ignored) &&
           again.size == bytes.size;
}

static bool add_details(const hop_message_scan *scan, const Twohop__Admin__ListMessages *list,
                        const hop_found_message *found, message_view *view, hop_error *error) {
    const hop_turn *turn = scan->turn;
    hop_error ignored;
    hop_payload_terms terms = {.type = hop_event_type(&scan->types, &found->facts.event, &ignored),
                               .may_be_sensitive = may_be_sensitive(scan, found),
                               .is_revealed = list->reveal};
    hop_bytes bytes = hop_message_payload(turn->transaction, found->message);
    view->payload = hop_admin_show_payload(bytes, terms, turn->arena);
    view->content = content_of(turn, found);
    if (list->detail != DETAIL(SAVED)) {
        view->history = found->message->history;
        view->n_history = found->message->n_history;
        return true;
    }
    view->content->payload = hop_field_of_bytes(bytes);
    return list->reveal || !terms.may_be_sensitive ||
           shows_all(view->payload, terms.type, bytes, turn->arena) ||
           hop_error_set(error, HOP_INVALID,
                         "%s may hold sensitive fields, which saving it would reveal. To save them "
                         "all the same, add --reveal, which is audited",
                         view->id);
}

static void audit_revealing(const hop_errand *errand, hop_message_scan *scan,
                            const Twohop__Admin__MessagePage *page) {
    hop_turn *turn = errand->turn;
    if (!scan->is_by_ids) {
        hop_audited_work work = {.action = "reveal",
                                 .destination = scan->selection.destination,
                                 .description = hop_message_scan_describe(scan)};
        hop_running_audit_add(errand, work, page->n_messages, &scan->selection.audit_entry);
        return;
    }
    for (size_t index = 0; index < page->n_messages; index++) {
        hop_audit_entry entry =
            hop_audit_entry_of(errand->who, "reveal", scan->selection.destination);
        entry.details = page->messages[index]->id;
        hop_audit_add(turn->transaction, &entry, turn->now);
    }
}

void *hop_admin_list_messages(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    const Twohop__Admin__ListMessages *list = errand->request->list_messages;
    hop_message_scan scan;
    if (!hop_message_scan_begin(&scan, errand, list->selection, error))
        return NULL;

    Twohop__Admin__MessagePage *page =
        hop_arena_message(turn->arena, &twohop__admin__message_page__descriptor);
    uint64_t page_size = list->page_size == 0 ? UINT64_MAX : list->page_size;
    hop_slice slice = hop_slice_begin(turn, HOP_MOST_SCAN_STEPS);
    while (hop_message_scan_goes_on(&scan) && page->n_messages < page_size &&
           hop_slice_step(&slice)) {
        hop_found_message found;
        if (!hop_message_scan_step(&scan, &found))
            continue;
        message_view *view = summarise(&scan, &found);
        if (list->detail != DETAIL(SUMMARY) && !add_details(&scan, list, &found, view, error))
            return NULL;
        HOP_PUSH(turn->arena, page->messages, page->n_messages, view);
    }
    if (list->reveal)
        audit_revealing(errand, &scan, page);
    hop_message_scan_refuse_missing(&scan, &page->refusals, &page->n_refusals);
    page->next = hop_message_scan_rest(&scan);
    hop_message_scan_end_page(&scan, errand, hop_slice_rest_ms(&slice));
    return page;
}
