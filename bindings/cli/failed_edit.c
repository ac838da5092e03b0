/* twohop failed edit */
#include <unistd.h>

#include "bindings/cli/admin_client.h"
#include "bindings/cli/editor.h"
#include "bindings/cli/event_output.h"
#include "runtime/base/text.h"

static bool read_assignments(const hop_command_line *line, Twohop__Admin__Edit *edit,
                             hop_error *error) {
    const hop_words *settings = &line->options[HOP_OPTION_SET];
    for (size_t index = 0; index < settings->count; index++) {
        Twohop__Admin__Edit__Assignment *assignment =
            hop_arena_message(line->arena, &twohop__admin__edit__assignment__descriptor);
        assignment->value = hop_arena_text(line->arena, hop_bytes_of_text(settings->items[index]));
        assignment->field = strsep(&assignment->value, "=");
        if (assignment->value == NULL)
            return hop_error_set(error, HOP_USAGE, "--set takes FIELD=VALUE, not \"%.64s\"",
                                 assignment->field);
        HOP_PUSH(line->arena, edit->assignments, edit->n_assignments, assignment);
    }
    return true;
}

static bool submit(const hop_command_line *line, Twohop__Admin__Edit *edit, hop_error *error) {
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_EDIT_EVENT;
    request.edit_event = edit;
    const Twohop__Admin__Response *response =
        hop_admin_ask(hop_data_path(line), &request, HOP_DEFAULT_TIMEOUT_MS, line->arena, error);
    if (response == NULL)
        return false;
    if (hop_has_option(line, HOP_OPTION_JSON))
        hop_event_print_json(response->event);
    else
        hop_event_print_payload("the payload is now", response->event->payload);
    return true;
}

static bool edit_in_editor(const hop_command_line *line, Twohop__Admin__Edit *edit,
                           hop_error *error) {
    const Twohop__Admin__Event *event = hop_admin_ask_event(line, edit->id, error);
    if (event == NULL)
        return false;
    bool is_json = event->payload->form_case == TWOHOP__ADMIN__PAYLOAD__FORM_JSON;
    const char *json = hop_text_printable_json(line->arena, is_json ? event->payload->json : "{}");
    const char *before = hop_arena_printf(line->arena, "%s\n", hop_indent_json(json, line->arena));
    const char *after = before;
    const char *path = NULL;
    if (!hop_edit_text(&after, &path, line->arena, error))
        return false;

    edit->payload_json = (char *)after;
    if (*after == '\0' || hop_text_equals(before, after))
        hop_complain("nothing is changed");
    else if (!submit(line, edit, error))
        return hop_error_prefix(error, "your text is kept in %s", path);
    unlink(path);
    return true;
}

bool hop_command_failed_edit(const hop_command_line *line, hop_error *error) {
    Twohop__Admin__Edit edit = TWOHOP__ADMIN__EDIT__INIT;
    edit.id = (char *)line->operands.items[0];
    if (!read_assignments(line, &edit, error))
        return false;
    if (hop_has_option(line, HOP_OPTION_PAYLOAD))
        edit.payload_json = (char *)hop_option_value(line, HOP_OPTION_PAYLOAD);
    else if (edit.n_assignments == 0)
        return edit_in_editor(line, &edit, error);
    return submit(line, &edit, error);
}
