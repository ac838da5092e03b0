/* Hiding the fields that are marked (twohop.sensitive) in a payload's JSON, and bringing them back.
 */
#pragma once

#include "runtime/schema/json_walk.h"

/* The text of `part`, with the string HOP_MASK for each sensitive value, whatever its type. */
hop_bytes hop_json_mask(hop_json_part part, hop_arena *arena);

/* All that can be seen of a message, as protobuf's bytes, which are the same however it was
 * written.
 */
hop_bytes hop_json_looks(hop_json_part item, hop_arena *arena);

/* Gives each sensitive field of `*edited` that is HOP_MASK the value that it has in `original`.
 * Sets HOP_INVALID if it cannot tell which that is. Both texts are sound JSON, or the second empty.
 */
HOP_MUST_USE bool hop_json_unmask(const hop_type *type, hop_bytes *edited, hop_bytes original,
                                  hop_arena *arena, hop_error *error);

/* For an error about a payload of `type`, which goes to the log and to every operator: cuts off a
 * value that it may quote, if that could be sensitive. Returns false. */
bool hop_error_withhold_value(const hop_type *type, hop_error *error);
