/* The cure for a name that does not exist: the nearest one that does, or all of them. */
#pragma once

#include "runtime/base/attributes.h"
#include <stddef.h>

/* Start one as `{.wanted = name}`, and offer it each name that exists. */
typedef struct {
    const char *wanted;
    const char *nearest;
    size_t distance;
    char names[512];
    char sentence[768];
} hop_hint;

/* `name` must last as long as the hint. */
void hop_hint_offer(hop_hint *hint, const char *name);

/* `Did you mean "x"?` if a name is near enough to be a slip, else `Choose from: x, y.` */
HOP_NEVER_NULL const char *hop_hint_sentence(hop_hint *hint);

/* `x, y`, or `none`. */
HOP_NEVER_NULL const char *hop_hint_names(const hop_hint *hint);
