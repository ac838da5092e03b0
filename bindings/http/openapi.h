/* An OpenAPI 3.1 document of the exports that have an `http` path. */
#pragma once

#include "runtime/assembly/assembly.h"

HOP_NEVER_NULL char *hop_openapi_document(const hop_assembly *assembly, hop_arena *arena);
