/* What a start does about the misfits of a new build. See recovery/misfits.h. */
#pragma once

#include "runtime/engine/turn.h"
#include "runtime/recovery/misfits.h"

/* Before anything is deployed. If there are misfits it logs them, and then fails with HOP_CONFLICT
 * unless `is_forced`. `scan` is set to NULL, or to one that the caller has to free. */
HOP_MUST_USE bool hop_eviction_prepare(hop_engine *engine, bool is_forced, hop_misfit_scan **scan,
                                       hop_error *error);

/* Once the destinations are in place: makes a failed event of each such message, and suspends each
 * such instance. Only then does it replace the store's descriptors, so a crash hides no misfit. */
HOP_MUST_USE bool hop_eviction_carry_out(hop_engine *engine, hop_misfit_scan *scan,
                                         hop_error *error);
