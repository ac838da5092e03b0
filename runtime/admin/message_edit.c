#include "runtime/admin/message_edit.h"

#include "runtime/admin/backouts.h"
#include "runtime/base/buffer.h"
#include "runtime/base/headers.h"

static void review(const hop_message_scan *scan, hop_found_message *found) {
    found->facts =
        hop_message_facts_of(&scan->types, scan->queue, found->message, found->facts.state);
}

static const char *describe(const hop_message_scan *scan, const hop_amendment *amendment,
                            const hop_event *event) {
    hop_changes changes = hop_amendment_changes(amendment, &scan->types, event);
    hop_buffer text = {0};
    for (size_t index = 0; index < changes.count; index++)
        hop_buffer_printf(&text, "%s%s", index == 0 ? ", changing " : ", ",
                          changes.items[index]->field);
    return hop_buffer_move_text(&text, scan->turn->arena);
}

static bool amend(hop_message_edit *edit, const hop_message_scan *scan, hop_found_message *found,
                  const hop_order *order, hop_error *error) {
    hop_message *message = found->message;
    hop_amendment amendment;
    if (!hop_amendment_plan(&amendment, &scan->types, &found->facts.event, order, error))
        return false;
    if (scan->is_by_ids)
        edit->changes = describe(scan, &amendment, &found->facts.event);
    edit->has_payload = true;
    edit->payload = amendment.payload;

    message->operation = (char *)amendment.operation;
    message->headers = hop_field_of_bytes(hop_headers_without(
        hop_bytes_of_field(message->headers), HOP_REQUEST_KEY_HEADER, scan->turn->arena));
    if (amendment.type != amendment.old_type && message->terms != NULL)
        message->terms->type = "";
    review(scan, found);
    return true;
}

bool hop_message_edit_plan(hop_message_edit *edit, const hop_message_scan *scan,
                           hop_found_message *found, const hop_order *order, hop_error *error) {
    hop_order rest = order != NULL ? *order : (hop_order)TWOHOP__REMEDY__ORDER__INIT;
    rest.destination = "";
    *edit = (hop_message_edit){.changes = ""};
    if (found->arrival != NULL) {
        const char *operation =
            *rest.operation != '\0' ? rest.operation : found->message->operation;
        if (!hop_backout_decode(scan, found, operation, hop_order_replaces(&rest), error))
            return false;
        review(scan, found);
        edit->has_payload = true;
        edit->payload = hop_bytes_of_field(found->message->payload);
        rest.operation = "";
    }
    return (!hop_order_edits(&rest) && !hop_order_redirects(&rest)) ||
           amend(edit, scan, found, &rest, error);
}
