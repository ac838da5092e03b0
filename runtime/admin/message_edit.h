/* What a move changes in a message on its way. It is worked out as for a failed event. */
#pragma once

#include "runtime/admin/message_scan.h"
#include "runtime/recovery/amendment.h"

typedef struct {
    bool has_payload; /* It is yet to be stored. */
    hop_bytes payload;
    const char *changes; /* For the audit log, with nothing sensitive in it; or "". */
} hop_message_edit;

/* Carries `order` out on what was found, but for its payload, and writes nothing. `order` may be
 * NULL. Sets HOP_INVALID. */
HOP_MUST_USE bool hop_message_edit_plan(hop_message_edit *edit, const hop_message_scan *scan,
                                        hop_found_message *found, const hop_order *order,
                                        hop_error *error);
