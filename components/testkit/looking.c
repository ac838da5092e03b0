/* What a test reads: calls, queues, failed events and instances. */
#include "components/testkit/kit.h"
#include "runtime/admin/instance_views.h"
#include "runtime/schema/wire_headers.h"

static const hop_test_message *pick(const hop_test *test, hop_kit_messages list, size_t index,
                                    const char *name) {
    if (index < list.count)
        return list.items[index];
    hop_kit_mistake(test, "%s has no message at index %zu: it has %zu in all", name, index,
                    list.count);
    return NULL;
}

/* ---- Calls */

size_t hop_test_seen_count(hop_test *test, const char *target) {
    const hop_kit_target *found = hop_kit_find_target(test, target);
    return found == NULL ? 0 : found->seen.count;
}

const hop_test_message *hop_test_seen(hop_test *test, const char *target, size_t index) {
    const hop_kit_target *found = hop_kit_find_target(test, target);
    return found == NULL ? NULL : pick(test, found->seen, index, target);
}

/* ---- Queues */

static void keep_queued(hop_test *test, hop_kit_messages *list,
                        const Twohop__Admin__Message *view) {
    hop_bytes headers = {0};
    for (size_t index = 0; index < view->content->n_headers; index++) {
        const Twohop__Wire__Header *header = view->content->headers[index];
        headers = hop_headers_with(headers, (hop_header_field){header->name, header->value},
                                   &test->arena);
    }
    hop_kit_keep(test, list,
                 (hop_test_message){.id = view->id,
                                    .operation = view->operation,
                                    .type = view->type,
                                    .payload = hop_bytes_of_field(view->content->payload),
                                    .headers = headers,
                                    .attempts = view->attempts,
                                    .reason = view->reason,
                                    .error = view->error});
}

static bool list_queued(hop_test *test, const char *destination, hop_kit_messages *list) {
    Twohop__Admin__Selection all = TWOHOP__ADMIN__SELECTION__INIT;
    all.destination = (char *)destination;
    Twohop__Admin__ListMessages page = TWOHOP__ADMIN__LIST_MESSAGES__INIT;
    page.detail = TWOHOP__ADMIN__LIST_MESSAGES__DETAIL__SAVED;
    page.reveal = true;
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_LIST_MESSAGES;
    request.list_messages = &page;

    for (page.selection = &all; page.selection != NULL;) {
        const Twohop__Admin__Response *response = hop_kit_ask_admin(test, request);
        if (response == NULL)
            return false;
        for (size_t index = 0; index < response->messages->n_messages; index++)
            keep_queued(test, list, response->messages->messages[index]);
        page.selection = response->messages->next;
    }
    return true;
}

size_t hop_test_queued_count(hop_test *test, const char *destination) {
    hop_kit_messages list = {0};
    return list_queued(test, destination, &list) ? list.count : 0;
}

const hop_test_message *hop_test_queued(hop_test *test, const char *destination, size_t index) {
    hop_kit_messages list = {0};
    return list_queued(test, destination, &list) ? pick(test, list, index, destination) : NULL;
}

/* ---- The store itself, for bytes that the admin service would turn into JSON */

typedef struct {
    hop_task task;
    hop_test *test;
    const char *component; /* These two are of an instance. */
    const char *key;
    hop_kit_messages found;
    hop_error error;
} reading;

static void finish_reading(hop_task *task, const hop_error *failure) {
    if (failure != NULL)
        ((reading *)task)->error = *failure;
}

static bool read_store(reading *self, void (*apply)(hop_task *task, hop_turn *turn)) {
    if (!hop_kit_is_at_rest(self->test))
        return false;
    self->task = (hop_task){.apply = apply, .finish = finish_reading};
    hop_engine_submit(self->test->engine, &self->task);
    hop_kit_run(self->test);
    return self->error.code == HOP_NO_ERROR || hop_kit_mistake(self->test, "%s", self->error.text);
}

static hop_test_message describe_event(hop_turn *turn, const hop_event *event) {
    hop_event_types types = hop_turn_types(turn);
    hop_error ignored;
    const hop_type *type = hop_event_type(&types, event, &ignored);
    return (hop_test_message){.id = hop_turn_id_of(turn, event->message),
                              .operation = event->message->operation,
                              .type = type == NULL ? "" : hop_type_layout(type)->name,
                              .payload = hop_message_payload(turn->transaction, event->message),
                              .headers = hop_bytes_of_field(event->message->headers),
                              .attempts = event->message->attempts,
                              .reason = hop_reason_name(event->reason),
                              .error = event->error};
}

static void read_events(hop_task *task, hop_turn *turn) {
    reading *self = (reading *)task;
    for (const hop_event *event = hop_events_next(turn->transaction, false, 0); event != NULL;
         event = hop_events_next(turn->transaction, false, event->message->id_number + 1))
        if (event->state == HOP_STATE(OPEN))
            hop_kit_keep(self->test, &self->found, describe_event(turn, event));
}

size_t hop_test_failed_count(hop_test *test) {
    reading events = {.test = test};
    return read_store(&events, read_events) ? events.found.count : 0;
}

const hop_test_message *hop_test_failed(hop_test *test, size_t index) {
    reading events = {.test = test};
    return read_store(&events, read_events) ? pick(test, events.found, index, "system.failed")
                                            : NULL;
}

static void read_state(hop_task *task, hop_turn *turn) {
    reading *self = (reading *)task;
    hop_queue *queue = hop_admin_choose_component(turn, self->component, &self->error);
    if (queue == NULL)
        return;
    const hop_instance *instance =
        hop_line_open(queue, turn->transaction, self->key).record->instance;
    hop_test_message state = {.type = hop_queue_record_of(queue)->state_type};
    if (instance != NULL && hop_instance_state(turn->transaction, instance, &state.payload))
        hop_kit_keep(self->test, &self->found, state);
}

const void *hop_test_state(hop_test *test, const char *component, const char *key,
                           const ProtobufCMessageDescriptor *type) {
    reading state = {.test = test, .component = component, .key = key};
    if (!read_store(&state, read_state) || state.found.count == 0)
        return NULL;
    return hop_test_message_payload(state.found.items[0], type);
}
