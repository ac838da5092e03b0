/* What makes this process a worker: it leaves stopping to the engine and is not disturbed by what a
 * handler prints or forks. */
#pragma once

#include <sys/types.h>

#include "runtime/base/worker_link.h"

/* Returns the memory that is shared with the engine, or NULL if `engine` did not start this
 * process or is gone already. */
hop_progress *hop_become_worker(pid_t engine);
