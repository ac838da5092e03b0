/* Failures on request. They are the one part of this sample that a real module leaves out. */
#pragma once

#include "credit.hop.h"

Credit__Drill drill_of(const Credit__Employee *employee);

/* Fails, or segfaults, if `drill` asks that of `step`. `drill` may be NULL. */
HOP_MUST_USE hop_status run_drill(hop_ctx *ctx, const Credit__Drill *drill, Credit__Step step);
