/* Learning what a library declares by asking a worker, so that its code never runs in here. */
#pragma once

#include "runtime/assembly/assembly.h"

/* `worker_program` must last as long as the inspector is used. */
hop_inspector hop_worker_inspector(const char *worker_program);
