/* twohop batches list, twohop batches cancel, and the following of a batch. */
#include "bindings/cli/batches.h"

#include "bindings/cli/admin_client.h"
#include "bindings/cli/output.h"
#include "runtime/base/clock.h"
#include "runtime/base/quantity.h"
#include "runtime/recovery/batches.h"

#include <inttypes.h>
#include <unistd.h>

#define LONGEST_PAUSE_MS 100
#define QUIET_START_MS 500
#define REPORT_INTERVAL_MS 5000

static const char *progress_of(const hop_batch *batch, hop_arena *arena) {
    if (batch->phase == HOP_PHASE(COUNTING))
        return hop_arena_printf(arena, "%" PRIu64 " found so far", batch->total);
    return hop_arena_printf(arena, "%" PRIu64 " of %" PRIu64, batch->done, batch->total);
}

/* ---- Following */

typedef struct {
    const hop_command_line *line;
    bool is_running; /* The module. */
    uint64_t report_ms;
    bool has_reported;
    hop_arena arenas[2]; /* The last answer outlives a question that fails. */
} follower;

/* At a terminal one line is written over. */
static void report(follower *self, const hop_batch *batch, hop_arena *arena) {
    bool is_terminal = isatty(STDERR_FILENO);
    uint64_t now_ms = hop_system_steady_ms();
    if (now_ms < self->report_ms)
        return;
    if (!self->has_reported)
        fprintf(stderr,
                "batch %" PRIu64
                " goes on if you press Ctrl-C. To stop it: twohop batches cancel %" PRIu64 "\n",
                batch->id, batch->id);
    fprintf(stderr, is_terminal ? "\r\033[K%s" : "%s\n", progress_of(batch, arena));
    self->has_reported = true;
    self->report_ms = now_ms + (is_terminal ? LONGEST_PAUSE_MS : REPORT_INTERVAL_MS);
}

static bool follow(follower *self, const hop_batch **batch, hop_error *error) {
    for (uint64_t round = 0; !hop_batch_has_ended(*batch); round++) {
        hop_arena *arena = &self->arenas[round % 2];
        hop_arena_reset(arena);
        report(self, *batch, arena);
        if (self->is_running)
            hop_system_sleep_ms(hop_min(round, LONGEST_PAUSE_MS));
        Twohop__Admin__Request request = HOP_ADMIN_REQUEST(FOLLOW_BATCH, arena);
        request.follow_batch = (*batch)->id;
        const Twohop__Admin__Response *response = hop_admin_ask(self->line, &request, arena, error);
        if (response == NULL)
            return hop_error_prefix(error,
                                    "batch %" PRIu64 " is stored, and goes on when the module can",
                                    (*batch)->id);
        *batch = response->batch;
    }
    return true;
}

static bool follow_to_end(follower *self, const hop_batch **batch, hop_error *error) {
    hop_arena *arena = self->line->arena;
    bool has_ended = follow(self, batch, error);
    if (self->has_reported && isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    *batch =
        hop_arena_unpack(arena, (*batch)->base.descriptor, hop_arena_pack(arena, &(*batch)->base));
    hop_arena_free(&self->arenas[0]);
    hop_arena_free(&self->arenas[1]);
    for (size_t index = 0; index < (*batch)->n_refusals; index++)
        hop_complain((*batch)->refusals[index]->text);
    return has_ended && ((*batch)->phase == HOP_PHASE(DONE) ||
                         hop_error_set(error, HOP_CONFLICT, "batch %" PRIu64 " has been cancelled",
                                       (*batch)->id));
}

bool hop_batch_run(const hop_command_line *line, Twohop__Admin__Start *start,
                   const hop_batch **batch, hop_error *error) {
    const Twohop__Admin__Status *status =
        hop_admin_ask_status(hop_data_path(line), HOP_DEFAULT_TIMEOUT_MS, line->arena, error);
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(START_BATCH, line->arena);
    request.start_batch = start;
    const Twohop__Admin__Response *response =
        status == NULL ? NULL : hop_admin_ask(line, &request, line->arena, error);
    if (response == NULL)
        return false;
    *batch = response->batch;

    bool is_detached = hop_has_option(line, HOP_OPTION_DETACH);
    if (!status->running && (is_detached || start->interval_ns != 0)) {
        hop_complain("the module is stopped, so the batch waits for it to run");
        return true;
    }
    follower self = {.line = line,
                     .is_running = status->running,
                     .report_ms = hop_system_steady_ms() + QUIET_START_MS};
    return is_detached || follow_to_end(&self, batch, error);
}

/* ---- Listing */

static void print_json(const hop_batch *batch) {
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
    hop_print_json(object);
}

static void add_row(hop_table *table, const hop_batch *batch) {
    if (table->column_count == 0)
        hop_table_add_headings(table, "BATCH,STATE,PROGRESS,REFUSED,BEGAN,WHO,WHAT");
    hop_table_add(table, "%" PRIu64, batch->id);
    hop_table_add(table, "%s", hop_batch_phase_name(batch->phase));
    hop_table_add(table, "%s", progress_of(batch, &table->arena));
    hop_table_add(table, "%" PRIu64, batch->refused);
    hop_table_add(table, "%s", hop_format_time(batch->began_ms).text);
    hop_table_add(table, "%s", batch->who);
    hop_table_add(table, "%s", batch->description);
}

bool hop_command_batches_list(const hop_command_line *line, hop_error *error) {
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(LIST_BATCHES, line->arena);
    const Twohop__Admin__Response *response = hop_admin_ask(line, &request, line->arena, error);
    if (response == NULL)
        return false;
    bool is_json = hop_has_option(line, HOP_OPTION_JSON);
    hop_table table = {0};
    for (size_t index = 0; index < response->batches->n_batches; index++) {
        const hop_batch *batch = response->batches->batches[index];
        if (hop_batch_has_ended(batch) && !hop_has_option(line, HOP_OPTION_ALL))
            continue;
        if (is_json)
            print_json(batch);
        else
            add_row(&table, batch);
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
    const Twohop__Admin__Response *response = hop_admin_ask(line, &request, line->arena, error);
    if (response == NULL)
        return false;
    if (hop_has_option(line, HOP_OPTION_JSON))
        print_json(response->batch);
    else
        printf("cancelled batch %" PRIu64 " after %" PRIu64 " of %" PRIu64 " failed events\n",
               response->batch->id, response->batch->done, response->batch->total);
    return true;
}
