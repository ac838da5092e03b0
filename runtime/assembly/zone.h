/* Time zones, as the C library knows them. */
#pragma once

#include "runtime/assembly/window.h"
#include "runtime/base/arena.h"
#include "runtime/base/error.h"

/* Lists the eras of a zone such as "Europe/Oslo" from 2000 to 2150, in `arena`, or sets
 * HOP_INVALID. The C library knows one zone at a time, so this sets TZ for a moment: no other
 * thread may be reading the environment. */
HOP_MUST_USE bool hop_zone_load(const char *name, hop_arena *arena, hop_zone *zone,
                                hop_error *error);
