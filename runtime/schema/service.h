/* Picking the operation that a message is for. */
#pragma once

#include "runtime/schema/schema.h"

/* Returns the operation called `name`. If there is none, sets HOP_INVALID and says which there are.
 */
HOP_MUST_USE const hop_operation_type *hop_service_find(const hop_service_type *service,
                                                        const char *name, hop_error *error);

/* The same, for a one-way operation. */
HOP_MUST_USE const hop_operation_type *hop_service_select(const hop_service_type *service,
                                                          const char *name, hop_error *error);

/* The one or the other, for a message whose answer has somewhere to go, or has not. */
HOP_MUST_USE static inline const hop_operation_type *
hop_service_admit(const hop_service_type *service, const char *name, bool takes_answer,
                  hop_error *error) {
    return takes_answer ? hop_service_find(service, name, error)
                        : hop_service_select(service, name, error);
}

/* Whether the input of any operation can hold a sensitive field. `service` may be NULL. */
bool hop_service_is_sensitive(const hop_service_type *service);

/* Returns the first operation that has an answer, or NULL. */
const hop_operation_type *hop_service_first_two_way(const hop_service_type *service);

/* Returns the fault with this full name, if the operation declares it, or NULL. */
const hop_type *hop_operation_fault(const hop_operation_type *operation, const char *name);
