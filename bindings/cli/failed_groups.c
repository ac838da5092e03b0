/* twohop failed groups */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/output.h"
#include "runtime/base/clock.h"
#include "runtime/base/text.h"
#include "runtime/destinations/message.h"

#include <inttypes.h>

static void print_json(const Twohop__Remedy__Group *group) {
    json_t *object = json_object();
    hop_json_add_text(object, "id", group->id);
    hop_json_add_count(object, "count", group->count);
    hop_json_add_text(object, "component", group->component);
    hop_json_add_text(object, "operation", group->operation);
    hop_json_add_text(object, "reason", hop_reason_name(group->reason));
    hop_json_add_text(object, "cause", group->cause);
    hop_json_add_text(object, "error", group->error);
    hop_json_add_text(object, "first", hop_format_time(group->first_ms).text);
    hop_json_add_text(object, "last", hop_format_time(group->last_ms).text);
    hop_print_json(object);
}

/* A frame says more than the name of a signal, and an error more than its format. */
static void add_row(hop_table *table, const Twohop__Remedy__Group *group) {
    bool shows_frame = group->reason == TWOHOP__REASON__CRASH && *group->cause != '\0';
    const char *file = strrchr(group->cause, '/');
    hop_table_add(table, "%s", group->id);
    hop_table_add(table, "%" PRIu64, group->count);
    hop_table_add(table, "%s", hop_format_time(group->last_ms).text);
    hop_table_add(table, "%s", group->component);
    hop_table_add(table, "%s", group->operation);
    hop_table_add(table, "%s", hop_reason_name(group->reason));
    if (shows_frame && file != NULL)
        hop_table_add(table, "%.*s at %s", (int)strcspn(group->cause, " "), group->cause, file + 1);
    else
        hop_table_add(table, "%s", shows_frame ? group->cause : group->error);
}

static void print_table(const Twohop__Admin__Groups *list) {
    hop_table table = {0};
    hop_table_add_headings(&table, "GROUP,COUNT,LAST,COMPONENT,OPERATION,REASON,CAUSE");
    for (size_t index = 0; index < list->n_groups; index++)
        add_row(&table, list->groups[index]);
    hop_table_flush(&table);
}

bool hop_command_failed_groups(const hop_command_line *line, hop_error *error) {
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(LIST_GROUPS, line->arena);
    const Twohop__Admin__Response *response = hop_admin_ask(line, &request, line->arena, error);
    if (response == NULL)
        return false;
    const Twohop__Admin__Groups *list = response->groups;
    if (hop_has_option(line, HOP_OPTION_JSON))
        for (size_t index = 0; index < list->n_groups; index++)
            print_json(list->groups[index]);
    else if (list->n_groups > 0)
        print_table(list);
    else if (list->omitted == 0)
        fputs("no failed events\n", stderr);
    if (list->omitted > 0)
        hop_complain(hop_arena_printf(line->arena,
                                      "%" PRIu64 " more failed event%s in none of these groups",
                                      list->omitted, list->omitted == 1 ? " is" : "s are"));
    return true;
}
