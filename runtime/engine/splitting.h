/* What follows a commit that fails. The turn is tried again in smaller and smaller parts, so that
 * only what really does not fit is held up.
 *
 * A task that still fails is told so. An outcome that still fails is kept in memory and tried again
 * with backoff, so its handler does not run again and its message is not charged. Meanwhile no new
 * message is taken in, while deliveries and operators go on, as both can free space. */
#pragma once

#include "runtime/engine/agenda.h"

/* For an agenda that has failed as a whole. Every task of it is finished afterwards. */
void hop_split(hop_engine *engine, hop_agenda agenda);

/* Tries the outcomes that wait, a bounded number of times. */
void hop_settle_waiting(hop_engine *engine);

/* Logs the start or the end of an outage, not each failure. `has_written` is about the last turn.
 */
void hop_trouble_log(hop_engine *engine, bool has_written);

/* The cause of an outage that is holding work up, or NULL. */
const char *hop_trouble_obstacle(const hop_engine *engine);

void hop_trouble_free(hop_trouble *trouble);
