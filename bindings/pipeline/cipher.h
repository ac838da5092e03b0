/* An encrypted document: a nonce of 24 bytes, and then what libsodium's crypto_secretbox_easy
 * makes. Each key has passed hop_is_cipher_key. */
#pragma once

#include "runtime/base/buffer.h"
#include "runtime/base/cipher_key.h"
#include "runtime/base/error.h"

typedef struct {
    char text[HOP_CIPHER_KEY_LENGTH + 1];
} hop_cipher_key;

HOP_MUST_USE bool hop_cipher_key_draw(hop_cipher_key *key, hop_error *error);

/* Appends the encrypted `plain`. The same `seed` and `plain` give the same bytes, so that a retry
 * repeats its request exactly. A `seed` of NULL gives other bytes each time. */
HOP_MUST_USE bool hop_encrypt(const char *key, const char *seed, hop_bytes plain,
                              hop_buffer *output, hop_error *error);

/* Appends what one of the keys opens. Sets HOP_INVALID if none does. */
HOP_MUST_USE bool hop_decrypt(const char *const *keys, size_t key_count, hop_bytes sealed,
                              hop_buffer *output, hop_error *error);
