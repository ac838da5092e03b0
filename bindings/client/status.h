/* How an error of the library looks to a program. */
#pragma once

#include "runtime/base/error.h"

#include <twohop/client.h>

static inline hop_client_status hop_status_of_error(const hop_error *error) {
    if (error->code == HOP_OUTCOME_UNKNOWN)
        return HOP_CLIENT_OUTCOME_UNKNOWN;
    if (error->code == HOP_CONFLICT)
        return HOP_CLIENT_FULL;
    return error->code == HOP_INVALID ? HOP_CLIENT_REFUSED : HOP_CLIENT_UNREACHABLE;
}
