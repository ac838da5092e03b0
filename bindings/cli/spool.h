/* Payloads set aside in a temporary file, so that a whole input can be checked before any of it is
 * sent, in constant memory. A zeroed spool is empty. */
#pragma once

#include <stdio.h>

#include "runtime/base/buffer.h"
#include "runtime/base/error.h"

typedef struct {
    FILE *file;
    hop_buffer payload;
} hop_spool;

HOP_MUST_USE bool hop_spool_add(hop_spool *spool, hop_bytes payload, hop_error *error);

/* Gives each payload to `visit`, in order, until that fails. Nothing may be added afterwards. */
HOP_MUST_USE bool hop_spool_replay(hop_spool *spool,
                                   bool (*visit)(void *self, hop_bytes payload, hop_error *error),
                                   void *self, hop_error *error);

void hop_spool_free(hop_spool *spool);
