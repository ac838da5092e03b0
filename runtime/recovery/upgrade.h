/* Brings the failed events of a store from before format 3 into groups and traces. Its progress is
 * stored, so it goes on after a crash. */
#pragma once

#include "runtime/store/store.h"

/* Does a bounded step. Returns whether more is left. */
bool hop_upgrade_step(hop_transaction *transaction);
