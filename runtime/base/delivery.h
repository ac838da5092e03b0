/* A message as its consumer gets it. */
#pragma once

#include "runtime/base/bytes.h"

typedef struct {
    uint64_t token;       /* Of its dispatch. */
    uint32_t destination; /* Its index in the assembly. */
    uint32_t id_run;
    uint64_t id_number;
    uint64_t attempt;
    int64_t sent_at_ms;
    uint8_t level; /* How many handlers wait above it. */
    bool is_extra; /* A call or an awaited request, which takes none of its consumer's room. */
    bool wants_answer;
    bool has_key;
    bool has_instance;
    bool redelivered;

    /* Borrowed. In the packed form their bytes follow all that is above. */
    const char *operation;
    hop_bytes headers;
    hop_bytes callback; /* A packed twohop.Callback, if the message brings an answer. */
    hop_bytes levels;   /* See levels.h. */
    hop_bytes key;
    hop_bytes state; /* Of its instance. */
    hop_bytes payload;
} hop_delivery;

size_t hop_delivery_packed_size(const hop_delivery *delivery);
void hop_delivery_pack(const hop_delivery *delivery, uint8_t *target);

/* `packed` is trusted, and the result borrows from it. */
hop_delivery hop_delivery_unpack(hop_bytes packed);
