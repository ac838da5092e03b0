/* A worker as the operating system sees it: a process in a session of its own, two pipes that never
 * block, and the shared memory. It knows nothing of what is said over them. */
#pragma once

#include <sys/types.h>

#include "runtime/base/buffer.h"
#include "runtime/base/error.h"
#include "runtime/base/worker_link.h"

typedef struct {
    pid_t pid;
    int command_pipe;    /* -1 once it is closed. */
    int report_pipe;     /* Likewise. */
    int lifeline;        /* The worker is killed when this closes. */
    hop_buffer commands; /* Not yet written. */
    hop_buffer reports;  /* Read, and not yet consumed. */
    hop_progress *progress;
} hop_process;

/* `library` is a descriptor for the worker to have too, or -1. */
HOP_MUST_USE bool hop_process_spawn(hop_process *process, const char *program, int library,
                                    hop_error *error);

/* Writes as many of the commands as the pipe takes. */
void hop_process_write(hop_process *process);

/* Reads once, and returns whether that gave anything. At the pipe's end it closes it. */
bool hop_process_read(hop_process *process);

/* Closes the command pipe, which asks the worker to end. */
void hop_process_hang_up(hop_process *process);

/* Its resident memory in bytes, or 0 if that cannot be read. */
uint64_t hop_process_memory(const hop_process *process);

bool hop_process_has_ended(const hop_process *process);

/* Kills the process and all that it started, waits for it, and says how it ended, such as
 * "was killed by SIGSEGV (Segmentation fault)". Its reports and its progress can still be read. */
HOP_NEVER_NULL const char *hop_process_reap(hop_process *process, hop_arena *arena);

/* The backtrace that a process left as it died, or "". */
HOP_NEVER_NULL const char *hop_process_backtrace(const hop_process *process, hop_arena *arena);

/* For one that has been reaped. */
void hop_process_free(hop_process *process);
