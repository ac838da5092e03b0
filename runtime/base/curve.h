/* The keys of ZeroMQ's CURVE, in their usual text form: 40 characters of Z85. */
#pragma once

#include <stdbool.h>
#include <string.h>

#define HOP_CURVE_KEY_LENGTH 40

static inline bool hop_is_curve_key(const char *text) {
    const char *alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                           ".-:+=^!/*?&<>()[]{}@%$#";
    return strspn(text, alphabet) == HOP_CURVE_KEY_LENGTH && text[HOP_CURVE_KEY_LENGTH] == '\0';
}
