/* A worker's dying: it leaves a backtrace in the shared memory, for the engine to find. */
#pragma once

#include "runtime/base/worker_link.h"

/* From here on a crash, a call of exit() and HOP_TIMEOUT_SIGNAL each write `progress->backtrace`.
 * The process then ends as it would have. */
void hop_last_words_prepare(hop_progress *progress);

/* `return_address` is that of main. A backtrace ends there, also in a program without symbols. */
void hop_last_words_note_main(const void *return_address);

/* `address` is any within the module's library, whose topmost frame is then marked. */
void hop_last_words_note_module(const void *address);

/* For an orderly exit, and for a handler's child process: nothing is written any more. */
void hop_last_words_cancel(void);
