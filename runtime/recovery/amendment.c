#include "runtime/recovery/amendment.h"

#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
#include "runtime/schema/document.h"
#include "runtime/schema/json.h"
#include "runtime/schema/masking.h"
#include "runtime/schema/payload.h"
#include "runtime/schema/service.h"
#include "runtime/store/counter.h"

/* Comparing takes long enough that the engine must not do it for more. */
#define LARGEST_COMPARED_SIZE (256 * HOP_KIB)

typedef struct {
    hop_amendment *plan;
    const hop_event_types *types;
    const hop_event *event;
    const hop_order *order;
    hop_arena *arena;
} planning;

static const char *name_of(const hop_type *type) {
    return type == NULL ? "?" : hop_type_layout(type)->name;
}

static bool changes_type(const hop_amendment *amendment) {
    return !hop_text_equals(name_of(amendment->old_type), name_of(amendment->type));
}

/* Empty if it does not decode. `type` may be NULL. */
static hop_bytes json_of(const hop_type *type, hop_bytes payload, hop_arena *arena) {
    char *json = NULL;
    hop_error ignored;
    bool is_json = type != NULL && hop_type_to_json(type, payload, arena, &json, &ignored);
    return is_json ? hop_bytes_of_text(json) : (hop_bytes){0};
}

/* ---- Where it goes */

static bool answers_requests(const hop_queue *queue) {
    const char *name = hop_queue_record_of(queue)->name;
    return hop_text_starts_with(name, "component.") || hop_text_starts_with(name, "import.");
}

/* Whoever waits for an answer expects one of that operation. */
static const hop_operation_type *choose_operation(const planning *self, const hop_queue *former,
                                                  hop_error *error) {
    const hop_message *message = self->event->message;
    const hop_amendment *result = self->plan;
    const hop_service_type *service = hop_event_types_service(self->types, result->queue);
    if (service == NULL || hop_message_brings_answer(message)) {
        hop_error_set(error, HOP_INVALID, "%s",
                      service == NULL ? "the store does not describe its destination"
                                      : "it brings an answer, which only its caller can take");
        return NULL;
    }
    if (!hop_message_wants_answer(message))
        return hop_service_select(service, result->operation, error);
    if (former != NULL && hop_text_equals(hop_queue_record_of(former)->service, service->name) &&
        hop_text_equals(message->operation, result->operation) && answers_requests(result->queue))
        return hop_service_find(service, result->operation, error);
    hop_error_set(error, HOP_INVALID,
                  "it is a request, so it can go only to the same operation of a component or an "
                  "import with the same service");
    return NULL;
}

/* An event names its destination by a number, and that of a client's is used again. */
hop_queue *hop_order_destination(const hop_order *order, const hop_directory *directory,
                                 hop_error *error) {
    hop_queue *queue = hop_directory_choose(directory, order->destination, error);
    if (queue == NULL || !hop_queue_record_of(queue)->is_of_client)
        return queue;
    hop_error_set(
        error, HOP_INVALID,
        "%s is a client's, and cannot take a failed event. Name a destination of the descriptor",
        hop_queue_record_of(queue)->name);
    return NULL;
}

static bool redirect(planning *self, hop_error *error) {
    hop_amendment *result = self->plan;
    const hop_order *order = self->order;
    const hop_queue *former = result->queue;
    if (*order->destination != '\0') {
        result->queue = hop_order_destination(order, self->types->directory, error);
        if (result->queue == NULL)
            return false;
    }
    result->is_moved = result->queue != former;
    if (*order->operation != '\0')
        result->operation = order->operation;
    const hop_operation_type *operation = choose_operation(self, former, error);
    if (operation == NULL)
        return false;

    self->plan->type = operation->input;
    return true;
}

/* ---- Its payload */

static hop_bytes looks_of(const hop_type *type, hop_bytes payload, hop_arena *arena) {
    return hop_json_looks(hop_json_whole(type, json_of(type, payload, arena)), arena);
}

/* The converted payload has to look the same as it would without the old one's secrets. */
static bool check_hidden(const planning *self, hop_error *error) {
    const hop_amendment *plan = self->plan;
    if (!hop_type_is_sensitive(plan->old_type))
        return true;
    hop_bytes bare = looks_of(plan->old_type, plan->old_payload, self->arena);
    return (hop_type_convert(plan->old_type, plan->type, self->arena, &bare, error) &&
            hop_bytes_compare(looks_of(plan->type, bare, self->arena),
                              looks_of(plan->type, plan->payload, self->arena)) == 0) ||
           hop_error_set(error, HOP_INVALID, "a sensitive field would not be sensitive there");
}

/* Read as another type, the bytes would pass, with each value in the wrong field. Only bytes that
 * never were of their own type are taken as they are. */
static bool retype(planning *self, hop_error *error) {
    hop_amendment *plan = self->plan;
    hop_error ignored;
    if (plan->old_type == NULL ||
        !hop_payload_check(hop_type_layout(plan->old_type), plan->old_payload, &ignored))
        return true;
    if (hop_type_convert(plan->old_type, plan->type, self->arena, &plan->payload, error) &&
        check_hidden(self, error))
        return true;
    hop_error_withhold_value(plan->old_type, error);
    return hop_error_prefix(error, "its %s is no %s, so give a whole payload as well",
                            name_of(plan->old_type), name_of(plan->type));
}

static bool replace_whole(planning *self, hop_error *error) {
    if (self->order->payload.len > 0) {
        self->plan->payload = hop_bytes_of_field(self->order->payload);
        return true;
    }
    hop_bytes json = hop_text_skip_mark(hop_bytes_of_text(self->order->payload_json));
    hop_bytes original = changes_type(self->plan) ? (hop_bytes){0} : self->plan->old_payload;
    if (hop_type_is_sensitive(self->plan->type) &&
        (!hop_json_check(json, error) ||
         !hop_json_unmask(self->plan->type, &json,
                          json_of(self->plan->old_type, self->plan->old_payload, self->arena),
                          self->arena, error)))
        return hop_error_withhold_value(self->plan->type, error);
    hop_bytes replacement = {0};
    if (!hop_json_to_payload(self->plan->type, json, self->arena, &replacement, error))
        return hop_error_withhold_value(self->plan->type, error);
    self->plan->payload =
        hop_type_keep_unknown_fields(self->plan->type, original, replacement, self->arena);
    return true;
}

static bool assign(planning *self, const Twohop__Remedy__Order__Assignment *assignment,
                   hop_error *error) {
    if (hop_type_is_sensitive(self->plan->type) && strstr(assignment->value, HOP_MASK) != NULL)
        return hop_error_set(error, HOP_INVALID,
                             "field \"%.128s\" would get the mask in place of what it hides. Set "
                             "only the fields that are to change",
                             assignment->field);
    return hop_type_set_field(self->plan->type, assignment->field, assignment->value, self->arena,
                              &self->plan->payload, error) ||
           hop_error_withhold_value(self->plan->type, error);
}

static bool rewrite(planning *self, hop_error *error) {
    const hop_order *order = self->order;
    if (hop_order_replaces(order) ? !replace_whole(self, error)
                                  : changes_type(self->plan) && !retype(self, error))
        return false;
    if (!hop_payload_check(hop_type_layout(self->plan->type), self->plan->payload, error))
        return hop_error_prefix(error, "it does not decode, so replace it whole, with --payload");
    for (size_t index = 0; index < order->n_assignments; index++)
        if (!assign(self, order->assignments[index], error))
            return false;

    uint64_t limit = hop_counter_get(self->types->transaction, HOP_COUNTER_MAX_MESSAGE_SIZE);
    size_t size = self->plan->payload.size;
    return size <= limit ||
           hop_error_set(error, HOP_INVALID, "%zu bytes are past the max_message_size of %s", size,
                         hop_format_size(limit).text);
}

bool hop_amendment_plan(hop_amendment *amendment, const hop_event_types *types,
                        const hop_event *event, const hop_order *order, hop_error *error) {
    *amendment =
        (hop_amendment){.queue = hop_directory_resolve(types->directory, event->destination),
                        .operation = event->message->operation};
    if (!hop_order_redirects(order) && !hop_order_edits(order))
        return true;

    amendment->old_type = hop_event_type(types, event, error);
    amendment->type = amendment->old_type;
    amendment->old_payload = hop_message_payload(types->transaction, event->message);
    amendment->payload = amendment->old_payload;
    planning self = {amendment, types, event, order, hop_transaction_arena(types->transaction)};
    if ((hop_order_redirects(order) && !redirect(&self, error)) || amendment->type == NULL ||
        !rewrite(&self, error))
        return false;
    amendment->is_replaced = hop_order_replaces(order);
    amendment->has_payload = hop_order_edits(order) || changes_type(amendment);
    return true;
}

void hop_amendment_apply(const hop_amendment *amendment, hop_transaction *transaction,
                         hop_event *event) {
    if (amendment->is_moved)
        hop_message_unbind(event->message);
    if (amendment->queue != NULL)
        event->destination = hop_queue_record_of(amendment->queue)->number;
    event->message->operation = (char *)amendment->operation;
    if (changes_type(amendment) && *event->original_type == '\0')
        event->original_type = (char *)name_of(amendment->old_type);
    if (changes_type(amendment) && event->message->terms != NULL)
        event->message->terms->type = "";
    if (amendment->has_payload)
        hop_event_replace_payload(transaction, event, amendment->payload);
}

/* ---- The difference */

static void compare_names(hop_changes *changes, const char *what, const char *before,
                          const char *after, hop_arena *arena) {
    if (!hop_text_equals(before, after))
        hop_changes_add(changes, what, hop_bytes_of_text(before), hop_bytes_of_text(after), arena);
}

static hop_bytes size_of(hop_bytes payload, hop_arena *arena) {
    return hop_bytes_of_text(
        hop_arena_printf(arena, "%zu byte%s", payload.size, hop_plural(payload.size)));
}

static void compare_payloads(hop_changes *changes, const hop_amendment *amendment,
                             bool may_be_sensitive, hop_arena *arena) {
    hop_bytes old = amendment->old_payload;
    if (hop_max(old.size, amendment->payload.size) > LARGEST_COMPARED_SIZE ||
        hop_layout_is_document(hop_type_layout(amendment->type))) {
        hop_changes_add(changes, "(payload)", size_of(old, arena),
                        size_of(amendment->payload, arena), arena);
        return;
    }
    hop_json_part before =
        hop_json_whole(amendment->old_type, json_of(amendment->old_type, old, arena));
    hop_json_part after =
        hop_json_whole(amendment->type, json_of(amendment->type, amendment->payload, arena));
    if (before.text.size > 0) {
        hop_changes_find(changes, before, after, arena);
        return;
    }
    /* Bytes that were withheld stay so, although they now decode. */
    bool is_withheld = may_be_sensitive && !amendment->is_replaced;
    hop_changes_add(changes, "(payload)", size_of(old, arena),
                    is_withheld ? size_of(amendment->payload, arena) : hop_json_mask(after, arena),
                    arena);
}

static const char *name_of_queue(const hop_queue *queue) {
    return queue == NULL ? "" : hop_queue_record_of(queue)->name;
}

hop_changes hop_amendment_changes(const hop_amendment *amendment, const hop_event_types *types,
                                  const hop_event *event) {
    hop_arena *arena = hop_transaction_arena(types->transaction);
    hop_changes changes = {0};
    compare_names(&changes, "(destination)",
                  name_of_queue(hop_directory_resolve(types->directory, event->destination)),
                  name_of_queue(amendment->queue), arena);
    compare_names(&changes, "(operation)", event->message->operation, amendment->operation, arena);
    if (amendment->has_payload)
        compare_payloads(&changes, amendment, hop_event_may_be_sensitive(types, event), arena);
    return changes;
}
