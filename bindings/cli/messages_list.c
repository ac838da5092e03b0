/* twohop messages list, and twohop messages show */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/message_output.h"
#include "bindings/cli/message_selection.h"
#include "runtime/base/text.h"
#include "runtime/schema/terms.h"

typedef struct {
    bool is_json;
    hop_table table;
    hop_error *error;
    bool is_missing;
} listing;

static bool is_of_failed_events(const hop_command_line *line) {
    return hop_text_equals(line->operands.items[0], HOP_SYSTEM_FAILED_NAME);
}

static bool pass_on(const hop_command_line *line, hop_command_function *command, hop_error *error) {
    hop_command_line rest = *line;
    rest.operands = (hop_words){line->operands.items + 1, line->operands.count - 1};
    return command(&rest, error);
}

static bool follow(const hop_command_line *line, Twohop__Admin__ListMessages *list,
                   hop_page_taker *take, listing *self) {
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(LIST_MESSAGES, line->arena);
    request.list_messages = list;
    return hop_selection_follow(line, &request, &list->selection, take, self, self->error);
}

static const Twohop__Admin__Selection *print_rows(void *argument,
                                                  const Twohop__Admin__Response *response) {
    listing *self = argument;
    const Twohop__Admin__MessagePage *page = response->messages;
    for (size_t index = 0; index < page->n_messages; index++) {
        if (self->is_json) {
            hop_message_print_json(page->messages[index]);
            continue;
        }
        if (self->table.column_count == 0)
            hop_table_add_headings(&self->table, HOP_MESSAGE_HEADINGS);
        hop_message_add_row(&self->table, page->messages[index]);
    }
    hop_table_flush(&self->table);
    return page->next;
}

bool hop_command_messages_list(const hop_command_line *line, hop_error *error) {
    if (is_of_failed_events(line))
        return pass_on(line, hop_command_failed_list, error);
    listing self = {.is_json = hop_has_option(line, HOP_OPTION_JSON), .error = error};
    Twohop__Admin__ListMessages list = TWOHOP__ADMIN__LIST_MESSAGES__INIT;
    list.selection = hop_selection_read(line, error);
    if (list.selection == NULL || !follow(line, &list, print_rows, &self))
        return false;
    if (!self.is_json && self.table.column_count == 0)
        fputs(hop_has_option(line, HOP_OPTION_WHERE) ? "no message matches\n" : "no messages\n",
              stderr);
    return true;
}

static const Twohop__Admin__Selection *print_whole(void *argument,
                                                   const Twohop__Admin__Response *response) {
    listing *self = argument;
    const Twohop__Admin__MessagePage *page = response->messages;
    if (page->n_messages > 0)
        (self->is_json ? hop_message_print_json : hop_message_print)(page->messages[0]);
    self->is_missing = page->n_refusals > 0;
    if (self->is_missing)
        hop_error_set(self->error, HOP_INVALID, "%s", page->refusals[0]->text);
    return page->next;
}

bool hop_command_messages_show(const hop_command_line *line, hop_error *error) {
    if (is_of_failed_events(line))
        return pass_on(line, hop_command_failed_show, error);
    listing self = {.is_json = hop_has_option(line, HOP_OPTION_JSON), .error = error};
    Twohop__Admin__ListMessages list = TWOHOP__ADMIN__LIST_MESSAGES__INIT;
    list.detail = TWOHOP__ADMIN__LIST_MESSAGES__DETAIL__WHOLE;
    list.reveal = hop_has_option(line, HOP_OPTION_REVEAL);
    list.selection = hop_selection_read(line, error);
    if (list.selection == NULL)
        return false;
    list.selection->ids = (char **)line->operands.items + 1;
    list.selection->n_ids = 1;
    return follow(line, &list, print_whole, &self) && !self.is_missing;
}
