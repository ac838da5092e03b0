/* The parsers that meet bytes from outside, each with what must hold whatever those are. A target
 * aborts if that does not hold. libFuzzer drives them, and so do the seeded tests. */
#pragma once

#include "runtime/base/arena.h"

typedef struct {
    hop_bytes *items;
    size_t count;
    hop_arena *arena;
} fuzz_examples;

typedef struct {
    /* Returns whether the input was taken as good. */
    bool (*run)(hop_bytes input);
    /* Good inputs to start from. */
    void (*add_examples)(fuzz_examples *examples);
} fuzz_target;

extern const fuzz_target fuzz_descriptor;
extern const fuzz_target fuzz_wire;
extern const fuzz_target fuzz_payload;
extern const fuzz_target fuzz_outcome;
extern const fuzz_target fuzz_filter;
extern const fuzz_target fuzz_record;
extern const fuzz_target fuzz_edit;
extern const fuzz_target fuzz_document;

static inline void fuzz_add(fuzz_examples *examples, hop_bytes example) {
    HOP_PUSH(examples->arena, examples->items, examples->count,
             hop_arena_copy(examples->arena, example));
}

static inline void fuzz_add_message(fuzz_examples *examples, const ProtobufCMessage *example) {
    fuzz_add(examples, hop_arena_pack(examples->arena, example));
}
