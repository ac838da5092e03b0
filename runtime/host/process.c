#include "runtime/host/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/base/stream.h"

/* Room for a whole batch, so that a worker keeps going while the engine waits for a sync. */
#define PIPE_SIZE (512 * 1024)

/* The worker's ends, in the order of their numbers there. */
enum { COMMAND_END, REPORT_END, PROGRESS_END, LIFELINE_END, LIBRARY_END, END_COUNT };

static void close_once(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static bool make_pipe(int *read_end, int *write_end, const int *own_end) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    *read_end = ends[0];
    *write_end = ends[1];
    fcntl(*own_end, F_SETPIPE_SZ, PIPE_SIZE); /* Past the user's quota it stays small, and works. */
    return fcntl(*own_end, F_SETFL, O_NONBLOCK) == 0;
}

static bool share_progress(hop_process *process, int *worker_end) {
    *worker_end = memfd_create("twohop-progress", MFD_CLOEXEC);
    if (*worker_end < 0 || ftruncate(*worker_end, sizeof *process->progress) != 0)
        return false;
    void *memory =
        mmap(NULL, sizeof *process->progress, PROT_READ | PROT_WRITE, MAP_SHARED, *worker_end, 0);
    process->progress = memory == MAP_FAILED ? NULL : memory;
    return process->progress != NULL;
}

static bool share_library(int library, int *worker_end) {
    *worker_end =
        library < 0 ? open("/dev/null", O_RDONLY | O_CLOEXEC) : fcntl(library, F_DUPFD_CLOEXEC, 0);
    return *worker_end >= 0;
}

/* So that putting one end in its place cannot close another. */
static bool raise_above_their_places(int *ends) {
    for (size_t index = 0; index < END_COUNT; index++) {
        int raised = fcntl(ends[index], F_DUPFD_CLOEXEC, HOP_COMMAND_DESCRIPTOR + END_COUNT);
        if (raised < 0)
            return false;
        close(ends[index]);
        ends[index] = raised;
    }
    return true;
}

/* What a handler prints joins the log, because standard output is for data. */
static void arrange_descriptors(posix_spawn_file_actions_t *actions, const int *ends) {
    posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(actions, STDERR_FILENO, STDOUT_FILENO);
    for (int index = 0; index < END_COUNT; index++)
        posix_spawn_file_actions_adddup2(actions, ends[index], HOP_COMMAND_DESCRIPTOR + index);
    posix_spawn_file_actions_addclosefrom_np(actions, HOP_COMMAND_DESCRIPTOR + END_COUNT);
}

static bool make_lifeline(hop_process *process, int *worker_end) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    *worker_end = ends[0];
    process->lifeline = ends[1];
    return true;
}

/* Nothing is ever written to this pipe, so its only event is the engine's death. The kernel then
 * kills the worker's whole group, and with it whatever its handlers have started. */
static void arm_lifeline(const hop_process *process, int worker_end) {
    fcntl(worker_end, F_SETOWN, -process->pid);
    fcntl(worker_end, F_SETSIG, SIGKILL);
    fcntl(worker_end, F_SETFL, O_ASYNC);
}

static bool start(hop_process *process, const char *program, const int *ends) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    arrange_descriptors(&actions, ends);
    /* In its own session a terminal's Ctrl-C does not reach it, and its children form a group. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

    char engine[24];
    snprintf(engine, sizeof engine, "%d", getpid());
    char *arguments[] = {(char *)program, engine, NULL};
    int result = posix_spawn(&process->pid, program, &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = result;
    return result == 0;
}

bool hop_process_spawn(hop_process *process, const char *program, int library, hop_error *error) {
    *process = (hop_process){.command_pipe = -1, .report_pipe = -1, .lifeline = -1};
    int ends[END_COUNT] = {-1, -1, -1, -1, -1};
    bool is_started =
        make_pipe(&ends[COMMAND_END], &process->command_pipe, &process->command_pipe) &&
        make_pipe(&process->report_pipe, &ends[REPORT_END], &process->report_pipe) &&
        share_progress(process, &ends[PROGRESS_END]) &&
        make_lifeline(process, &ends[LIFELINE_END]) && share_library(library, &ends[LIBRARY_END]) &&
        raise_above_their_places(ends) && start(process, program, ends);
    if (is_started) {
        arm_lifeline(process, ends[LIFELINE_END]);
    } else {
        hop_error_set_errno(error, "cannot start %s", program);
        hop_process_free(process);
    }
    for (size_t index = 0; index < END_COUNT; index++)
        close_once(&ends[index]);
    return is_started;
}

void hop_process_write(hop_process *process) {
    hop_bytes pending = hop_buffer_bytes(&process->commands);
    if (pending.size == 0)
        return;
    ssize_t count = write(process->command_pipe, pending.data, pending.size);
    if (count >= 0)
        hop_buffer_consume(&process->commands, (size_t)count);
    else if (errno != EAGAIN && errno != EINTR)
        hop_process_hang_up(process);
}

bool hop_process_read(hop_process *process) {
    if (process->report_pipe < 0)
        return false;
    ssize_t count = hop_stream_read(process->report_pipe, &process->reports);
    if (count == 0 || (count < 0 && errno != EAGAIN))
        close_once(&process->report_pipe);
    return count > 0;
}

void hop_process_hang_up(hop_process *process) {
    close_once(&process->command_pipe);
    hop_buffer_clear(&process->commands);
}

uint64_t hop_process_memory(const hop_process *process) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/statm", process->pid);
    hop_buffer sizes = {0}; /* In pages: the whole, then the resident part. */
    const char *resident =
        hop_stream_read_file(path, HOP_KIB, &sizes) ? strchr(hop_buffer_text(&sizes), ' ') : NULL;
    uint64_t page_count = resident == NULL ? 0 : strtoull(resident, NULL, 10);
    hop_buffer_free(&sizes);
    return page_count * (uint64_t)getpagesize();
}

bool hop_process_has_ended(const hop_process *process) {
    siginfo_t info = {0};
    waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT);
    return info.si_pid != 0;
}

const char *hop_process_reap(hop_process *process, hop_arena *arena) {
    /* Until it is waited for, its number cannot have gone to another group. */
    kill(-process->pid, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0));
    if (!WIFSIGNALED(status))
        return hop_arena_printf(arena, "exited with status %d", WEXITSTATUS(status));
    const char *name = sigabbrev_np(WTERMSIG(status));
    return hop_arena_printf(arena, "was killed by SIG%s (%s)", name == NULL ? "RT" : name,
                            strsignal(WTERMSIG(status)));
}

const char *hop_process_backtrace(const hop_process *process, hop_arena *arena) {
    const char *text = process->progress->backtrace;
    return hop_arena_text(arena,
                          hop_bytes_at(text, strnlen(text, sizeof process->progress->backtrace)));
}

void hop_process_free(hop_process *process) {
    close_once(&process->command_pipe);
    close_once(&process->report_pipe);
    close_once(&process->lifeline);
    hop_buffer_free(&process->commands);
    hop_buffer_free(&process->reports);
    if (process->progress != NULL)
        munmap(process->progress, sizeof *process->progress);
    process->progress = NULL;
}
