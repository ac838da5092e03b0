/* twohop audit */
#include "bindings/cli/browsing.h"
#include "bindings/cli/event_output.h"
#include "runtime/base/clock.h"

#include <inttypes.h>

typedef Twohop__Remedy__AuditEntry audit_entry;

static hop_page page_of(const Twohop__Admin__Response *response) {
    const Twohop__Admin__AuditPage *page = response->audit;
    return (hop_page){(void *const *)page->entries, page->n_entries, page->next};
}

static void print_json(const void *item) {
    const audit_entry *entry = item;
    json_t *object = json_object();
    hop_json_add_text(object, "time", hop_format_time(entry->time_ms).text);
    hop_json_add_text(object, "who", entry->who);
    hop_json_add_text(object, "action", entry->action);
    hop_json_add_text(object, "subject", entry->subject);
    if (entry->batch != 0)
        json_object_set_new(object, "batch", json_sprintf("%" PRIu64, entry->batch));
    hop_json_add_text(object, "details", entry->details);
    json_object_set_new(object, "changes", hop_changes_json(entry->changes, entry->n_changes));
    hop_print_json(object);
}

/* Each change after the first has a row to itself. */
static void add_row(hop_table *table, const void *item) {
    const audit_entry *entry = item;
    hop_table_add(table, "%s", hop_format_time(entry->time_ms).text);
    hop_table_add(table, "%s", entry->who);
    hop_table_add(table, "%s", entry->action);
    if (*entry->subject == '\0' && entry->batch != 0)
        hop_table_add(table, "batch %" PRIu64, entry->batch);
    else
        hop_table_add(table, "%s", entry->subject);
    if (entry->n_changes == 0)
        hop_table_add(table, "%s", entry->details);
    for (size_t index = 0; index < entry->n_changes; index++) {
        for (size_t column = 1; index > 0 && column < table->column_count; column++)
            hop_table_add(table, "%s", "");
        hop_table_add(table, "%s", hop_change_text(entry->changes[index], &table->arena));
    }
}

bool hop_command_audit(const hop_command_line *line, hop_error *error) {
    hop_browsing browsing = {.kind = TWOHOP__ADMIN__REQUEST__KIND_LIST_AUDIT,
                             .where = line->operands.count == 0 ? "" : line->operands.items[0],
                             .headings = "TIME,WHO,ACTION,SUBJECT,DETAILS",
                             .if_empty = "the audit log has no such entries",
                             .page_of = page_of,
                             .print_json = print_json,
                             .add_row = add_row};
    return hop_browse(line, &browsing, error);
}
