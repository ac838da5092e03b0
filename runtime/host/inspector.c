#include "runtime/host/inspector.h"

#include "runtime/base/clock.h"
#include "runtime/base/frame.h"
#include "runtime/host/process.h"
#include "runtime/schema/reports.h"

#include <poll.h>

#define LOAD_TIME_LIMIT_S 30

/* Returns NULL if the worker ends, or takes too long, without an answer. */
static const Twohop__Worker__Report *await_report(hop_process *process, hop_arena *arena) {
    uint64_t deadline_ms = hop_system_steady_ms() + LOAD_TIME_LIMIT_S * UINT64_C(1000);
    hop_frame frame = {0};
    while (hop_frame_peek(&process->reports, HOP_MAX_LINK_FRAME_SIZE, &frame) != HOP_FRAME_WHOLE) {
        uint64_t now_ms = hop_system_steady_ms();
        if (process->report_pipe < 0 || now_ms >= deadline_ms)
            return NULL;
        struct pollfd reports = {.fd = process->report_pipe, .events = POLLIN};
        poll(&reports, 1, (int)(deadline_ms - now_ms));
        hop_process_read(process);
    }
    return hop_report_read(frame, arena);
}

static const Twohop__Worker__Catalogue *inspect(void *program, const char *library,
                                                hop_arena *arena, hop_error *error) {
    hop_process process;
    if (!hop_process_spawn(&process, program, -1, error))
        return NULL;
    Twohop__Worker__Command command = TWOHOP__WORKER__COMMAND__INIT;
    command.kind_case = TWOHOP__WORKER__COMMAND__KIND_INSPECT;
    command.inspect = (char *)library;
    hop_frame_append(&process.commands, &command.base);
    hop_process_write(&process);

    const Twohop__Worker__Report *report = await_report(&process, arena);
    bool is_hung = process.report_pipe >= 0;
    const char *ending = hop_process_reap(&process, arena);
    const char *backtrace = hop_process_backtrace(&process, arena);
    hop_process_free(&process);
    if (report != NULL && report->kind_case == TWOHOP__WORKER__REPORT__KIND_CATALOGUE)
        return report->catalogue;
    if (report != NULL && report->kind_case == TWOHOP__WORKER__REPORT__KIND_LOAD_ERROR)
        hop_error_set(error, HOP_INVALID, "%s", report->load_error);
    else if (is_hung)
        hop_error_set(error, HOP_INVALID, "%s is still loading after %ds. Move slow work to open",
                      library, LOAD_TIME_LIMIT_S);
    else
        hop_error_set(error, HOP_INVALID,
                      "the worker that loaded %s %s. Look at its constructors%s%.*s", library,
                      ending, *backtrace == '\0' ? "" : ": ", (int)strcspn(backtrace, "\n"),
                      backtrace);
    return NULL;
}

hop_inspector hop_worker_inspector(const char *worker_program) {
    return (hop_inspector){.inspect = inspect, .self = (char *)worker_program};
}
