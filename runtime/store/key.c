#include "runtime/store/key.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>

uint64_t hop_key_number(hop_bytes key, size_t index) {
    uint64_t big_endian = 0;
    if (key.size >= hop_key_prefix_size(index + 1))
        memcpy(&big_endian, key.data + hop_key_prefix_size(index), sizeof big_endian);
    return be64toh(big_endian);
}

typedef struct {
    const char *name;
    size_t number_count;
} key_shape;

static key_shape shape_of(uint8_t kind) {
    static const key_shape shapes[UINT8_MAX + 1] = {
        [HOP_KEY_IDENTITY] = {"identity", 0},
        [HOP_KEY_SCHEMA] = {"schema", 1},
        [HOP_KEY_TIMELINE] = {"timeline", 0},
        [HOP_KEY_COUNTER] = {"counter", 1},
        [HOP_KEY_DESTINATION] = {"destination", 1},
        [HOP_KEY_PRODUCER] = {"producer", 1},
        [HOP_KEY_LINK] = {"link", 1},
        [HOP_KEY_LINKED] = {"linked", 1},
        [HOP_KEY_EVENT] = {"event", 1},
        [HOP_KEY_ORIGINAL] = {"original", 1},
        [HOP_KEY_WATCHES] = {"watches", 0},
        [HOP_KEY_BATCH] = {"batch", 1},
        [HOP_KEY_ENDED_BATCH] = {"ended-batch", 1},
        [HOP_KEY_AUDIT] = {"audit", 1},
        [HOP_KEY_COMMIT] = {"commit", 2},
        [HOP_KEY_BRANCH] = {"branch", 1},
        [HOP_KEY_WITHHELD] = {"withheld", 2},
        [HOP_KEY_MINOR_AUDIT] = {"minor-audit", 1},
        [HOP_KEY_CLOSED] = {"closed-event", 1},
        [HOP_KEY_CLOSING] = {"closing", 2},
        [HOP_KEY_GROUP] = {"group", 1},
        [HOP_KEY_GROUPED] = {"grouped", 2},
        [HOP_KEY_TRACED_EVENT] = {"traced-event", 3},
        [HOP_KEY_OBSERVATION] = {"monitoring-event", 1},
        [HOP_KEY_TRACED_OBSERVATION] = {"traced-monitoring-event", 3},
        [HOP_KEY_SET_ASIDE] = {"set-aside", 1},
        [HOP_KEY_IDEMPOTENCY] = {"idempotency-key", 2},
        [HOP_KEY_KEY_EXPIRY] = {"key-expiry", 3},
        [HOP_KEY_SIGHTING] = {"sighting", 2},
        [HOP_KEY_JOURNAL] = {"journal", 2},
        [HOP_KEY_ASKED] = {"asked", 3},
        [HOP_KEY_REQUEST] = {"request", 1},
        [HOP_KEY_TRANSMITTED] = {"transmitted", 3},
        [HOP_KEY_BREAKPOINTS] = {"breakpoints", 1},
        [HOP_KEY_PENDING] = {"pending", 3},
        [HOP_KEY_LINE] = {"line", 3},
        [HOP_KEY_STATE] = {"state", 1},
        [HOP_KEY_TIMER] = {"timer", 2},
        [HOP_KEY_ZOMBIE] = {"zombie", 3},
        [HOP_KEY_ENDED] = {"ended-instance", 3},
        [HOP_KEY_ENDING] = {"ending", 2},
        [HOP_KEY_LEFTOVER] = {"leftover", 2},
        [HOP_KEY_CLEARING] = {"clearing", 3},
        [HOP_KEY_HOLDER] = {"holder", 1},
        [HOP_KEY_PAYLOAD] = {"payload", 1},
        [HOP_KEY_SCHEDULED] = {"scheduled", 3},
        [HOP_KEY_RETRY] = {"retry", 3},
        [HOP_KEY_EXPIRY] = {"expiry", 3},
        [HOP_KEY_QUEUED] = {"queued", 2},
    };
    return shapes[hop_key_is_mirror(kind) ? kind - HOP_KEY_MIRROR : kind];
}

bool hop_key_is_well_formed(hop_bytes key) {
    key_shape shape = shape_of(key.data[0]);
    return shape.name != NULL && key.size == hop_key_prefix_size(shape.number_count);
}

hop_key_text hop_key_format(hop_bytes key) {
    hop_key_text name;
    uint8_t kind = key.size == 0 ? 0 : key.data[0];
    const char *kind_name = shape_of(kind).name;
    snprintf(name.text, sizeof name.text, "%s%s", hop_key_is_mirror(kind) ? "mirror-" : "",
             kind_name == NULL ? "unknown" : kind_name);
    for (size_t index = 0;
         index < HOP_MAX_KEY_NUMBERS && hop_key_prefix_size(index + 1) <= key.size; index++) {
        size_t length = strlen(name.text);
        snprintf(name.text + length, sizeof name.text - length, "/%" PRIu64,
                 hop_key_number(key, index));
    }
    return name;
}
