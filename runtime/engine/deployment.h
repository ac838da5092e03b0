/* Bringing a store into line with the assembly that is about to run on it. */
#pragma once

#include "runtime/engine/state.h"

/* Gives each destination of the assembly its queue and its listener. The messages of a destination
 * that is gone move to the one that was renamed from it, or else are undeliverable. That takes
 * bounded transactions, and after a crash the next start goes on with it. `paused_by` is as
 * in the engine's options. */
HOP_MUST_USE bool hop_deploy(hop_engine *engine, const hop_engine_options *options,
                             hop_error *error);
