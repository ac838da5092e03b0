/* twohop failed resubmit, and twohop failed discard */
#include "bindings/cli/event_output.h"
#include "bindings/cli/orders.h"
#include "runtime/base/text.h"
#include "runtime/engine/remedy.h"
#include "runtime/recovery/batches.h"

#include <inttypes.h>

static void print_json(const hop_tally *tally, const char *verb, bool is_dry_run) {
    json_t *object = json_object();
    hop_json_add_count(object, verb, tally->done);
    hop_json_add_count(object, "refused", tally->refused);
    json_object_set_new(object, "dry_run", json_boolean(is_dry_run));
    if (tally->batch != NULL) {
        json_object_set_new(object, "batch", json_sprintf("%" PRIu64, tally->batch->id));
        hop_json_add_text(object, "state", hop_batch_phase_name(tally->batch->phase));
    }
    if (tally->change_count > 0)
        json_object_set_new(object, "changes",
                            hop_changes_json(tally->changes, tally->change_count));
    hop_print_json(object);
}

static void print_text(const hop_tally *tally, const char *verb, bool is_dry_run) {
    const hop_batch *batch = tally->batch;
    if (batch != NULL && !hop_batch_has_ended(batch)) {
        printf("batch %" PRIu64 " has begun. \"twohop batches list\" shows how far it has come\n",
               batch->id);
        return;
    }
    printf("%s%s %" PRIu64 " failed event%s", is_dry_run ? "would have " : "", verb, tally->done,
           hop_plural(tally->done));
    if (tally->refused > 0)
        printf(", and refused %" PRIu64, tally->refused);
    if (batch != NULL && batch->phase == HOP_PHASE(DONE) &&
        batch->total > batch->done + batch->refused)
        printf("; %" PRIu64 " had changed meanwhile", batch->total - batch->done - batch->refused);
    printf("%s\n", tally->change_count > 0 && tally->done > 1 ? ". In the first:" : "");
    hop_changes_print(tally->changes, tally->change_count);
}

bool hop_order_report(const hop_command_line *line, Twohop__Remedy__Order *order,
                      hop_error *error) {
    hop_tally tally = {0};
    bool is_finished = hop_order_give(line, order, 0, &tally, error);
    if (is_finished || tally.done > 0)
        (hop_has_option(line, HOP_OPTION_JSON) ? print_json : print_text)(
            &tally, hop_action_done_name(order->action), hop_has_option(line, HOP_OPTION_DRY_RUN));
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
