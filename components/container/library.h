/* A module's shared library, loaded into this process for good. */
#pragma once

#include <twohop/generated.h>

#include "runtime/base/error.h"

typedef struct {
    const hop_module_contents *module;
    char build[41]; /* The linker's build id in hexadecimal; empty if it wrote none. */
} hop_library;

HOP_MUST_USE bool hop_library_load(const char *path, hop_library *library, hop_error *error);
