/* One audit entry for work on messages that takes many turns. It counts what has been done so far,
 * in the transaction that does it, so it is right even if the work is cut short. */
#pragma once

#include "runtime/admin/operations.h"

typedef struct {
    const char *action;
    const char *destination;
    const char *description; /* The same in each turn, with nothing sensitive in it. */
    const char *progress;    /* Follows the count. May be NULL. */
} hop_audited_work;

/* Adds `count` to the entry `*number`. Unless that is one of the same work by the same operator, it
 * begins an entry, and sets `*number`. A count of 0 writes nothing. */
void hop_running_audit_add(const hop_errand *errand, hop_audited_work work, uint64_t count,
                           uint64_t *number);
