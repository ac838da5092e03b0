/* The check of what comes from a process whose memory a handler may have damaged. */
#pragma once

#include "runtime/assembly/assembly.h"
#include "runtime/engine/dispatches.h"

/* Returns `outcome` if all that it names exists and is within the limits. Otherwise returns a crash
 * in its place, in `arena`. */
HOP_NEVER_NULL const hop_outcome *hop_outcome_vet(const hop_outcome *outcome,
                                                  const hop_dispatch *dispatch,
                                                  const hop_assembly *assembly, hop_arena *arena);

bool hop_question_is_sound(const hop_question *question, const hop_assembly *assembly);
