/* How much is recorded of each operation. The engine sends the whole table with each delivery, so a
 * switch holds from the next one on, and no worker has to be told. While nothing is recorded the
 * table is empty.
 *
 * From its `first_level` on, a component has one entry for what is none of its operations, such as
 * a callback, and then one for each operation. */
#pragma once

#include "runtime/base/bounds.h"
#include "runtime/base/bytes.h"

#define HOP_OBSERVATION_KINDS 3
#define HOP_MAX_OBSERVED_SIZE (64 * HOP_KIB)

typedef enum { HOP_RECORD_NONE, HOP_RECORD_DIGEST, HOP_RECORD_FULL } hop_detail;

/* Two bits for each kind of observation. */
typedef uint8_t hop_levels;

static inline hop_levels hop_levels_at(hop_bytes table, size_t index) {
    return index < table.size ? table.data[index] : 0;
}

static inline hop_detail hop_levels_get(hop_levels levels, unsigned kind) {
    return (hop_detail)((levels >> 2 * kind) & 3U);
}

static inline hop_levels hop_levels_with(hop_levels levels, unsigned kind, hop_detail detail) {
    return (hop_levels)((levels & ~(3U << 2 * kind)) | (unsigned)detail << 2 * kind);
}
