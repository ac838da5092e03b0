/* The key of the stages `encrypt` and `decrypt`, in its text form: 32 bytes in hexadecimal. */
#pragma once

#include <stdbool.h>
#include <string.h>

#define HOP_CIPHER_KEY_LENGTH 64

static inline bool hop_is_cipher_key(const char *text) {
    return strspn(text, "0123456789abcdefABCDEF") == HOP_CIPHER_KEY_LENGTH &&
           text[HOP_CIPHER_KEY_LENGTH] == '\0';
}
