/* Where operators ask for a reload, and the host tells how it has ended. It outlasts the engine,
 * which a reload replaces. Reloads are numbered from 1, and only one is under way at a time. */
#pragma once

#include "runtime/base/buffer.h"

typedef struct {
    bool is_wanted; /* The admin service sets these two. */
    bool is_forced;

    uint64_t begun_count;
    uint64_t ended_count;
    bool has_succeeded; /* The last that has ended. */
    hop_buffer report;  /* Lines for the operator, on that one. */
} hop_reloads;
