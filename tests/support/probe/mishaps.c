/* The actions of a script that do to a worker what careless C does. */
#include "script.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
    {"pid", say_pid},
    {"descriptors", say_descriptors},
    {"reject_with_padding", fail_with_padding},
    {0},
};
