/* `twohop check` in a process of its own. Loading a library and reading a backlog can take long,
 * and the engine has to go on meanwhile. */
#pragma once

#include "runtime/base/buffer.h"
#include "runtime/base/error.h"

#include <sys/types.h>

typedef struct {
    pid_t pid;    /* 0 unless one runs. */
    int findings; /* Its standard error. */
} hop_trial;

HOP_MUST_USE bool hop_trial_begin(hop_trial *trial, const char *descriptor_path,
                                  const char *data_path, bool is_forced, hop_error *error);

/* Does not block. Returns true once it has ended, and then sets `has_passed`. */
HOP_MUST_USE bool hop_trial_read(hop_trial *trial, hop_buffer *findings, bool *has_passed);

void hop_trial_cancel(hop_trial *trial);
