/* Picking the operation that a message is for. */
#pragma once

#include "runtime/schema/schema.h"

/* Returns the one-way operation called `name`. If there is none, sets HOP_INVALID and says which
 * there are. */
HOP_MUST_USE const hop_operation_type *hop_service_select(const hop_service_type *service,
                                                          const char *name, hop_error *error);

/* Returns the first operation that has an answer, or NULL. */
const hop_operation_type *hop_service_first_two_way(const hop_service_type *service);
