/* What workers report, and what their deaths tell. None of it is trusted. */
#include "runtime/base/frame.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
#include "runtime/host/pool_state.h"
#include "runtime/schema/reports.h"

#include <stdio.h>
#include <stdlib.h>

static hop_arena *inbox(const hop_pool *pool) {
    return hop_engine_inbox(pool->engine);
}

static void log_for(const hop_pool *pool, size_t component, hop_log_line line) {
    line.component = pool->assembly->components[component].name;
    pool->logger.write(pool->logger.self, &line);
}

static void note_open_failure(hop_pool *pool, const hop_worker *worker,
                              const Twohop__Worker__Failure *failure) {
    size_t component = failure->n_path > 0 ? failure->path[failure->n_path - 1] : SIZE_MAX;
    if (component >= pool->assembly->component_count)
        component = worker->component;
    hop_bytes error = hop_bytes_of_field(failure->error);
    uint64_t wait_ms =
        hop_openings_fail(pool->openings, component, worker->component, error, pool->now_ns);
    if (wait_ms == 0)
        return;
    const char *backtrace = hop_text_repair(inbox(pool), hop_bytes_of_field(failure->backtrace));
    const char *text =
        hop_arena_printf(inbox(pool), "open failed (retry in %s): %s%s%.*s",
                         hop_format_duration(wait_ms).text, hop_text_repair(inbox(pool), error),
                         *backtrace == '\0' ? "" : ": ", (int)strcspn(backtrace, "\n"), backtrace);
    log_for(pool, component,
            (hop_log_line){.level = HOP_LEVEL_ERROR, .event = "open", .text = text});
}

static void conclude_trial(hop_pool *pool, hop_worker *worker, const hop_outcome *outcome) {
    hop_job_free(hop_jobs_pop(&worker->jobs));
    if (outcome->failure != NULL)
        note_open_failure(pool, worker, outcome->failure);
    if (outcome->failure != NULL || outcome->result != TWOHOP__WORKER__OUTCOME__RESULT__DONE)
        return;
    worker->is_open[worker->component] = true;
    if (hop_openings_succeed(pool->openings, worker->component))
        log_for(pool, worker->component,
                (hop_log_line){.level = HOP_LEVEL_INFO, .event = "open", .text = "open succeeded"});
}

static void conclude_delivery(hop_pool *pool, hop_worker *worker, const hop_outcome *outcome) {
    if (outcome->failure != NULL && outcome->result != TWOHOP__WORKER__OUTCOME__RESULT__FAILED) {
        note_open_failure(pool, worker, outcome->failure);
        hop_lane_return(worker->lane, hop_worker_take_back(worker));
    }
    if (worker->jobs.count == 0) /* It reported on a job that it had not claimed. */
        return;
    hop_job *job = hop_jobs_pop(&worker->jobs);
    if (outcome->failure != NULL && outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__NOT_BEGUN) {
        hop_jobs again = {0};
        hop_jobs_push(&again, job);
        hop_lane_return(worker->lane, again);
        return;
    }
    hop_lane_finish(worker->lane, job);
    hop_engine_report(pool->engine, outcome);
}

/* Ends the worker's first job. */
static void conclude(hop_pool *pool, hop_worker *worker, hop_outcome *outcome) {
    if (outcome->failure != NULL)
        outcome->failure->build = hop_text_keep(inbox(pool), worker->build);
    if (worker->lane == NULL)
        conclude_trial(pool, worker, outcome);
    else
        conclude_delivery(pool, worker, outcome);
    worker->first_since_ns = pool->now_ns;
    worker->is_asking = false;
    hop_pool_release_if_done(pool, worker);
}

static bool take_outcome(hop_pool *pool, hop_worker *worker, hop_outcome *outcome) {
    if (worker->jobs.first == NULL || worker->jobs.first->token != outcome->token)
        return false;
    if (worker->lane != NULL) {
        hop_lane_measure(worker->lane, outcome->duration_ns);
        worker->delivery_count++;
    }
    pool->setback_count = 0;
    conclude(pool, worker, outcome);
    return true;
}

/* What was sent behind the job must not wait with it. */
static bool take_question(hop_pool *pool, hop_worker *worker, const hop_question *question) {
    if (worker->lane == NULL || !hop_worker_has_begun(worker) ||
        worker->jobs.first->token != question->token || worker->is_asking)
        return false;
    worker->is_asking = true;
    hop_pool_take_back(pool, worker);
    hop_engine_ask(pool->engine, question);
    return true;
}

static bool take_log_line(const hop_pool *pool, const Twohop__Worker__LogLine *line) {
    if (line->component >= pool->assembly->component_count)
        return false;
    log_for(pool, line->component,
            (hop_log_line){
                .level = (hop_level)hop_min(line->level, HOP_LEVEL_ERROR),
                .event = "handler",
                .text = hop_text_repair(inbox(pool), hop_bytes_of_field(line->text)),
                .message_id = line->message_id[0] == '\0' ? NULL : line->message_id,
            });
    return true;
}

static void take_start(hop_pool *pool, hop_worker *worker, const Twohop__Worker__Report *report) {
    if (worker->state != HOP_WORKER_STARTING)
        return;
    if (report->kind_case == TWOHOP__WORKER__REPORT__KIND_LOADED) {
        snprintf(worker->build, sizeof worker->build, "%s", report->loaded);
        hop_worker_enter(worker, HOP_WORKER_IDLE, pool->now_ns);
        pool->start_error.code = HOP_NO_ERROR;
        return;
    }
    hop_error error;
    hop_error_set(&error, HOP_INVALID, "a worker cannot load the library: %s", report->load_error);
    hop_pool_set_back(pool, &error);
    hop_worker_doom(worker, HOP_DOOM_SHUTDOWN, pool->now_ns);
}

/* Returns false for what no sound worker would say. */
static bool take_report(hop_pool *pool, hop_worker *worker, const Twohop__Worker__Report *report) {
    switch (report == NULL ? TWOHOP__WORKER__REPORT__KIND__NOT_SET : report->kind_case) {
    case TWOHOP__WORKER__REPORT__KIND_OUTCOME:
        return take_outcome(pool, worker, report->outcome);
    case TWOHOP__WORKER__REPORT__KIND_QUESTION:
        return take_question(pool, worker, report->question);
    case TWOHOP__WORKER__REPORT__KIND_LOG:
        return take_log_line(pool, report->log);
    case TWOHOP__WORKER__REPORT__KIND_OBSERVATION:
        hop_engine_observe(pool->engine, report->observation);
        return true;
    case TWOHOP__WORKER__REPORT__KIND_LOADED:
    case TWOHOP__WORKER__REPORT__KIND_LOAD_ERROR:
        take_start(pool, worker, report);
        return true;
    default:
        return false;
    }
}

static bool take_reports(hop_pool *pool, hop_worker *worker) {
    hop_buffer *reports = &worker->process.reports;
    for (;;) {
        hop_frame frame = {0};
        hop_frame_state state = hop_frame_peek(reports, HOP_MAX_LINK_FRAME_SIZE, &frame);
        if (state != HOP_FRAME_WHOLE)
            return state == HOP_FRAME_PARTIAL;
        const Twohop__Worker__Report *report = hop_report_read(frame, inbox(pool));
        hop_frame_consume(reports, frame);
        if (!take_report(pool, worker, report))
            return false;
    }
}

/* Returns whether there may be more to read. */
static bool listen_to(hop_pool *pool, hop_worker *worker) {
    if (!hop_process_read(&worker->process))
        return false;
    /* Outside any handler it is writing an outcome, and a long one waits on us, not we on it. */
    if (worker->process.progress->depth == 0 && worker->process.progress->opening == 0)
        worker->first_since_ns = pool->now_ns;
    if (worker->doom != HOP_DOOM_GARBAGE && take_reports(pool, worker))
        return true;
    hop_buffer_clear(&worker->process.reports);
    hop_worker_doom(worker, HOP_DOOM_GARBAGE, pool->now_ns);
    return false;
}

void hop_pool_serve(hop_pool *pool, const struct pollfd *watched) {
    pool->now_ns = hop_system_steady_ns();
    for (size_t index = 0; index < pool->worker_count; index++) {
        if (watched[2 * index].revents != 0)
            listen_to(pool, &pool->workers[index]);
        if (watched[2 * index + 1].revents != 0)
            hop_process_write(&pool->workers[index].process);
    }
}

static void note_blameless_death(hop_pool *pool, const hop_worker *worker, const char *ending) {
    const char *backtrace = hop_process_backtrace(&worker->process, inbox(pool));
    hop_error error;
    hop_error_set(&error, HOP_SYSTEM_FAILED, "a worker %s while it had no message%s%s", ending,
                  *backtrace == '\0' ? "" : ": ", backtrace);
    hop_pool_set_back(pool, &error);
}

static void bury(hop_pool *pool, hop_worker *worker) {
    /* What it finished before it died counts. */
    while (listen_to(pool, worker))
        continue;
    bool was_expected =
        worker->state == HOP_WORKER_DOOMED ||
        (worker->state == HOP_WORKER_LEAVING && worker->process.progress->backtrace[0] == '\0');
    const char *ending = hop_process_reap(&worker->process, inbox(pool));
    if (worker->is_occupied)
        hop_pool_take_back(pool, worker);
    if (worker->jobs.count == 0 && !was_expected)
        note_blameless_death(pool, worker, ending);
    while (worker->jobs.count > 0) {
        conclude(pool, worker, hop_worker_last_outcome(worker, ending, inbox(pool)));
        /* Only garbage leaves more than one claimed, and the first has been charged for it. */
        worker->doom = HOP_DOOM_SHUTDOWN;
    }
    hop_worker_free(worker);
}

void hop_pool_bury(hop_pool *pool) {
    pool->now_ns = hop_system_steady_ns();
    for (size_t index = pool->worker_count; index-- > 0;) {
        hop_worker *worker = &pool->workers[index];
        if (!hop_process_has_ended(&worker->process))
            continue;
        bury(pool, worker);
        pool->worker_count--;
        memmove(worker, worker + 1, (pool->worker_count - index) * sizeof *worker);
    }
}
