/* Where an engine's console is. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/error.h"

typedef struct {
    const char *text; /* In one spelling, with no slash at its end. It names the engine. */
    bool is_loopback;
    bool has_tls;
} hop_engine_address;

/* Fails with HOP_USAGE unless `text` is an http or https URL with no user, query or fragment. Any
 * of those may be a secret, so the error quotes nothing. */
HOP_MUST_USE bool hop_engine_address_parse(const char *text, hop_arena *arena,
                                           hop_engine_address *address, hop_error *error);

/* Fails with HOP_USAGE if others on the way to it could read a token. */
HOP_MUST_USE bool hop_engine_address_check_private(const hop_engine_address *address,
                                                   hop_error *error);
