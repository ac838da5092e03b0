#include "runtime/host/worker.h"

#include "runtime/base/clock.h"
#include "runtime/base/frame.h"
#include "runtime/base/quantity.h"

#include <stdlib.h>

/* A batch leaves in pieces, so the worker begins early and the buffer stays in the cache. */
#define PIECE_SIZE (32 * HOP_KIB)

#define BACKTRACE_GRACE_NS (2000 * HOP_NS_PER_MS)

void hop_worker_enter(hop_worker *worker, hop_worker_state state, uint64_t now_ns) {
    worker->state = state;
    worker->state_since_ns = now_ns;
    worker->kill_at_ns = HOP_NEVER;
}

static void send_job(hop_worker *worker, hop_job *job) {
    job->ticket = worker->next_ticket++;
    uint8_t *content =
        hop_frame_add(&worker->process.commands, job->kind, sizeof job->ticket + job->size);
    memcpy(mempcpy(content, &job->ticket, sizeof job->ticket), job->command, job->size);
}

void hop_worker_give(hop_worker *worker, hop_jobs jobs, uint64_t now_ns) {
    hop_worker_enter(worker, HOP_WORKER_BUSY, now_ns);
    worker->first_since_ns = now_ns;
    worker->jobs = jobs;
    size_t piece_size = 0;
    for (hop_job *job = jobs.first; job != NULL; job = job->next) {
        send_job(worker, job);
        piece_size += job->size;
        if (piece_size < PIECE_SIZE)
            continue;
        hop_process_write(&worker->process);
        piece_size = 0;
    }
    hop_process_write(&worker->process);
}

void hop_worker_respond(hop_worker *worker, const hop_answer *answer) {
    Twohop__Worker__Command command = TWOHOP__WORKER__COMMAND__INIT;
    command.kind_case = TWOHOP__WORKER__COMMAND__KIND_ANSWER;
    command.answer = (hop_answer *)answer;
    hop_frame_append(&worker->process.commands, &command.base);
    hop_process_write(&worker->process);
    worker->is_asking = false;
}

hop_jobs hop_worker_take_back(hop_worker *worker) {
    uint64_t first_unclaimed =
        atomic_exchange(&worker->process.progress->next_ticket, worker->next_ticket);
    hop_jobs claimed = {0};
    while (worker->jobs.first != NULL && worker->jobs.first->ticket < first_unclaimed)
        hop_jobs_push(&claimed, hop_jobs_pop(&worker->jobs));
    hop_jobs unclaimed = worker->jobs;
    worker->jobs = claimed;
    return unclaimed;
}

bool hop_worker_has_begun(const hop_worker *worker) {
    return worker->jobs.first != NULL &&
           worker->jobs.first->ticket < atomic_load(&worker->process.progress->next_ticket);
}

uint64_t hop_worker_deadline_ns(const hop_worker *worker) {
    uint64_t began_ns = atomic_load(&worker->process.progress->began_ns);
    if (began_ns > hop_system_steady_ns()) /* A handler has overwritten it. */
        began_ns = 0;
    return hop_max(began_ns, worker->first_since_ns) + worker->timeout_ms * HOP_NS_PER_MS;
}

void hop_worker_dismiss(hop_worker *worker, uint64_t grace_ms, uint64_t now_ns) {
    hop_worker_enter(worker, HOP_WORKER_LEAVING, now_ns);
    worker->kill_at_ns = now_ns + grace_ms * HOP_NS_PER_MS;
    hop_process_hang_up(&worker->process);
}

void hop_worker_doom(hop_worker *worker, hop_doom doom, uint64_t now_ns) {
    hop_worker_enter(worker, HOP_WORKER_DOOMED, now_ns);
    worker->doom = doom;
    if (doom == HOP_DOOM_TIMEOUT)
        worker->kill_at_ns = now_ns + BACKTRACE_GRACE_NS;
    kill(worker->process.pid, doom == HOP_DOOM_TIMEOUT ? HOP_TIMEOUT_SIGNAL : SIGKILL);
}

static const char *explain_death(const hop_worker *worker, const char *ending, hop_arena *arena) {
    if (worker->doom == HOP_DOOM_TIMEOUT)
        return hop_arena_printf(arena, "still running at its timeout of %s",
                                hop_format_duration(worker->timeout_ms).text);
    if (worker->doom == HOP_DOOM_GARBAGE)
        return "the worker wrote garbage to the engine. A handler may have damaged its memory, or "
               "written to a file descriptor that is not its own";
    return hop_arena_printf(arena, "the worker %s", ending);
}

/* A crash in strlen or abort is told by its caller in the module. A hang is caught at any line of
 * its loop, so of that only the function counts. */
static hop_bytes find_cause(const hop_worker *worker, const char *backtrace) {
    const char *frame = backtrace + strnlen(backtrace, worker->process.progress->own_frame);
    return hop_bytes_at(frame, strcspn(frame, worker->doom == HOP_DOOM_TIMEOUT ? " " : "\n"));
}

static Twohop__Worker__Failure *describe_death(const hop_worker *worker, const char *ending,
                                               hop_arena *arena) {
    Twohop__Worker__Failure *failure =
        hop_arena_message(arena, &twohop__worker__failure__descriptor);
    failure->reason =
        worker->doom == HOP_DOOM_TIMEOUT ? TWOHOP__REASON__TIMEOUT : TWOHOP__REASON__CRASH;
    failure->error = hop_field_of_bytes(hop_bytes_of_text(explain_death(worker, ending, arena)));
    const char *backtrace = hop_process_backtrace(&worker->process, arena);
    failure->backtrace = hop_field_of_bytes(hop_bytes_of_text(backtrace));
    failure->cause = hop_field_of_bytes(find_cause(worker, backtrace));

    const hop_progress *progress = worker->process.progress;
    for (size_t index = 0; index < hop_min(progress->depth, HOP_MAX_CALL_DEPTH); index++)
        HOP_PUSH(arena, failure->path, failure->n_path, progress->path[index]);
    if (progress->opening != 0)
        HOP_PUSH(arena, failure->path, failure->n_path, progress->opening - 1);
    return failure;
}

hop_outcome *hop_worker_last_outcome(const hop_worker *worker, const char *ending,
                                     hop_arena *arena) {
    const hop_progress *progress = worker->process.progress;
    hop_outcome *outcome = hop_arena_message(arena, &twohop__worker__outcome__descriptor);
    outcome->token = worker->jobs.first->token;
    outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__INTERRUPTED;
    if (worker->doom == HOP_DOOM_SHUTDOWN)
        return outcome;

    outcome->failure = describe_death(worker, ending, arena);
    if (progress->opening == 0)
        outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__FAILED;
    else if (progress->depth == 0)
        outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__NOT_BEGUN;
    return outcome;
}

void hop_worker_free(hop_worker *worker) {
    hop_process_free(&worker->process);
    hop_jobs_free(&worker->jobs);
    free(worker->is_open);
}
