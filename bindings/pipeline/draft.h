/* A message that is filled in from text, one field at a time and in any order. It lives in its
 * arena. Each error is HOP_INVALID, and quotes the value unless that is sensitive. */
#pragma once

#include "bindings/pipeline/notation.h"
#include "runtime/schema/field_names.h"

typedef struct hop_draft hop_draft;

HOP_NEVER_NULL hop_draft *hop_draft_new(const hop_type *type, hop_notation notation,
                                        hop_arena *arena);
const hop_type *hop_draft_type(const hop_draft *draft);

/* Returns the message in a field that has a hop_field_record: in a list or a map, a new one. */
HOP_MUST_USE hop_draft *hop_draft_enter(hop_draft *draft, const hop_field_type *field,
                                        hop_error *error);

/* Sets a field, or adds an item to it. A message is JSON, unless one plain value spells it. */
HOP_MUST_USE bool hop_draft_set(hop_draft *draft, const hop_field_type *field, hop_bytes text,
                                hop_error *error);
/* Adds all the items of a list or a map, which are JSON. */
HOP_MUST_USE bool hop_draft_set_items(hop_draft *draft, const hop_field_type *field, hop_bytes json,
                                      hop_error *error);

hop_bytes hop_draft_pack(hop_draft *draft);
