/* A module's figures in the text format of Prometheus. docs/monitoring.md lists them. */
#pragma once

#include "runtime/base/arena.h"
#include "twohop/admin.pb-c.h"

/* `status` is that of a running module. */
HOP_NEVER_NULL char *hop_metrics_text(const Twohop__Admin__Status *status,
                                      const Twohop__Admin__Groups *groups, hop_arena *arena);
