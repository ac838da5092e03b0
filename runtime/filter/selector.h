/* The filter of a subscription. It reads a message's operation, its headers, and the fields of its
 * payload that are marked (twohop.promote). */
#pragma once

#include "runtime/filter/filter.h"
#include "runtime/schema/schema.h"

/* Start one with all but the last two members set, and end it with hop_candidate_finish. Its
 * payload is decoded once, and only if some selector comes to it. */
typedef struct {
    const hop_operation_type *operation;
    hop_bytes headers;
    hop_bytes payload;

    bool has_tried_to_decode;
    hop_decoded *decoded;
} hop_candidate;

/* Returns the selector for the messages of `service`, in `arena`; or NULL with HOP_INVALID. */
HOP_MUST_USE const hop_filter *hop_selector_parse(const char *text, const hop_service_type *service,
                                                  hop_arena *arena, hop_error *error);

/* A `selector` of NULL takes all. */
bool hop_selector_takes(const hop_filter *selector, hop_candidate *candidate);

void hop_candidate_finish(hop_candidate *candidate);
