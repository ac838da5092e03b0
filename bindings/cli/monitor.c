/* twohop monitor */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/output.h"
#include "runtime/base/text.h"
#include "runtime/events/watches.h"

static bool read_level(const hop_command_line *line, hop_option option,
                       Twohop__Monitoring__Watch__Level *level, hop_error *error) {
    static const char *const names[] = {"none", "digest", "full", NULL};
    unsigned choice = 0;
    if (!hop_option_choice(line, option, names, &choice, error))
        return false;
    if (hop_has_option(line, option))
        *level = HOP_WATCH_LEVEL(NONE) + choice;
    return true;
}

static bool has_levels(const hop_command_line *line) {
    return hop_has_option(line, HOP_OPTION_ENTRY) || hop_has_option(line, HOP_OPTION_EXIT) ||
           hop_has_option(line, HOP_OPTION_FAILURE);
}

static bool read_watch(const hop_command_line *line, hop_watch *watch, hop_error *error) {
    bool resets = hop_has_option(line, HOP_OPTION_RESET);
    if (resets && has_levels(line))
        return hop_error_set(error, HOP_USAGE, "give --reset or levels, not both");
    if ((resets || has_levels(line)) != (line->operands.count > 0))
        return hop_error_set(error, HOP_USAGE,
                             "name a component, and give --entry, --exit, --failure or --reset; or "
                             "give neither, to see the levels");
    if (line->operands.count > 0)
        watch->component = (char *)line->operands.items[0];
    if (line->operands.count > 1)
        watch->operation = (char *)line->operands.items[1];
    return read_level(line, HOP_OPTION_ENTRY, &watch->entry, error) &&
           read_level(line, HOP_OPTION_EXIT, &watch->exit, error) &&
           read_level(line, HOP_OPTION_FAILURE, &watch->failure, error);
}

/* `table` is NULL for JSON. */
static void print_component(const Twohop__Admin__Assembly__Component *component, hop_table *table) {
    static const char *const names[] = {"component", "operation", "entry", "exit", "failure"};
    for (size_t index = 0; index < component->n_operations; index++) {
        const hop_watch *watch = component->operations[index]->watch;
        const char *values[] = {
            component->name, component->operations[index]->name, hop_watch_level_name(watch->entry),
            hop_watch_level_name(watch->exit), hop_watch_level_name(watch->failure)};
        json_t *object = table == NULL ? json_object() : NULL;
        for (size_t column = 0; column < HOP_COUNT(names); column++) {
            if (table == NULL)
                hop_json_add_text(object, names[column], values[column]);
            else
                hop_table_add(table, "%s", values[column]);
        }
        if (table == NULL)
            hop_print_json(object);
    }
}

bool hop_command_monitor(const hop_command_line *line, hop_error *error) {
    hop_watch watch = TWOHOP__MONITORING__WATCH__INIT;
    if (!read_watch(line, &watch, error))
        return false;
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(GET_ASSEMBLY, line->arena);
    if (line->operands.count > 0) {
        request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_WATCH;
        request.watch = &watch;
    }
    const Twohop__Admin__Response *response = hop_admin_ask(line, &request, line->arena, error);
    if (response == NULL)
        return false;

    bool is_json = hop_has_option(line, HOP_OPTION_JSON);
    hop_table table = {0};
    if (!is_json)
        hop_table_add_headings(&table, "COMPONENT,OPERATION,ENTRY,EXIT,FAILURE");
    for (size_t index = 0; index < response->assembly->n_components; index++) {
        const Twohop__Admin__Assembly__Component *component = response->assembly->components[index];
        if (*watch.component == '\0' || hop_text_equals(component->name, watch.component))
            print_component(component, is_json ? NULL : &table);
    }
    hop_table_flush(&table);
    return true;
}
