/* What the compiler is asked to check. */
#pragma once

#define HOP_MUST_USE __attribute__((warn_unused_result))
#define HOP_PRINTF(text, rest) __attribute__((format(printf, text, rest)))
#define HOP_NEVER_NULL __attribute__((returns_nonnull))

#define HOP_COUNT(array) (sizeof(array) / sizeof((array)[0]))
