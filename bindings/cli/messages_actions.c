/* twohop messages move, twohop messages delete, and twohop unsubscribe */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/message_selection.h"
#include "bindings/cli/orders.h"
#include "bindings/cli/output.h"
#include "runtime/base/text.h"

#include <inttypes.h>

#define IDS_PER_REQUEST 256
#define REFUSALS_SHOWN 20

typedef struct {
    const hop_command_line *line;
    Twohop__Admin__MessageOrder order;
    uint64_t done;
    uint64_t refused;
} acting;

static size_t count_ids(const hop_command_line *line) {
    return line->operands.count - 1;
}

static bool check_selection(const hop_command_line *line, hop_error *error) {
    bool is_search = hop_has_option(line, HOP_OPTION_ALL) || hop_has_option(line, HOP_OPTION_WHERE);
    if (is_search == (count_ids(line) > 0))
        return hop_error_set(
            error, HOP_USAGE,
            "after the destination, name the messages by their ids, or give --all or --where%s",
            is_search ? ", not both" : "");
    return is_search || !hop_has_option(line, HOP_OPTION_LIMIT) ||
           hop_error_set(error, HOP_USAGE, "--limit goes with --all or --where");
}

static const Twohop__Admin__Selection *count_page(void *argument,
                                                  const Twohop__Admin__Response *response) {
    acting *self = argument;
    const Twohop__Admin__MessageResult *result = response->message_result;
    self->done += result->done;
    for (size_t index = 0; index < result->n_refusals; index++)
        if (self->refused++ < REFUSALS_SHOWN || count_ids(self->line) > 0)
            hop_complain(result->refusals[index]->text);
    return result->next;
}

/* With no ids there is one selection, which is a search. */
static bool give_order(acting *self, hop_error *error) {
    const hop_command_line *line = self->line;
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(ACT_ON_MESSAGES, line->arena);
    request.act_on_messages = &self->order;
    for (size_t first = 0; first == 0 || first < count_ids(line); first += IDS_PER_REQUEST) {
        Twohop__Admin__Selection *selection = hop_selection_read(line, error);
        if (selection == NULL)
            return false;
        selection->ids = (char **)line->operands.items + 1 + first;
        selection->n_ids = hop_min(count_ids(line) - first, IDS_PER_REQUEST);
        self->order.selection = selection;
        if (!hop_selection_follow(line, &request, &self->order.selection, count_page, self, error))
            return false;
    }
    return true;
}

static void report(const acting *self, const char *verb) {
    if (hop_has_option(self->line, HOP_OPTION_JSON)) {
        json_t *object = json_object();
        hop_json_add_count(object, verb, self->done);
        hop_json_add_count(object, "refused", self->refused);
        json_object_set_new(object, "dry_run", json_boolean(self->order.dry_run));
        hop_print_json(object);
        return;
    }
    printf("%s%s %" PRIu64 " message%s", self->order.dry_run ? "would have " : "", verb, self->done,
           hop_plural(self->done));
    if (self->refused > 0)
        printf(", and refused %" PRIu64, self->refused);
    printf("\n");
}

static bool act(const hop_command_line *line, Twohop__Admin__MessageOrder__Action action,
                const char *verb, hop_error *error) {
    acting self = {.line = line, .order = TWOHOP__ADMIN__MESSAGE_ORDER__INIT};
    self.order.action = action;
    self.order.destination = hop_option_text(line, HOP_OPTION_TO);
    self.order.dry_run = hop_has_option(line, HOP_OPTION_DRY_RUN);
    self.order.edit = hop_order_read(line, TWOHOP__REMEDY__ORDER__ACTION__EDIT, error);
    bool is_finished =
        self.order.edit != NULL && check_selection(line, error) && give_order(&self, error);
    if (is_finished || self.done > 0)
        report(&self, verb);
    return is_finished && (self.refused == 0 || hop_error_set(error, HOP_CONFLICT, "%s", ""));
}

bool hop_command_messages_move(const hop_command_line *line, hop_error *error) {
    return act(line, TWOHOP__ADMIN__MESSAGE_ORDER__ACTION__MOVE, "moved", error);
}

bool hop_command_messages_delete(const hop_command_line *line, hop_error *error) {
    return act(line, TWOHOP__ADMIN__MESSAGE_ORDER__ACTION__DELETE, "deleted", error);
}

bool hop_command_unsubscribe(const hop_command_line *line, hop_error *error) {
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(UNSUBSCRIBE, line->arena);
    request.unsubscribe = (char *)line->operands.items[0];
    const Twohop__Admin__Response *response = hop_admin_ask(line, &request, line->arena, error);
    if (response == NULL)
        return false;
    uint64_t count = response->message_result->done;
    if (!hop_has_option(line, HOP_OPTION_JSON)) {
        printf("removed %s, with %" PRIu64 " message%s\n", request.unsubscribe, count,
               hop_plural(count));
        return true;
    }
    json_t *object = json_object();
    hop_json_add_text(object, "unsubscribed", request.unsubscribe);
    hop_json_add_count(object, "discarded", count);
    hop_print_json(object);
    return true;
}
