/* A copy of a module's library in memory. Workers load that, so neither one that runs nor one that
 * starts later is harmed if the file is overwritten. */
#pragma once

#include "runtime/assembly/assembly.h"

/* Start one with the first member set. */
typedef struct {
    const char *worker_program;
    const Twohop__Worker__Catalogue *catalogue; /* In the assembly. NULL until there is a copy. */
    int descriptor;
} hop_kept_library;

/* It is for one load, and copies the library that it inspects. */
hop_inspector hop_keeping_inspector(hop_kept_library *library);

void hop_kept_library_close(hop_kept_library *library);
