/* Headers between their packed form (runtime/base/headers.h) and that of the wire protocol. */
#pragma once

#include "runtime/base/headers.h"
#include "twohop/wire.pb-c.h"

/* Leaves credentials out. */
HOP_MUST_USE bool hop_headers_of_wire(const Twohop__Wire__Message *message, hop_arena *arena,
                                      hop_bytes *headers, hop_error *error);

/* Both borrow the texts. */
HOP_NEVER_NULL Twohop__Wire__Header *hop_header_to_wire(hop_header_field header, hop_arena *arena);
Twohop__Wire__Header **hop_headers_to_wire(hop_bytes headers, size_t *count, hop_arena *arena);
