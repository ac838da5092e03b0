/* A rig with a queue, a topic and a session in mid-course, so that a frame can be its next step. */
#pragma once

#include "tests/fuzz/rig.h"
#include "tests/fuzz/targets.h"

/* The messages that are out with the session. */
#define SESSION_RIG_MESSAGE_COUNT 2

/* Takes a zeroed rig. Its lease and tokens are the same at every start. */
void session_rig_start(rig *self);

/* An offer, an attach, and a next step of each kind. */
void session_rig_add_examples(fuzz_examples *examples);
