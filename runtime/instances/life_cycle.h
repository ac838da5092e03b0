/* The states of an instance as operators see them, and what each of their operations makes of
 * each. docs/instances.md has the same table. */
#pragma once

#include "runtime/base/error.h"

typedef enum {
    HOP_PHASE_NONE,
    HOP_PHASE_READY,     /* A message is due. */
    HOP_PHASE_SCHEDULED, /* That awaits a retry or a service window. */
    HOP_PHASE_DEHYDRATED,
    HOP_PHASE_ACTIVE,
    HOP_PHASE_PENDING_SUSPEND, /* These two are shown as active. */
    HOP_PHASE_PENDING_TERMINATE,
    HOP_PHASE_IN_BREAKPOINT,
    HOP_PHASE_SUSPENDED,
    HOP_PHASE_NOT_RESUMABLE,
    HOP_PHASE_ZOMBIE,
    HOP_PHASE_COMPLETED,
    HOP_PHASE_TERMINATED,
    HOP_PHASE_COUNT,
} hop_phase;

/* In the order of SteerInstance.Operation in admin.proto. */
typedef enum {
    HOP_STEER_SUSPEND,
    HOP_STEER_RESUME,
    HOP_STEER_RESUME_IN_BREAKPOINT,
    HOP_STEER_CONTINUE,
    HOP_STEER_ATTACH,
    HOP_STEER_TERMINATE,
    HOP_STEER_COUNT,
} hop_steer;

/* Returns HOP_PHASE_NONE if the operation is refused. For HOP_PHASE_READY the instance runs on, and
 * its messages decide which of the first three it is in. */
hop_phase hop_phase_after(hop_phase phase, hop_steer steer);

/* Sets HOP_CONFLICT, with the reason, if it is refused. */
HOP_MUST_USE bool hop_phase_check(hop_phase phase, hop_steer steer, hop_error *error);

/* Such as "dehydrated" and "resume". */
const char *hop_phase_name(hop_phase phase);
const char *hop_steer_name(hop_steer steer);

/* The name of the operation that is pending, or "". */
const char *hop_phase_pending_name(hop_phase phase);
