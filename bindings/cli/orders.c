#include "bindings/cli/orders.h"

#include "bindings/cli/admin_client.h"
#include "bindings/cli/batches.h"
#include "bindings/cli/event_search.h"
#include "bindings/cli/files.h"
#include "bindings/cli/output.h"

#define IDS_PER_REQUEST 256
#define REFUSALS_SHOWN 20

static bool read_raw_payload(const hop_command_line *line, Twohop__Remedy__Order *order,
                             hop_error *error) {
    const char *path = hop_option_value(line, HOP_OPTION_RAW);
    hop_bytes payload = {0};
    if (path == NULL)
        return true;
    if (hop_has_option(line, HOP_OPTION_PAYLOAD))
        return hop_error_set(error, HOP_USAGE, "give --payload or --raw, not both");
    if (!hop_file_read(path, line->arena, &payload, error))
        return false;
    order->payload = hop_field_of_bytes(payload);
    return payload.size > 0 || hop_error_set(error, HOP_INVALID, "%s is empty", path);
}

Twohop__Remedy__Order *hop_order_read(const hop_command_line *line,
                                      Twohop__Remedy__Order__Action action, hop_error *error) {
    Twohop__Remedy__Order *order =
        hop_arena_message(line->arena, &twohop__remedy__order__descriptor);
    order->action = action;
    order->destination = hop_option_text(line, HOP_OPTION_TO);
    order->operation = hop_option_text(line, HOP_OPTION_OPERATION);
    order->payload_json = hop_option_text(line, HOP_OPTION_PAYLOAD);
    order->force = hop_has_option(line, HOP_OPTION_FORCE);
    const hop_words *settings = &line->options[HOP_OPTION_SET];
    for (size_t index = 0; index < settings->count; index++) {
        Twohop__Remedy__Order__Assignment *assignment =
            hop_arena_message(line->arena, &twohop__remedy__order__assignment__descriptor);
        assignment->value = hop_arena_text(line->arena, hop_bytes_of_text(settings->items[index]));
        assignment->field = strsep(&assignment->value, "=");
        if (assignment->value == NULL) {
            hop_error_set(error, HOP_USAGE, "--set takes FIELD=VALUE, not \"%.64s\"",
                          assignment->field);
            return NULL;
        }
        HOP_PUSH(line->arena, order->assignments, order->n_assignments, assignment);
    }
    return read_raw_payload(line, order, error) ? order : NULL;
}

typedef struct {
    const hop_command_line *line;
    Twohop__Admin__Act act;
    hop_tally *tally;
    hop_arena page_arena;
} acting;

/* The first page is kept, for its changes. */
static const Twohop__Admin__Result *act_on_page(acting *self, hop_error *error) {
    hop_tally *tally = self->tally;
    hop_arena_reset(&self->page_arena);
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(ACT, &self->page_arena);
    request.act = &self->act;
    const Twohop__Admin__Response *response =
        hop_admin_ask(self->line, &request, &self->page_arena, error);
    if (response == NULL)
        return NULL;
    const Twohop__Admin__Result *result = response->result;
    if (tally->done == 0 && result->done > 0) {
        hop_arena *arena = self->line->arena;
        result =
            hop_arena_unpack(arena, result->base.descriptor, hop_arena_pack(arena, &result->base));
        tally->changes = result->changes;
        tally->change_count = result->n_changes;
    }
    tally->done += result->done;
    for (size_t index = 0; index < result->n_refusals; index++)
        if (tally->refused++ < REFUSALS_SHOWN || self->act.search == NULL)
            hop_complain(result->refusals[index]->text);
    return result;
}

static bool act_on_ids(acting *self, hop_error *error) {
    const hop_words *ids = &self->line->operands;
    for (size_t first = 0; first < ids->count; first = self->tally->done + self->tally->refused) {
        self->act.ids = (char **)ids->items + first;
        self->act.n_ids = hop_min(ids->count - first, IDS_PER_REQUEST);
        if (act_on_page(self, error) == NULL)
            return false;
    }
    return true;
}

static bool try_on_search(acting *self, hop_error *error) {
    const Twohop__Admin__Result *page = act_on_page(self, error);
    while (page != NULL && hop_search_turn_page(self->act.search, page->next))
        page = act_on_page(self, error);
    return page != NULL;
}

static bool act_on_search(acting *self, hop_error *error) {
    Twohop__Admin__Start start = TWOHOP__ADMIN__START__INIT;
    start.order = self->act.order;
    start.search = hop_search_begin(self->line, error);
    if (start.search == NULL || !hop_option_rate(self->line, &start.interval_ns, error))
        return false;
    self->act.search = start.search;
    if (self->act.dry_run)
        return try_on_search(self, error);

    hop_tally *tally = self->tally;
    bool has_run = hop_batch_run(self->line, &start, &tally->batch, error);
    if (tally->batch != NULL) {
        tally->done = tally->batch->done;
        tally->refused = tally->batch->refused;
    }
    return has_run;
}

static bool is_search(const hop_command_line *line) {
    return hop_has_option(line, HOP_OPTION_ALL) || hop_has_option(line, HOP_OPTION_WHERE) ||
           hop_has_option(line, HOP_OPTION_GROUP);
}

static bool check_selection(const hop_command_line *line, hop_error *error) {
    static const hop_option of_searches[] = {HOP_OPTION_LIMIT, HOP_OPTION_RATE, HOP_OPTION_DETACH};
    if (is_search(line) == (line->operands.count > 0))
        return hop_error_set(
            error, HOP_USAGE,
            "name the failed events by their ids, or give --all, --group or --where%s",
            is_search(line) ? ", not both" : "");
    for (size_t index = 0; !is_search(line) && index < HOP_COUNT(of_searches); index++)
        if (hop_has_option(line, of_searches[index]))
            return hop_error_set(error, HOP_USAGE, "%s goes with --all, --group or --where",
                                 hop_option_name(of_searches[index]));
    return line->operands.count == 1 || !hop_has_option(line, HOP_OPTION_REVISION) ||
           hop_error_set(error, HOP_USAGE, "--revision goes with one id");
}

bool hop_order_give(const hop_command_line *line, Twohop__Remedy__Order *order, uint64_t revision,
                    hop_tally *tally, hop_error *error) {
    acting self = {.line = line, .act = TWOHOP__ADMIN__ACT__INIT, .tally = tally};
    self.act.order = order;
    self.act.dry_run = hop_has_option(line, HOP_OPTION_DRY_RUN);
    self.act.revision = revision;
    bool is_given =
        check_selection(line, error) &&
        hop_option_count(line, HOP_OPTION_REVISION, UINT64_MAX, &self.act.revision, error) &&
        (is_search(line) ? act_on_search(&self, error) : act_on_ids(&self, error));
    hop_arena_free(&self.page_arena);
    return is_given;
}
