/* Whether what was written as one type can be read as its successor in a new build. Fields go by
 * their numbers. One may be added, removed, renamed or widened, or may become a list. */
#pragma once

#include "runtime/schema/schema.h"

/* False if every message of `former` fits. */
bool hop_type_may_misfit(const hop_type *former, const hop_type *present, hop_arena *arena);

/* Says how `payload` does not fit, in words that hold none of its values; or NULL. Bytes that were
 * no message of `former` either are not held against `present`. */
const char *hop_payload_misfit(const hop_type *former, const hop_type *present, hop_bytes payload,
                               hop_arena *arena);
