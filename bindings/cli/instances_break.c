/* twohop instances break */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/output.h"

#include <stdio.h>

static void print_json(const Twohop__Admin__Breakpoints *list) {
    for (size_t index = 0; index < list->n_breakpoints; index++) {
        const Twohop__Admin__Break *breakpoint = list->breakpoints[index];
        json_t *object = json_object();
        hop_json_add_text(object, "component", breakpoint->component);
        hop_json_add_text_if_any(object, "key", breakpoint->key);
        hop_json_add_text_if_any(object, "operation", breakpoint->operation);
        hop_print_json(object);
    }
}

static const char *or_any(const char *text) {
    return *text == '\0' ? "(any)" : text;
}

static void print_table(const Twohop__Admin__Breakpoints *list) {
    hop_table table = {0};
    hop_table_add_headings(&table, "COMPONENT,KEY,OPERATION");
    for (size_t index = 0; index < list->n_breakpoints; index++) {
        hop_table_add(&table, "%s", list->breakpoints[index]->component);
        hop_table_add(&table, "%s", or_any(list->breakpoints[index]->key));
        hop_table_add(&table, "%s", or_any(list->breakpoints[index]->operation));
    }
    hop_table_flush(&table);
}

/* Prints the breakpoints that there are after `request`. */
static bool ask(const hop_command_line *line, const Twohop__Admin__Request *request,
                hop_error *error) {
    const Twohop__Admin__Response *response = hop_admin_ask(line, request, line->arena, error);
    if (response == NULL)
        return false;
    if (hop_has_option(line, HOP_OPTION_JSON))
        print_json(response->breakpoints);
    else if (response->breakpoints->n_breakpoints > 0)
        print_table(response->breakpoints);
    else
        fputs(line->operands.count == 0 ? "no breakpoints\n" : "it has no breakpoints now\n",
              stderr);
    return true;
}

static bool list_all(const hop_command_line *line, hop_error *error) {
    if (hop_has_option(line, HOP_OPTION_CLEAR) || hop_has_option(line, HOP_OPTION_OPERATION))
        return hop_error_set(
            error, HOP_USAGE,
            "name the component, as in: twohop instances break loan --operation Decide");
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(LIST_BREAKPOINTS, line->arena);
    request.list_breakpoints = "";
    return ask(line, &request, error);
}

static bool change(const hop_command_line *line, hop_error *error) {
    bool has_key = line->operands.count > 1;
    Twohop__Admin__Break order = TWOHOP__ADMIN__BREAK__INIT;
    order.component = (char *)line->operands.items[0];
    order.key = has_key ? (char *)line->operands.items[1] : "";
    order.operation = hop_option_text(line, HOP_OPTION_OPERATION);
    order.clears = hop_has_option(line, HOP_OPTION_CLEAR);
    /* A script's unset variable must not stop every instance. */
    if (has_key && *order.key == '\0')
        return hop_error_set(error, HOP_USAGE, "the key is empty. For any key, leave it out");

    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(SET_BREAKPOINT, line->arena);
    request.set_breakpoint = &order;
    return ask(line, &request, error);
}

bool hop_command_instances_break(const hop_command_line *line, hop_error *error) {
    return line->operands.count == 0 ? list_all(line, error) : change(line, error);
}
