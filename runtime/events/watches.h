/* How much is recorded: what the descriptor says, and over that what operators have set since. In
 * the descriptor a watch of an operation wins over one of its component. Of operators' watches the
 * latest wins. */
#pragma once

#include "runtime/assembly/assembly.h"
#include "runtime/base/levels.h"
#include "runtime/store/store.h"

#define HOP_WATCH_LEVEL(name) TWOHOP__MONITORING__WATCH__LEVEL__##name

/* Such as "digest". */
const char *hop_watch_level_name(Twohop__Monitoring__Watch__Level level);

/* The table of runtime/base/levels.h, in the transaction's arena. */
hop_bytes hop_watches_levels(hop_transaction *transaction, const hop_assembly *assembly);

/* Sets the levels that `watch` has. With none, it takes back all that operators have set for its
 * operation or component. */
void hop_watches_set(hop_transaction *transaction, const hop_watch *watch);

/* The levels of a component's operation in such a table. `operation` need not be one. */
hop_levels hop_levels_of(hop_bytes table, const hop_component_model *component,
                         const char *operation);
