/* A message's JSON, from which the writers of CSV and XML take their values. */
#pragma once

#include "bindings/pipeline/stages.h"
#include "runtime/schema/json_walk.h"

/* The JSON is in the stage's arena. */
HOP_MUST_USE bool hop_json_of_message(const hop_stage *stage, hop_bytes message,
                                      hop_json_part *whole, hop_error *error);

/* A value as hop_draft_set takes it: a string without its quotes, and anything else as it is. */
HOP_NEVER_NULL char *hop_json_plain_text(hop_json_part value, hop_arena *arena);
