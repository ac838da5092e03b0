/* Instances in a rig. Each call needs the rig's own hello to have been served before. */
#pragma once

#include "tests/fuzz/rig.h"

/* Leaves the instance "x" with a state that is kept apart, the timer "alarm", a message that waits,
 * and a delivery out, whose token is the rig's latest. */
void rig_begin_flow(rig *self);

/* Leaves a pending operation on that, and adds a zombie, a completed instance, one that a failed
 * event holds, and one in a breakpoint. */
void rig_add_every_instance(rig *self);

/* Looks at each instance and at its messages, and terminates those that have not ended. */
void rig_terminate_instances(rig *self);
