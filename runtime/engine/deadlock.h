/* Handlers that wait for each other. One that waits keeps its place in its component's
 * `concurrency`. So a request can never run if each place of its target is kept by a handler that
 * waits, perhaps through others, for another request that can never run. It keeps its key in
 * the same way. */
#pragma once

#include "runtime/engine/questions.h"

/* For an inquiry that has just joined the engine's list. If it closes such a circle, it is made to
 * give up at once: with a rejection if its own chain of callers has the key or every place, and
 * otherwise with an exception, since a retry may meet no rival. */
void hop_deadlock_break(hop_inquiry *inquiry);
