/* twohop failed resubmit, and twohop failed discard */
#include "bindings/cli/event_output.h"
#include "bindings/cli/fleet/roll_call.h"
#include "bindings/cli/orders.h"
#include "runtime/base/text.h"
#include "runtime/engine/remedy.h"
#include "runtime/recovery/batches.h"

#include <inttypes.h>

typedef struct {
    const hop_fleet *fleet;
    const hop_tally *tally;
    const char *verb;
    bool is_dry_run;
} report;

static bool has_part(const hop_share *share) {
    return share->done > 0 || share->refused > 0 || share->batch != NULL;
}

static void add_batch(json_t *object, const hop_batch *batch) {
    if (batch == NULL)
        return;
    json_object_set_new(object, "batch", json_sprintf("%" PRIu64, batch->id));
    hop_json_add_text(object, "state", hop_batch_phase_name(batch->phase));
}

static json_t *shares_json(const report *self) {
    json_t *list = json_array();
    for (size_t index = 0; index < self->fleet->count; index++) {
        const hop_share *share = &self->tally->shares[index];
        if (!has_part(share))
            continue;
        json_t *object = hop_json_with_engine(json_object(), self->fleet->members[index].name);
        hop_json_add_count(object, self->verb, share->done);
        hop_json_add_count(object, "refused", share->refused);
        add_batch(object, share->batch);
        json_array_append_new(list, object);
    }
    return list;
}

static void print_json(const report *self) {
    const hop_tally *tally = self->tally;
    json_t *object = json_object();
    hop_json_add_count(object, self->verb, tally->done);
    hop_json_add_count(object, "refused", tally->refused);
    json_object_set_new(object, "dry_run", json_boolean(self->is_dry_run));
    if (self->fleet->count == 1)
        add_batch(object, tally->shares[0].batch);
    if (tally->change_count > 0)
        json_object_set_new(object, "changes",
                            hop_changes_json(tally->changes, tally->change_count));
    if (hop_fleet_is_remote(self->fleet))
        json_object_set_new(object, "engines", shares_json(self));
    hop_print_json(object);
}

static bool is_under_way(const hop_share *share) {
    return share->batch != NULL && !hop_batch_has_ended(share->batch);
}

static uint64_t count_changed_meanwhile(const report *self) {
    uint64_t count = 0;
    for (size_t index = 0; index < self->fleet->count; index++) {
        const hop_batch *batch = self->tally->shares[index].batch;
        if (batch != NULL && batch->phase == HOP_PHASE(DONE))
            count += batch->total - hop_min(batch->total, batch->done + batch->refused);
    }
    return count;
}

static const char *mood_of(const report *self) {
    return self->is_dry_run ? "would have " : "";
}

static void print_total(const report *self) {
    const hop_tally *tally = self->tally;
    printf("%s%s %" PRIu64 " failed event%s", mood_of(self), self->verb, tally->done,
           hop_plural(tally->done));
    if (tally->refused > 0)
        printf(", and refused %" PRIu64, tally->refused);
    if (count_changed_meanwhile(self) > 0)
        printf("; %" PRIu64 " had changed meanwhile", count_changed_meanwhile(self));
    printf("%s\n", tally->change_count > 0 && tally->done > 1 ? ". In the first:" : "");
    hop_changes_print(tally->changes, tally->change_count);
}

static void print_text(const report *self) {
    size_t part_count = 0;
    size_t under_way_count = 0;
    for (size_t index = 0; index < self->fleet->count; index++) {
        const hop_share *share = &self->tally->shares[index];
        const char *place = self->fleet->members[index].place;
        part_count += has_part(share);
        under_way_count += is_under_way(share);
        if (is_under_way(share))
            printf("batch %" PRIu64
                   " has begun%s. \"twohop batches list\" shows how far it has come\n",
                   share->batch->id, place);
        else if (share->done > 0 && self->fleet->count > 1)
            printf("%s%s %" PRIu64 "%s\n", mood_of(self), self->verb, share->done, place);
    }
    if (under_way_count == 0 || under_way_count < part_count)
        print_total(self);
}

bool hop_order_report(const hop_command_line *line, Twohop__Remedy__Order *order,
                      hop_error *error) {
    hop_tally tally = {0};
    report self = {.fleet = line->fleet,
                   .tally = &tally,
                   .verb = hop_action_done_name(order->action),
                   .is_dry_run = hop_has_option(line, HOP_OPTION_DRY_RUN)};
    bool is_finished = hop_fleet_gather_for_change(line->fleet, error) &&
                       hop_order_give(line, order, 0, &tally, error);
    if (is_finished || tally.done > 0)
        (hop_has_option(line, HOP_OPTION_JSON) ? print_json : print_text)(&self);
    return is_finished && (tally.refused == 0 || hop_error_set(error, HOP_CONFLICT, "%s", ""));
}

bool hop_command_failed_resubmit(const hop_command_line *line, hop_error *error) {
    hop_order *order = hop_order_read(line, HOP_ACTION(RESUBMIT), error);
    return order != NULL && hop_order_report(line, order, error);
}

bool hop_command_failed_discard(const hop_command_line *line, hop_error *error) {
    hop_order *order = hop_order_read(line, HOP_ACTION(DISCARD), error);
    return order != NULL && hop_order_report(line, order, error);
}
