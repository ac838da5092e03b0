/* The check that no two things get the same C name. */
#pragma once

#include "components/codegen/interfaces.h"

/* Sets HOP_INVALID, and names both. */
HOP_MUST_USE bool hop_check_collisions(const hop_interfaces *interfaces, hop_arena *arena,
                                       hop_error *error);
