#include "components/container/worker_process.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>

#include <unistd.h>

#include "components/container/last_words.h"

/* A fork handler has no argument to bring it. */
static hop_progress *shared_progress;

static void do_nothing(int signal_number) {
    (void)signal_number;
}

/* Caught rather than ignored, because a program that a handler starts would inherit ignoring. */
static void leave_stopping_to_the_engine(void) {
    struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
    sigaction(SIGPIPE, &action, NULL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* A child that returns from the handler then finds that it cannot report, and exits. */
static void cut_off_child(void) {
    hop_last_words_cancel();
    int nowhere = open("/dev/null", O_RDONLY | O_CLOEXEC);
    dup3(nowhere, HOP_COMMAND_DESCRIPTOR, O_CLOEXEC);
    dup3(nowhere, HOP_REPORT_DESCRIPTOR, O_CLOEXEC);
    close(nowhere);
    (void)mmap(shared_progress, sizeof *shared_progress, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
}

hop_progress *hop_become_worker(pid_t engine) {
    if (getppid() != engine)
        return NULL;
    shared_progress = mmap(NULL, sizeof *shared_progress, PROT_READ | PROT_WRITE, MAP_SHARED,
                           HOP_PROGRESS_DESCRIPTOR, 0);
    if (shared_progress == MAP_FAILED)
        return NULL;
    close(HOP_PROGRESS_DESCRIPTOR);
    fcntl(HOP_COMMAND_DESCRIPTOR, F_SETFD, FD_CLOEXEC);
    fcntl(HOP_REPORT_DESCRIPTOR, F_SETFD, FD_CLOEXEC);
    fcntl(HOP_LIFELINE_DESCRIPTOR, F_SETFD, FD_CLOEXEC);
    fcntl(HOP_LIBRARY_DESCRIPTOR, F_SETFD, FD_CLOEXEC);
    setvbuf(stdout, NULL, _IOLBF, 0); /* So that a crash loses no line that was printed. */

    hop_last_words_prepare(shared_progress);
    pthread_atfork(NULL, NULL, cut_off_child);
    leave_stopping_to_the_engine();
    return shared_progress;
}
