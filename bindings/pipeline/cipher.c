#include "bindings/pipeline/cipher.h"

#include <sodium.h>

#define NONCE_SIZE crypto_secretbox_NONCEBYTES
#define OVERHEAD (NONCE_SIZE + crypto_secretbox_MACBYTES)

typedef struct {
    uint8_t bytes[crypto_secretbox_KEYBYTES];
} secret;

static bool start_sodium(hop_error *error) {
    return sodium_init() >= 0 ||
           hop_error_set(error, HOP_SYSTEM_FAILED, "libsodium does not start");
}

static secret secret_of(const char *key) {
    secret read = {{0}};
    sodium_hex2bin(read.bytes, sizeof read.bytes, key, HOP_CIPHER_KEY_LENGTH, NULL, NULL, NULL);
    return read;
}

bool hop_cipher_key_draw(hop_cipher_key *key, hop_error *error) {
    if (!start_sodium(error))
        return false;
    secret drawn;
    crypto_secretbox_keygen(drawn.bytes);
    sodium_bin2hex(key->text, sizeof key->text, drawn.bytes, sizeof drawn.bytes);
    return true;
}

/* A keyed hash of the content too, so that no nonce ever serves two documents. */
static void derive_nonce(const secret *key, const char *seed, hop_bytes plain, uint8_t *nonce) {
    secret own_key;
    crypto_kdf_derive_from_key(own_key.bytes, sizeof own_key.bytes, 1, "hopnonce", key->bytes);
    crypto_generichash_state hash;
    crypto_generichash_init(&hash, own_key.bytes, sizeof own_key.bytes, NONCE_SIZE);
    crypto_generichash_update(&hash, (const uint8_t *)seed, strlen(seed) + 1);
    crypto_generichash_update(&hash, plain.data, plain.size);
    crypto_generichash_final(&hash, nonce, NONCE_SIZE);
}

bool hop_encrypt(const char *key, const char *seed, hop_bytes plain, hop_buffer *output,
                 hop_error *error) {
    if (!start_sodium(error))
        return false;
    secret read = secret_of(key);
    uint8_t *nonce = hop_buffer_reserve(output, OVERHEAD + plain.size);
    if (seed == NULL)
        randombytes_buf(nonce, NONCE_SIZE);
    else
        derive_nonce(&read, seed, plain, nonce);
    crypto_secretbox_easy(nonce + NONCE_SIZE, plain.data, plain.size, nonce, read.bytes);
    hop_buffer_extend(output, OVERHEAD + plain.size);
    return true;
}

bool hop_decrypt(const char *const *keys, size_t key_count, hop_bytes sealed, hop_buffer *output,
                 hop_error *error) {
    if (!start_sodium(error))
        return false;
    for (size_t index = 0; index < key_count && sealed.size >= OVERHEAD; index++) {
        secret read = secret_of(keys[index]);
        hop_bytes box = hop_bytes_after(sealed, NONCE_SIZE);
        if (crypto_secretbox_open_easy(hop_buffer_reserve(output, box.size), box.data, box.size,
                                       sealed.data, read.bytes) == 0) {
            hop_buffer_extend(output, sealed.size - OVERHEAD);
            return true;
        }
    }
    return hop_error_set(error, HOP_INVALID,
                         "the key does not open the document. It has another key, is damaged, or "
                         "is not encrypted as \"twohop encrypt\" does it");
}
