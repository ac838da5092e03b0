/* twohop failed edit */
#include <unistd.h>

#include "bindings/cli/admin_client.h"
#include "bindings/cli/editor.h"
#include "bindings/cli/event_output.h"
#include "bindings/cli/fleet/lookup.h"
#include "bindings/cli/fleet/roll_call.h"
#include "bindings/cli/orders.h"
#include "runtime/base/text.h"
#include "runtime/recovery/amendment.h"

static bool edit_one(const hop_member *holder, hop_order *order, uint64_t revision,
                     hop_error *error) {
    const hop_command_line *line = &holder->line;
    hop_tally tally = {0};
    if (!hop_order_give(line, order, revision, &tally, error))
        return false;
    if (tally.done == 0)
        return hop_error_set(error, HOP_CONFLICT, "%s", "");
    const Twohop__Admin__Event *event = hop_admin_ask_event(line, line->operands.items[0], error);
    if (event == NULL)
        return false;
    if (hop_has_option(line, HOP_OPTION_JSON))
        hop_event_print_json(event, holder->name);
    else
        hop_event_print_payload("the payload is now", event->payload);
    return true;
}

static bool edit_in_editor(const hop_member *holder, hop_order *order, hop_error *error) {
    const hop_command_line *line = &holder->line;
    const Twohop__Admin__Event *event = hop_admin_ask_event(line, line->operands.items[0], error);
    if (event == NULL)
        return false;
    if (!hop_text_equals(event->state, "open"))
        return hop_error_set(error, HOP_CONFLICT, "%s is %s, and only an open event can be edited",
                             event->id, event->state);
    bool is_json = event->payload->form_case == TWOHOP__ADMIN__PAYLOAD__FORM_JSON;
    const char *json = hop_text_printable_json(line->arena, is_json ? event->payload->json : "{}");
    const char *before = hop_arena_printf(line->arena, "%s\n", hop_indent_json(json, line->arena));
    const char *after = before;
    const char *path = NULL;
    if (!hop_edit_text(&after, &path, line->arena, error))
        return false;

    order->payload_json = (char *)after;
    if (*after == '\0' || hop_text_equals(before, after)) {
        hop_complain("nothing is changed");
    } else if (!edit_one(holder, order, event->revision, error)) {
        hop_complain(hop_arena_printf(line->arena, "your text is kept in %s", path));
        return false;
    }
    unlink(path);
    return true;
}

/* The order then goes to the engine from which the event was read, whatever happens meanwhile. */
static const hop_member *find_holder(const hop_command_line *line, hop_error *error) {
    if (!hop_fleet_gather_for_change(line->fleet, error))
        return NULL;
    const hop_member *holder = hop_fleet_find_event(line->fleet, line->operands.items[0], error);
    if (holder != NULL)
        hop_fleet_narrow_to(line->fleet, holder);
    return holder;
}

bool hop_command_failed_edit(const hop_command_line *line, hop_error *error) {
    hop_order *order = hop_order_read(line, HOP_ACTION(EDIT), error);
    if (order == NULL)
        return false;
    bool is_of_one = line->operands.count == 1 && !hop_has_option(line, HOP_OPTION_DRY_RUN);
    bool says_what = hop_order_edits(order) || hop_order_redirects(order);
    if (!is_of_one && says_what)
        return hop_order_report(line, order, error);
    if (!is_of_one)
        return hop_error_set(
            error, HOP_USAGE,
            "say what is to change, with --set, --payload, --to or --operation; or "
            "name one event, for $EDITOR");
    const hop_member *holder = find_holder(line, error);
    return holder != NULL &&
           (says_what ? edit_one(holder, order, 0, error) : edit_in_editor(holder, order, error));
}
