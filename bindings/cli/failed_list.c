/* twohop failed list, and twohop failed show */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/event_output.h"
#include "bindings/cli/event_search.h"
#include "bindings/cli/files.h"

/* `table` is NULL for JSON. */
static void print_page(const Twohop__Admin__EventPage *page, hop_table *table) {
    for (size_t index = 0; index < page->n_events; index++) {
        if (table == NULL) {
            hop_event_print_json(page->events[index]);
            continue;
        }
        if (table->column_count == 0)
            hop_table_add_headings(table, HOP_EVENT_HEADINGS);
        hop_event_add_row(table, page->events[index]);
    }
    if (table != NULL)
        hop_table_flush(table);
}

bool hop_command_failed_list(const hop_command_line *line, hop_error *error) {
    bool is_json = hop_has_option(line, HOP_OPTION_JSON);
    hop_table table = {0};
    Twohop__Admin__List list = TWOHOP__ADMIN__LIST__INIT;
    list.search = hop_search_begin(line, error);
    if (list.search == NULL)
        return false;
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(LIST_EVENTS, line->arena);
    request.list_events = &list;

    hop_arena arena = {0};
    const Twohop__Admin__Response *response = NULL;
    do {
        hop_arena_reset(&arena);
        response = hop_admin_ask(line, &request, &arena, error);
        if (response != NULL)
            print_page(response->events, is_json ? NULL : &table);
    } while (response != NULL && hop_search_turn_page(list.search, response->events->next));
    hop_arena_free(&arena);

    if (response != NULL && !is_json && table.column_count == 0)
        fputs(*list.search->where == '\0' ? "no failed events\n" : "no failed event matches\n",
              stderr);
    return response != NULL;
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
    const Twohop__Admin__Event *event = hop_admin_ask_event(line, line->operands.items[0], error);
    if (event == NULL)
        return false;
    if (hop_has_option(line, HOP_OPTION_RAW))
        return write_payload(event, hop_option_value(line, HOP_OPTION_RAW), error);
    if (hop_has_option(line, HOP_OPTION_JSON))
        hop_event_print_json(event);
    else
        hop_event_print(event);
    return true;
}
