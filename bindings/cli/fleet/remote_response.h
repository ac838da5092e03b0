/* Reading what an engine on another machine has answered, which may be of any release. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/error.h"
#include "twohop/admin.pb-c.h"

/* The most bytes that the response to `request` may have. */
size_t hop_remote_response_limit(const Twohop__Admin__Request *request);

/* Returns a refusal or a response of the request's kind, in `arena`. Its texts are UTF-8, its enums
 * have values that this release knows, and it has the parts that its kind promises. For any other
 * bytes it returns NULL. */
const Twohop__Admin__Response *hop_remote_response_read(const Twohop__Admin__Request *request,
                                                        hop_bytes bytes, hop_arena *arena);
