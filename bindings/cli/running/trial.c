#include "bindings/cli/running/trial.h"

#include "runtime/base/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

bool hop_trial_begin(hop_trial *trial, const char *descriptor_path, const char *data_path,
                     bool is_forced, hop_error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return hop_error_set_errno(error, "cannot make a pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    const char *words[] = {"twohop", "check",   descriptor_path,
                           "--data", data_path, is_forced ? "--force" : NULL,
                           NULL};
    int result =
        posix_spawn(&trial->pid, "/proc/self/exe", &actions, NULL, (char **)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    trial->findings = ends[0];
    fcntl(trial->findings, F_SETFL, O_NONBLOCK);
    if (result == 0)
        return true;
    close(trial->findings);
    trial->pid = 0;
    errno = result;
    return hop_error_set_errno(error, "cannot start the check");
}

static bool reap(hop_trial *trial) {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(trial->pid, &status, 0));
    close(trial->findings);
    trial->pid = 0;
    return status == 0;
}

bool hop_trial_read(hop_trial *trial, hop_buffer *findings, bool *has_passed) {
    if (hop_stream_read(trial->findings, findings) != 0)
        return false;
    *has_passed = reap(trial);
    return true;
}

void hop_trial_cancel(hop_trial *trial) {
    if (trial->pid == 0)
        return;
    kill(trial->pid, SIGKILL);
    reap(trial);
}
