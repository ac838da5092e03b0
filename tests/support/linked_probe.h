/* The probe module, linked into this program in place of being loaded by a worker. */
#pragma once

#include "runtime/assembly/assembly.h"

/* Whatever library it is asked about, it describes the probe. */
hop_inspector linked_probe_inspector(void);

/* Loads a descriptor from memory, as hop_assembly_load does from a file. */
hop_assembly *load_probe_descriptor(hop_bytes descriptor, hop_mistakes *mistakes);

/* A packed probe.Job. */
hop_bytes probe_job(const char *label, const char *script, hop_arena *arena);
