/* twohop failed resubmit, and twohop failed discard */
#include <inttypes.h>

#include "bindings/cli/admin_client.h"
#include "bindings/cli/event_search.h"
#include "bindings/cli/output.h"
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"

#define IDS_PER_REQUEST 256

typedef struct {
    const hop_command_line *line;
    Twohop__Admin__Request request; /* It points to `selection`. */
    Twohop__Admin__Selection selection;
    uint64_t done_count;
    uint64_t refused_count;
    hop_arena arena;
} bulk_action;

static const Twohop__Admin__ActionPage *act_on_page(bulk_action *self, hop_error *error) {
    hop_arena_reset(&self->arena);
    const Twohop__Admin__Response *response = hop_admin_ask(
        hop_data_path(self->line), &self->request, HOP_DEFAULT_TIMEOUT_MS, &self->arena, error);
    if (response == NULL)
        return NULL;
    for (size_t index = 0; index < response->actions->n_actions; index++) {
        const char *refusal = response->actions->actions[index]->refusal;
        if (*refusal == '\0') {
            self->done_count++;
        } else {
            self->refused_count++;
            hop_complain(refusal);
        }
    }
    return response->actions;
}

static bool act_on_all(bulk_action *self, hop_error *error) {
    self->selection.all = hop_search_begin(self->line, error);
    if (self->selection.all == NULL)
        return false;
    const Twohop__Admin__ActionPage *page = act_on_page(self, error);
    while (page != NULL && hop_search_turn_page(self->selection.all, page->next))
        page = act_on_page(self, error);
    return page != NULL;
}

static bool act_on_ids(bulk_action *self, hop_error *error) {
    const hop_words *ids = &self->line->operands;
    for (size_t first = 0; first < ids->count; first += IDS_PER_REQUEST) {
        self->selection.ids = (char **)ids->items + first;
        self->selection.n_ids = hop_min(ids->count - first, IDS_PER_REQUEST);
        if (act_on_page(self, error) == NULL)
            return false;
    }
    return true;
}

static void print_counts(const bulk_action *self, const char *done) {
    if (!hop_has_option(self->line, HOP_OPTION_JSON)) {
        printf("%s%s %" PRIu64 " failed event%s\n", self->selection.dry_run ? "would have " : "",
               done, self->done_count, hop_plural(self->done_count));
        return;
    }
    json_t *object = json_object();
    hop_json_add_count(object, done, self->done_count);
    hop_json_add_count(object, "refused", self->refused_count);
    json_object_set_new(object, "dry_run", json_boolean(self->selection.dry_run));
    hop_print_json(object);
}

static bool act(bulk_action *self, const char *done, hop_error *error) {
    bool takes_all =
        hop_has_option(self->line, HOP_OPTION_ALL) || hop_has_option(self->line, HOP_OPTION_WHERE);
    if (takes_all == (self->line->operands.count > 0))
        return hop_error_set(error, HOP_USAGE,
                             "name the failed events by their ids, or give --all or --where%s",
                             takes_all ? ", not both" : "");
    if (!takes_all && hop_has_option(self->line, HOP_OPTION_LIMIT))
        return hop_error_set(error, HOP_USAGE, "--limit goes with --all or --where");
    twohop__admin__selection__init(&self->selection);
    self->selection.dry_run = hop_has_option(self->line, HOP_OPTION_DRY_RUN);
    self->selection.force = hop_has_option(self->line, HOP_OPTION_FORCE);
    bool is_finished = takes_all ? act_on_all(self, error) : act_on_ids(self, error);
    hop_arena_free(&self->arena);
    if (is_finished || self->done_count > 0)
        print_counts(self, done);
    return is_finished &&
           (self->refused_count == 0 || hop_error_set(error, HOP_CONFLICT, "%s", ""));
}

bool hop_command_failed_resubmit(const hop_command_line *line, hop_error *error) {
    bulk_action action = {.line = line, .request = TWOHOP__ADMIN__REQUEST__INIT};
    action.request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_RESUBMIT_EVENTS;
    action.request.resubmit_events = &action.selection;
    return act(&action, "resubmitted", error);
}

bool hop_command_failed_discard(const hop_command_line *line, hop_error *error) {
    bulk_action action = {.line = line, .request = TWOHOP__ADMIN__REQUEST__INIT};
    action.request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_DISCARD_EVENTS;
    action.request.discard_events = &action.selection;
    return act(&action, "discarded", error);
}
