/* twohop batches list, and twohop batches cancel */
#include "runtime/recovery/batches.h"
#include "bindings/cli/admin_client.h"
#include "bindings/cli/batch_runs.h"
#include "bindings/cli/fleet/lookup.h"
#include "bindings/cli/fleet/roll_call.h"
#include "bindings/cli/output.h"
#include "runtime/base/clock.h"
#include "runtime/base/quantity.h"

#include <inttypes.h>

static void print_json(const hop_batch *batch, const char *engine) {
    json_t *refusals = json_array();
    for (size_t index = 0; index < batch->n_refusals; index++)
        json_array_append_new(refusals, json_pack("{ssss}", "id", batch->refusals[index]->id,
                                                  "error", batch->refusals[index]->text));
    json_t *object = json_object();
    json_object_set_new(object, "id", json_sprintf("%" PRIu64, batch->id));
    hop_json_add_text(object, "state", hop_batch_phase_name(batch->phase));
    hop_json_add_text(object, "description", batch->description);
    hop_json_add_text(object, "who", batch->who);
    hop_json_add_text(object, "began", hop_format_time(batch->began_ms).text);
    if (hop_batch_has_ended(batch))
        hop_json_add_text(object, "ended", hop_format_time(batch->ended_ms).text);
    hop_json_add_count(object, "total", batch->total);
    hop_json_add_count(object, "done", batch->done);
    hop_json_add_count(object, "refused", batch->refused);
    json_object_set_new(object, "refusals", refusals);
    hop_print_json(hop_json_with_engine(object, engine));
}

static void add_row(hop_table *table, const hop_batch *batch, const char *engine) {
    hop_table_begin_row(table, "BATCH,STATE,PROGRESS,REFUSED,BEGAN,WHO,WHAT", engine);
    hop_table_add(table, "%" PRIu64, batch->id);
    hop_table_add(table, "%s", hop_batch_phase_name(batch->phase));
    hop_table_add(table, "%s", hop_batch_progress(batch, &table->arena));
    hop_table_add(table, "%" PRIu64, batch->refused);
    hop_table_add(table, "%s", hop_format_time(batch->began_ms).text);
    hop_table_add(table, "%s", batch->who);
    hop_table_add(table, "%s", batch->description);
}

/* Of the members' next batches, takes the newest. `taken` counts by the member's index. */
static const hop_batch *take_newest(const hop_fleet *fleet, size_t *taken,
                                    const hop_member **holder) {
    const hop_batch *newest = NULL;
    HOP_EACH_PRESENT (member, fleet) {
        const Twohop__Admin__Batches *own = member->response->batches;
        const hop_batch *next =
            taken[member->index] < own->n_batches ? own->batches[taken[member->index]] : NULL;
        if (next != NULL && (newest == NULL || next->began_ms > newest->began_ms)) {
            newest = next;
            *holder = member;
        }
    }
    if (newest != NULL)
        taken[(*holder)->index]++;
    return newest;
}

bool hop_command_batches_list(const hop_command_line *line, hop_error *error) {
    hop_fleet *fleet = line->fleet;
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(LIST_BATCHES, line->arena);
    if (!hop_fleet_gather(fleet, error) || !hop_fleet_ask_all(fleet, &request, error))
        return false;
    bool is_json = hop_has_option(line, HOP_OPTION_JSON);
    hop_table table = {0};
    size_t *taken = HOP_NEW_ARRAY(line->arena, size_t, fleet->count);
    const hop_member *holder = NULL;
    for (const hop_batch *batch; (batch = take_newest(fleet, taken, &holder)) != NULL;) {
        if (hop_batch_has_ended(batch) && !hop_has_option(line, HOP_OPTION_ALL))
            continue;
        if (is_json)
            print_json(batch, holder->name);
        else
            add_row(&table, batch, holder->name);
    }
    if (!is_json && table.column_count == 0)
        fputs("no batch is running\n", stderr);
    hop_table_flush(&table);
    return true;
}

bool hop_command_batches_cancel(const hop_command_line *line, hop_error *error) {
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(CANCEL_BATCH, line->arena);
    if (!hop_parse_count(line->operands.items[0], 1, UINT64_MAX, &request.cancel_batch, error))
        return hop_error_set(error, HOP_USAGE,
                             "\"%.64s\" is no batch's id. See twohop batches list",
                             line->operands.items[0]);
    const hop_member *holder = hop_fleet_gather_for_change(line->fleet, error)
                                   ? hop_fleet_find_batch(line->fleet, request.cancel_batch, error)
                                   : NULL;
    const Twohop__Admin__Response *response =
        holder == NULL ? NULL : hop_admin_ask(&holder->line, &request, line->arena, error);
    if (response == NULL)
        return false;
    const hop_batch *batch = response->batch;
    if (hop_has_option(line, HOP_OPTION_JSON))
        print_json(batch, holder->name);
    else
        printf("cancelled batch %" PRIu64 "%s after %" PRIu64 " of %" PRIu64 " failed events\n",
               batch->id, holder->place, batch->done, batch->total);
    return true;
}
