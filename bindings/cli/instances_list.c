/* twohop instances list */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/instance_output.h"

#include <stdio.h>

/* `table` is NULL for JSON. */
static void print_page(const Twohop__Admin__InstancePage *page, hop_table *table) {
    for (size_t index = 0; index < page->n_instances; index++) {
        if (table == NULL) {
            hop_print_json(hop_instance_summary_json(page->instances[index]));
            continue;
        }
        if (table->column_count == 0)
            hop_table_add_headings(table, HOP_INSTANCE_HEADINGS);
        hop_instance_add_row(table, page->instances[index]);
    }
    if (table != NULL)
        hop_table_flush(table);
}

/* Returns whether there is a next page. */
static bool turn_page(Twohop__Admin__ListInstances *list,
                      const Twohop__Admin__ListInstances *next) {
    if (next == NULL)
        return false;
    list->limit = next->limit;
    list->destination_index = next->destination_index;
    list->part = next->part;
    list->high = next->high;
    list->low = next->low;
    return true;
}

bool hop_command_instances_list(const hop_command_line *line, hop_error *error) {
    Twohop__Admin__ListInstances list = TWOHOP__ADMIN__LIST_INSTANCES__INIT;
    list.component = line->operands.count > 0 ? (char *)line->operands.items[0] : "";
    list.key = hop_option_text(line, HOP_OPTION_KEY);
    list.state = hop_option_text(line, HOP_OPTION_STATE);
    list.has_ended_too = hop_has_option(line, HOP_OPTION_ALL);
    if (!hop_option_count(line, HOP_OPTION_LIMIT, UINT64_MAX, &list.limit, error))
        return false;
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(LIST_INSTANCES, line->arena);
    request.list_instances = &list;

    bool is_json = hop_has_option(line, HOP_OPTION_JSON);
    hop_table table = {0};
    hop_arena arena = {0};
    const Twohop__Admin__Response *response = NULL;
    do {
        hop_arena_reset(&arena);
        response = hop_admin_ask(line, &request, &arena, error);
        if (response != NULL)
            print_page(response->instances, is_json ? NULL : &table);
    } while (response != NULL && turn_page(&list, response->instances->next));
    hop_arena_free(&arena);

    if (response != NULL && !is_json && table.column_count == 0)
        fputs(*list.key == '\0' && *list.state == '\0' ? "no instances\n" : "no instance matches\n",
              stderr);
    return response != NULL;
}
