/* Keys: one byte that says whose record it is, then numbers, big-endian so that they sort. */
#pragma once

#include "runtime/base/bytes.h"

#include <assert.h>
#include <endian.h>

/* These values are part of the stored format. What every turn writes comes first, so that it shares
 * a page; the queues come last, so that they grow at the end of the tree. */
typedef enum {
    HOP_KEY_IDENTITY = 0x01,     /* -> Identity */
    HOP_KEY_SCHEMA = 0x02,       /* see Destination; 0 for the present one -> FileDescriptorSet */
    HOP_KEY_TIMELINE = 0x03,     /* -> Timeline */
    HOP_KEY_COUNTER = 0x04,      /* hop_counter -> Counter */
    HOP_KEY_DESTINATION = 0x05,  /* destination -> Destination */
    HOP_KEY_MIRROR = 0x08,       /* Added to each kind above, for a second copy of the record. */
    HOP_KEY_PRODUCER = 0x10,     /* producer -> Producer */
    HOP_KEY_LINK = 0x11,         /* destination -> Link */
    HOP_KEY_LINKED = 0x12,       /* link -> Linked */
    HOP_KEY_WATCHES = 0x13,      /* -> Watches, as operators have set them */
    HOP_KEY_BATCH = 0x14,        /* batch -> Batch */
    HOP_KEY_ENDED_BATCH = 0x15,  /* batch -> Batch */
    HOP_KEY_AUDIT = 0x16,        /* number -> AuditEntry */
    HOP_KEY_COMMIT = 0x17,       /* epoch, token -> CommitRecord */
    HOP_KEY_BRANCH = 0x18,       /* branch -> XaBranch */
    HOP_KEY_WITHHELD = 0x19,     /* branch, place -> Withheld */
    HOP_KEY_EVENT = 0x20,        /* message -> FailedEvent, open or resubmitted */
    HOP_KEY_ORIGINAL = 0x21,     /* message -> its payload before the first edit */
    HOP_KEY_CLOSED = 0x22,       /* message -> FailedEvent */
    HOP_KEY_CLOSING = 0x23,      /* tick, message -> nothing */
    HOP_KEY_GROUP = 0x24,        /* group -> Group */
    HOP_KEY_GROUPED = 0x25,      /* group, message -> nothing */
    HOP_KEY_TRACED_EVENT = 0x26, /* the two halves of a trace, message -> nothing */
    HOP_KEY_MINOR_AUDIT = 0x27,  /* number -> nothing */
    HOP_KEY_OBSERVATION = 0x28,  /* number -> Observation */
    HOP_KEY_TRACED_OBSERVATION = 0x29, /* the two halves of a trace, number -> nothing */
    HOP_KEY_SET_ASIDE = 0x30,          /* count -> SetAside */
    HOP_KEY_IDEMPOTENCY = 0x40,        /* the two halves of a key's hash -> IdempotencyKey */
    HOP_KEY_KEY_EXPIRY = 0x41,         /* expiry tick, those two halves -> nothing */
    HOP_KEY_SIGHTING = 0x42,           /* the two halves of an imprint -> Sighting */
    HOP_KEY_JOURNAL = 0x43,     /* destination, the number of the entry after it -> JournalPage */
    HOP_KEY_ASKED = 0x50,       /* caller's message, fingerprint, occurrence -> Asked */
    HOP_KEY_REQUEST = 0x51,     /* message -> Request */
    HOP_KEY_TRANSMITTED = 0x60, /* link, number, message -> nothing */
    HOP_KEY_BREAKPOINTS = 0x70, /* line space -> Breakpoints */
    HOP_KEY_PENDING = 0x71,     /* line space, the two halves of a line's id -> nothing */
    HOP_KEY_LINE = 0x72,        /* the same -> Line */
    HOP_KEY_STATE = 0x73,       /* instance -> a state that is kept apart */
    HOP_KEY_TIMER = 0x74,       /* instance, timer -> Timer */
    HOP_KEY_ZOMBIE = 0x75,      /* line space, half a line's id, instance -> Instance */
    HOP_KEY_ENDED = 0x76,       /* the same -> Instance */
    HOP_KEY_ENDING = 0x77,      /* tick, instance -> the key of that */
    HOP_KEY_LEFTOVER = 0x78,    /* instance, place -> Message */
    HOP_KEY_CLEARING = 0x79,    /* line space, the two halves of a line's id -> nothing */
    HOP_KEY_HOLDER = 0x7A,      /* message -> the key of the line that its failed event holds */
    HOP_KEY_PAYLOAD = 0xE0,     /* message -> a payload that is kept apart */
    HOP_KEY_SCHEDULED = 0xE1,   /* destination, due tick, message -> Message */
    HOP_KEY_RETRY = 0xE2,       /* destination, due tick, position -> nothing */
    HOP_KEY_EXPIRY = 0xE3,      /* destination, expiry tick, position -> nothing */
    HOP_KEY_QUEUED = 0xF0,      /* destination, position -> Message */
} hop_key_kind;

#define HOP_MAX_KEY_NUMBERS 3

typedef struct {
    uint8_t data[1 + HOP_MAX_KEY_NUMBERS * sizeof(uint64_t)];
    size_t size;
} hop_store_key;

/* The size of a key's kind and its first `count` numbers. */
static inline size_t hop_key_prefix_size(size_t count) {
    return 1 + count * sizeof(uint64_t);
}

static inline hop_store_key hop_key_of_numbers(hop_key_kind kind, const uint64_t *numbers,
                                               size_t count) {
    assert(count <= HOP_MAX_KEY_NUMBERS);
    hop_store_key key = {.data = {(uint8_t)kind}, .size = hop_key_prefix_size(count)};
    for (size_t index = 0; index < count; index++) {
        uint64_t big_endian = htobe64(numbers[index]);
        memcpy(key.data + hop_key_prefix_size(index), &big_endian, sizeof big_endian);
    }
    return key;
}

/* HOP_KEY(HOP_KEY_QUEUED, destination, position) */
#define HOP_KEY(kind, ...)                                                                         \
    hop_key_of_numbers(kind, (const uint64_t[]){__VA_ARGS__},                                      \
                       sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static inline hop_store_key hop_key_alone(hop_key_kind kind) {
    return hop_key_of_numbers(kind, NULL, 0);
}

static inline bool hop_key_is_mirror(uint8_t kind) {
    return kind > HOP_KEY_MIRROR && kind < 2 * HOP_KEY_MIRROR;
}

static inline hop_bytes hop_key_bytes(const hop_store_key *key) {
    return hop_bytes_at(key->data, key->size);
}

/* Whether a stored key is of a known kind, and has the size of that kind. */
bool hop_key_is_well_formed(hop_bytes key);

/* The number at `index` of a stored key, or 0 if the key is too short. */
uint64_t hop_key_number(hop_bytes key, size_t index);

typedef struct {
    char text[96];
} hop_key_text;

/* A key's name for people, such as "queued/2/17". */
hop_key_text hop_key_format(hop_bytes key);
