/* Whose store this is, and in which format. */
#pragma once

#include "runtime/store/store.h"

#define HOP_STORE_FORMAT 6

/* Returns the name of the store's module, in the transaction's arena. An empty store becomes that
 * of `module`. One of an earlier format is marked as of this one, and is left to
 * recovery/upgrade.h.
 * A `module` of NULL takes any store but an empty one.
 * Returns NULL with HOP_CONFLICT, having written nothing, for another module or a newer format. */
HOP_MUST_USE const char *hop_identity_claim(hop_transaction *transaction, const char *module,
                                            hop_error *error);

/* The same for a module of NULL, in a transaction that may not write. */
HOP_MUST_USE const char *hop_identity_peek(hop_transaction *transaction, hop_error *error);
