/* The actions of a script that do to a worker what careless C does. */
#include "script.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_INTERVAL_US 2000

__attribute__((no_sanitize("undefined"))) static hop_status segfault(const probe_call *call) {
    (void)call;
    volatile int *volatile nowhere = NULL;
    *nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference)
    return HOP_OK;
}

static hop_status call_abort(const probe_call *call) {
    (void)call;
    abort();
}

static hop_status call_exit(const probe_call *call) {
    (void)call;
    exit(3);
}

/* At once, with no time spent on a backtrace. */
static hop_status vanish(const probe_call *call) {
    (void)call;
    _exit(4);
}

static size_t descend(const volatile char *above, size_t levels) {
    volatile char frame[1024] = {*above};
    return levels == 0 ? 0 : descend(frame, levels - 1) + (size_t)frame[1];
}

static hop_status overflow(const probe_call *call) {
    return hop_fail(call->ctx, "%zu", descend(call->argument, SIZE_MAX));
}

/* Until the file that is its argument exists, which for no argument is for ever. */
static hop_status await(const probe_call *call) {
    while (access(call->argument, F_OK) != 0)
        usleep(POLL_INTERVAL_US);
    return HOP_OK;
}

static hop_status nap(const probe_call *call) {
    usleep((useconds_t)strtoul(call->argument, NULL, 10) * 1000);
    return HOP_OK;
}

static hop_status print(const probe_call *call) {
    printf("%s\n", call->argument);
    fprintf(stderr, "%s\n", call->argument);
    return HOP_OK;
}

/* The child returns from the handler, as if it were the worker. */
static hop_status fork_and_return(const probe_call *call) {
    pid_t child = fork();
    if (child < 0)
        return hop_fail(call->ctx, "cannot fork");
    if (child > 0)
        waitpid(child, NULL, 0);
    return HOP_OK;
}

/* The child stays until it is killed. */
static hop_status leave_child(const probe_call *call) {
    pid_t child = fork();
    if (child == 0) {
        execlp("sleep", "sleep", "infinity", NULL);
        _exit(EXIT_FAILURE);
    }
    hop_log(call->ctx, HOP_LOG_INFO, "pid %d", child);
    return HOP_OK;
}

/* Makes the worker grow by this many MiB, for good. */
static hop_status leak(const probe_call *call) {
    size_t size = strtoul(call->argument, NULL, 10) << 20;
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return memory == MAP_FAILED ? hop_fail(call->ctx, "no memory") : HOP_OK;
}

/* As the kernel does when the machine's memory runs out. */
static hop_status kill_engine(const probe_call *call) {
    (void)call;
    kill(getppid(), SIGKILL);
    pause();
    return HOP_OK;
}

/* Writes to the engine's pipe, as through a descriptor that was closed and reused. */
static hop_status scribble(const probe_call *call) {
    const int report_pipe = 4;
    ssize_t count = write(report_pipe, call->argument, strlen(call->argument));
    return count < 0 ? hop_fail(call->ctx, "cannot scribble") : HOP_OK;
}

static hop_status say_pid(const probe_call *call) {
    hop_log(call->ctx, HOP_LOG_INFO, "pid %d", getpid());
    return HOP_OK;
}

static hop_status say_descriptors(const probe_call *call) {
    DIR *listing = opendir("/proc/self/fd");
    if (listing == NULL)
        return hop_fail(call->ctx, "cannot list the descriptors");

    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        char target[256] = {0};
        if (readlinkat(dirfd(listing), entry->d_name, target, sizeof target - 1) > 0)
            hop_log(call->ctx, HOP_LOG_INFO, "descriptor %s", target);
    }
    closedir(listing);
    return HOP_OK;
}

static hop_status fail_with_padding(const probe_call *call) {
    ProtobufCBinaryData padding = call->job->padding;
    return hop_reject(call->ctx, "%.*s", (int)padding.len, (const char *)padding.data);
}

const probe_action probe_mishaps[] = {
    {"segfault", segfault},
    {"abort", call_abort},
    {"exit", call_exit},
    {"vanish", vanish},
    {"overflow", overflow},
    {"await", await},
    {"nap", nap},
    {"print", print},
    {"fork", fork_and_return},
    {"leave_child", leave_child},
    {"leak", leak},
    {"kill_engine", kill_engine},
    {"scribble", scribble},
    {"pid", say_pid},
    {"descriptors", say_descriptors},
    {"reject_with_padding", fail_with_padding},
    {0},
};
