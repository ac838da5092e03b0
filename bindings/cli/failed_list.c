/* twohop failed list, and twohop failed show */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/event_merge.h"
#include "bindings/cli/event_output.h"
#include "bindings/cli/event_search.h"
#include "bindings/cli/files.h"
#include "bindings/cli/fleet/lookup.h"
#include "bindings/cli/fleet/roll_call.h"

/* `table` is NULL for JSON. */
static void print_fetched(hop_event_merge *merge, hop_table *table) {
    const hop_member *holder = NULL;
    for (const Twohop__Admin__Event *event;
         (event = hop_event_merge_next(merge, &holder)) != NULL;) {
        if (table == NULL) {
            hop_event_print_json(event, holder->name);
            continue;
        }
        hop_table_begin_row(table, HOP_EVENT_HEADINGS, holder->name);
        hop_event_add_row(table, event);
    }
    if (table != NULL)
        hop_table_flush(table);
}

bool hop_command_failed_list(const hop_command_line *line, hop_error *error) {
    const Twohop__Remedy__Search *search = hop_search_begin(line, error);
    if (search == NULL || !hop_fleet_gather(line->fleet, error) ||
        !hop_fleet_narrow_to_group(line->fleet, search->group, error))
        return false;

    bool is_json = hop_has_option(line, HOP_OPTION_JSON);
    hop_table table = {0};
    hop_event_merge *merge = hop_event_merge_begin(line->fleet, search, line->arena);
    while (hop_event_merge_fetch(merge))
        print_fetched(merge, is_json ? NULL : &table);
    if (!hop_fleet_check_any(line->fleet, error))
        return false;
    if (!is_json && table.column_count == 0)
        fputs(*search->where == '\0' ? "no failed events\n" : "no failed event matches\n", stderr);
    return true;
}

static bool write_payload(const Twohop__Admin__Event *event, const char *path, hop_error *error) {
    const Twohop__Admin__Payload *payload = event->payload;
    if (payload->form_case == TWOHOP__ADMIN__PAYLOAD__FORM_RAW)
        return hop_file_write(path, hop_bytes_of_field(payload->raw), error);
    return hop_error_set(error, HOP_INVALID,
                         payload->form_case == TWOHOP__ADMIN__PAYLOAD__FORM_JSON
                             ? "%s holds a message, and no document. Leave --raw out"
                             : "the bytes of %s may be sensitive. Add --reveal",
                         event->id);
}

bool hop_command_failed_show(const hop_command_line *line, hop_error *error) {
    const char *id = line->operands.items[0];
    const hop_member *holder =
        hop_fleet_gather(line->fleet, error) ? hop_fleet_find_event(line->fleet, id, error) : NULL;
    const Twohop__Admin__Event *event =
        holder == NULL ? NULL : hop_admin_ask_event(&holder->line, id, error);
    if (event == NULL)
        return false;
    if (hop_has_option(line, HOP_OPTION_RAW))
        return write_payload(event, hop_option_value(line, HOP_OPTION_RAW), error);
    if (hop_has_option(line, HOP_OPTION_JSON))
        hop_event_print_json(event, holder->name);
    else
        hop_event_print(event, holder->name);
    return true;
}
