#include "bindings/cli/batch_runs.h"

#include "bindings/cli/admin_client.h"
#include "bindings/cli/fleet/roll_call.h"
#include "bindings/cli/output.h"
#include "runtime/base/clock.h"
#include "runtime/recovery/batches.h"

#include <inttypes.h>
#include <unistd.h>

#define LONGEST_PAUSE_MS 100
#define QUIET_START_MS 500
#define REPORT_INTERVAL_MS 5000
#define LONGEST_INTERVAL_NS (HOP_MAX_DURATION_MS * HOP_NS_PER_MS)

/* The batch of one member. */
typedef struct {
    Twohop__Admin__Start start;
    Twohop__Admin__Request request;
    const hop_batch
        *batch; /* In `arena`, so that the last answer outlives a question that fails. */
    hop_arena arena;
} run;

typedef struct {
    const hop_command_line *line;
    hop_fleet *fleet;
    run *runs;       /* By the member's index. */
    bool is_running; /* The module. */
    uint64_t report_ms;
    bool has_reported;
} follower;

const char *hop_batch_progress(const hop_batch *batch, hop_arena *arena) {
    if (batch->phase == HOP_PHASE(COUNTING))
        return hop_arena_printf(arena, "%" PRIu64 " found so far", batch->total);
    return hop_arena_printf(arena, "%" PRIu64 " of %" PRIu64, batch->done, batch->total);
}

static void hear(const follower *self) {
    HOP_EACH_PRESENT (member, self->fleet) {
        run *own = &self->runs[member->index];
        if (member->response == NULL)
            continue;
        hop_arena_reset(&own->arena);
        own->batch = hop_admin_keep(&member->response->batch->base, &own->arena);
    }
}

static void start_all(const follower *self, Twohop__Remedy__Order *order, uint64_t interval_ns,
                      hop_share *shares) {
    size_t count = hop_fleet_count(self->fleet, HOP_MEMBER_PRESENT);
    HOP_EACH_PRESENT (member, self->fleet) {
        run *own = &self->runs[member->index];
        *own = (run){.start = TWOHOP__ADMIN__START__INIT,
                     .request = HOP_ADMIN_REQUEST(START_BATCH, self->line->arena)};
        own->start.order = order;
        own->start.search = &shares[member->index].search;
        own->start.interval_ns = hop_min(interval_ns, LONGEST_INTERVAL_NS / count) * count;
        own->request.start_batch = &own->start;
        member->request = &own->request;
    }
    hop_fleet_ask(self->fleet);
    hear(self);
}

/* ---- Following */

static void tell_how_to_stop(const follower *self) {
    HOP_EACH_PRESENT (member, self->fleet) {
        uint64_t id = self->runs[member->index].batch->id;
        fprintf(stderr,
                "batch %" PRIu64
                " goes on if you press Ctrl-C. To stop it: twohop batches cancel %" PRIu64 "%s%s\n",
                id, id, member->name == NULL ? "" : " --engine ",
                member->name == NULL ? "" : member->name);
    }
}

static hop_batch sum_of_runs(const follower *self) {
    hop_batch sum = {.phase = HOP_PHASE(RUNNING)};
    HOP_EACH_PRESENT (member, self->fleet) {
        const hop_batch *batch = self->runs[member->index].batch;
        sum.done += batch->done;
        sum.total += batch->total;
        if (batch->phase == HOP_PHASE(COUNTING))
            sum.phase = batch->phase;
    }
    return sum;
}

/* At a terminal one line is written over. */
static void report(follower *self) {
    bool is_terminal = isatty(STDERR_FILENO);
    uint64_t now_ms = hop_system_steady_ms();
    if (now_ms < self->report_ms)
        return;
    if (!self->has_reported)
        tell_how_to_stop(self);
    hop_arena arena = {0};
    hop_batch sum = sum_of_runs(self);
    fprintf(stderr, is_terminal ? "\r\033[K%s" : "%s\n", hop_batch_progress(&sum, &arena));
    hop_arena_free(&arena);
    self->has_reported = true;
    self->report_ms = now_ms + (is_terminal ? LONGEST_PAUSE_MS : REPORT_INTERVAL_MS);
}

/* Returns whether any batch has not ended. */
static bool prepare_questions(const follower *self) {
    bool has_question = false;
    HOP_EACH_PRESENT (member, self->fleet) {
        run *own = &self->runs[member->index];
        if (hop_batch_has_ended(own->batch))
            continue;
        own->request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_FOLLOW_BATCH;
        own->request.follow_batch = own->batch->id;
        member->request = &own->request;
        has_question = true;
    }
    return has_question;
}

static void tell_ending(hop_member *member, const hop_batch *batch) {
    for (size_t index = 0; index < batch->n_refusals; index++)
        hop_member_complain(member, batch->refusals[index]->text);
    if (member->presence == HOP_MEMBER_MISSING) {
        hop_error_prefix(&member->error,
                         "batch %" PRIu64 " is stored, and goes on when the module can", batch->id);
    } else if (batch->phase == HOP_PHASE(CANCELLED)) {
        hop_error_set(&member->error, HOP_CONFLICT, "batch %" PRIu64 " has been cancelled",
                      batch->id);
        member->presence = HOP_MEMBER_MISSING;
    }
}

static void follow_to_ends(follower *self) {
    self->report_ms = hop_system_steady_ms() + QUIET_START_MS;
    for (uint64_t round = 0; prepare_questions(self); round++) {
        report(self);
        if (self->is_running)
            hop_system_sleep_ms(hop_min(round, LONGEST_PAUSE_MS));
        hop_fleet_ask(self->fleet);
        hear(self);
    }
    if (self->has_reported && isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    for (size_t index = 0; index < self->fleet->count; index++)
        if (self->runs[index].batch != NULL)
            tell_ending(&self->fleet->members[index], self->runs[index].batch);
}

static void close_runs(const follower *self, hop_tally *tally) {
    for (size_t index = 0; index < self->fleet->count; index++) {
        const hop_batch *batch = self->runs[index].batch;
        if (batch == NULL)
            continue;
        hop_share *share = &tally->shares[index];
        share->batch = hop_admin_keep(&batch->base, self->line->arena);
        share->done = batch->done;
        share->refused = batch->refused;
        tally->done += batch->done;
        tally->refused += batch->refused;
        hop_arena_free(&self->runs[index].arena);
    }
}

bool hop_batches_run(const hop_command_line *line, Twohop__Remedy__Order *order,
                     uint64_t interval_ns, hop_tally *tally, hop_error *error) {
    hop_fleet *fleet = line->fleet;
    /* An engine that answers through its console runs, but that of a data directory may not. */
    if (!hop_fleet_is_remote(fleet) && !hop_fleet_call_roll(fleet, error))
        return false;
    follower self = {.line = line,
                     .fleet = fleet,
                     .runs = HOP_NEW_ARRAY(line->arena, run, fleet->count),
                     .is_running = hop_fleet_is_remote(fleet) || fleet->members[0].status->running};
    start_all(&self, order, interval_ns, tally->shares);
    if (!hop_fleet_check_any(fleet, error))
        return false;

    bool is_detached = hop_has_option(line, HOP_OPTION_DETACH);
    if (!self.is_running && (is_detached || interval_ns != 0))
        hop_complain("the module is stopped, so the batch waits for it to run");
    else if (!is_detached)
        follow_to_ends(&self);
    close_runs(&self, tally);
    return hop_fleet_check_any(fleet, error);
}
