/* Keys and instances in a world whose export "in" leads to the component `f`. */
#pragma once

#include "tests/support/world.h"

#define STEER(name) TWOHOP__ADMIN__STEER_INSTANCE__OPERATION__##name

/* Sends a job whose label is `key`. The second also runs all that is due. */
void world_post_to(world *self, const char *operation, const char *key, const char *script);
void world_step(world *self, const char *operation, const char *key, const char *script);

/* Sends so many in one batch. With a `key` of NULL, each has its number for one. */
void world_post_many(world *self, const char *operation, const char *key, const char *script,
                     size_t count);

/* What the handlers have said so far, as "first second". */
const char *world_said(world *self);

/* The instance of a key, which has to exist. An `id` of 0 leaves the choice to the engine. */
const Twohop__Admin__Instance *world_instance_numbered(world *self, const char *key, uint64_t id);
const Twohop__Admin__Instance *world_instance(world *self, const char *key);

/* Its notes, as an operator reads them. */
const char *world_notes(world *self, const char *key);

/* Each returns the refusal, or "". */
const char *world_steer_numbered(world *self, const char *key, uint64_t id,
                                 Twohop__Admin__SteerInstance__Operation operation);
const char *world_steer(world *self, const char *key,
                        Twohop__Admin__SteerInstance__Operation operation);
const char *world_break(world *self, const char *key, const char *operation, bool clears);

/* "KEY:STATE" for each that a search finds, in the order of their ids. It is asked for two at a
 * time. `search` may be NULL. */
const char *world_instances(world *self, Twohop__Admin__ListInstances *search);

/* "SCRIPT:STATE" for each message of a destination; or of an instance. */
const char *world_messages(world *self, const char *destination);
const char *world_messages_of(world *self, const Twohop__Admin__Instance *instance);

/* What `twohop verify` finds wrong, a line for each. The second expects nothing. */
const char *world_store_problems(world *self);
void world_expect_sound_store(world *self);
