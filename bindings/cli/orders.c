#include "bindings/cli/orders.h"

#include "bindings/cli/admin_client.h"
#include "bindings/cli/batch_runs.h"
#include "bindings/cli/event_search.h"
#include "bindings/cli/files.h"
#include "bindings/cli/order_shares.h"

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

/* ---- At once, page by page */

typedef struct {
    const hop_command_line *line;
    Twohop__Admin__Act act; /* What the requests of all members have in common. */
    hop_tally *tally;
} acting;

typedef struct {
    Twohop__Admin__Act act;
    Twohop__Admin__Request request;
} errand;

/* Returns NULL if no id of the share is left. */
static const Twohop__Admin__Request *next_page(errand *own, hop_share *share) {
    uint64_t first = share->done + share->refused;
    if (share->ids.count == 0) {
        own->act.search = &share->search;
    } else if (first < share->ids.count) {
        own->act.ids = (char **)share->ids.items + first;
        own->act.n_ids = hop_min(share->ids.count - first, IDS_PER_REQUEST);
    } else {
        return NULL;
    }
    return &own->request;
}

static void count_page(const acting *self, const hop_member *member) {
    hop_tally *tally = self->tally;
    hop_share *share = &tally->shares[member->index];
    const Twohop__Admin__Result *result = member->response->result;
    if (tally->done == 0 && result->done > 0) {
        result = hop_admin_keep(&result->base, self->line->arena);
        tally->changes = result->changes;
        tally->change_count = result->n_changes;
    }
    tally->done += result->done;
    share->done += result->done;
    share->refused += result->n_refusals;
    for (size_t index = 0; index < result->n_refusals; index++)
        if (tally->refused++ < REFUSALS_SHOWN || share->ids.count > 0)
            hop_member_complain(member, result->refusals[index]->text);
}

static bool act_on_pages(const acting *self, hop_error *error) {
    hop_fleet *fleet = self->line->fleet;
    errand *errands = HOP_NEW_ARRAY(self->line->arena, errand, fleet->count);
    HOP_EACH_PRESENT (member, fleet) {
        errand *own = &errands[member->index];
        *own = (errand){self->act, HOP_ADMIN_REQUEST(ACT, self->line->arena)};
        own->request.act = &own->act;
        member->request = next_page(own, &self->tally->shares[member->index]);
    }
    while (hop_fleet_ask(fleet)) {
        HOP_EACH_PRESENT (member, fleet) {
            if (member->response == NULL)
                continue;
            hop_share *share = &self->tally->shares[member->index];
            count_page(self, member);
            if (share->ids.count > 0 ||
                hop_search_turn_page(&share->search, member->response->result->next))
                member->request = next_page(&errands[member->index], share);
        }
    }
    return hop_fleet_check_any(fleet, error);
}

static bool act_on_ids(const acting *self, hop_error *error) {
    return hop_share_out_ids(self->line, self->tally, error) &&
           (self->tally->refused == self->line->operands.count || act_on_pages(self, error));
}

static bool act_on_search(const acting *self, hop_error *error) {
    const Twohop__Remedy__Search *search = hop_search_begin(self->line, error);
    uint64_t interval_ns = 0;
    if (search == NULL || !hop_option_rate(self->line, &interval_ns, error) ||
        !hop_share_out_search(self->line, search, self->tally, error))
        return false;
    return self->act.dry_run
               ? act_on_pages(self, error)
               : hop_batches_run(self->line, self->act.order, interval_ns, self->tally, error);
}

/* ---- Giving */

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
    tally->shares = HOP_NEW_ARRAY(line->arena, hop_share, line->fleet->count);
    return check_selection(line, error) &&
           hop_option_count(line, HOP_OPTION_REVISION, UINT64_MAX, &self.act.revision, error) &&
           (is_search(line) ? act_on_search(&self, error) : act_on_ids(&self, error));
}
