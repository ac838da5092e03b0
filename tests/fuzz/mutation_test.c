/* Each target, on seeded mutations of its examples. */
#include "runtime/base/bounds.h"
#include "runtime/base/random.h"
#include "tests/fuzz/targets.h"
#include "tests/support/suite.h"

SUITE(mutations);

#define MOST_CHANGES 4
#define LONGEST_SPAN 16

static size_t below(hop_random *random, size_t limit) {
    return limit == 0 ? 0 : hop_random_next(random) % limit;
}

/* `bytes` has room for one more span. Returns the new size. */
static size_t change(uint8_t *bytes, size_t size, hop_random *random) {
    size_t at = below(random, size);
    size_t span = hop_min(1 + below(random, LONGEST_SPAN), size - at);
    switch (below(random, 5)) {
    case 0:
        bytes[at] ^= (uint8_t)(1U << below(random, 8));
        return size;
    case 1:
        bytes[at] = (uint8_t)below(random, UINT8_MAX + 1);
        return size;
    case 2:
        memmove(bytes + at, bytes + below(random, size - span + 1), span);
        return size;
    case 3:
        memmove(bytes + at, bytes + at + span, size - at - span);
        return size - span;
    default:
        memmove(bytes + at + span, bytes + at, size - at);
        return size + span;
    }
}

static bool run_mutation(const fuzz_target *target, hop_bytes example, hop_random *random) {
    hop_arena arena = {0};
    uint8_t *bytes =
        HOP_NEW_ARRAY(&arena, uint8_t, example.size + (size_t)MOST_CHANGES * LONGEST_SPAN);
    memcpy(bytes, example.data, example.size);
    size_t size = example.size;
    for (size_t count = 1 + below(random, MOST_CHANGES); count > 0; count--)
        size = change(bytes, size, random);

    /* With nothing behind it, an overrun shows. */
    bool is_good =
        target->run(hop_bytes_at(memcpy(hop_arena_take(&arena, size), bytes, size), size));
    hop_arena_free(&arena);
    return is_good;
}

static void expect_to_withstand(const fuzz_target *target, size_t count) {
    fuzz_examples examples = {.arena = test_arena()};
    target->add_examples(&examples);
    cr_assert_gt(examples.count, 0);
    for (size_t index = 0; index < examples.count; index++)
        cr_expect(target->run(examples.items[index]), "example %zu is not good", index);

    hop_random random = {1};
    size_t good_count = 0;
    for (size_t done = 0; done < count; done++)
        good_count += run_mutation(target, examples.items[below(&random, examples.count)], &random);
    cr_expect(good_count > 0 && good_count < count, "%zu of %zu were good", good_count, count);
}

Test(mutations, descriptor_runs_or_names_its_mistakes) {
    expect_to_withstand(&fuzz_descriptor, 3000);
}

Test(mutations, frame_leaves_the_store_sound) {
    expect_to_withstand(&fuzz_wire, 5000);
}

Test(mutations, payload_that_passes_the_check_decodes) {
    expect_to_withstand(&fuzz_payload, 50000);
}

Test(mutations, outcome_loses_no_message) {
    expect_to_withstand(&fuzz_outcome, 5000);
}

Test(mutations, record_brings_no_engine_down) {
    expect_to_withstand(&fuzz_record, 1000);
}

Test(mutations, filter_is_judged_or_names_its_mistake) {
    expect_to_withstand(&fuzz_filter, 50000);
}

Test(mutations, edit_shows_no_hidden_value) {
    expect_to_withstand(&fuzz_edit, 20000);
}

Test(mutations, document_gives_sound_messages_or_names_its_line) {
    expect_to_withstand(&fuzz_document, 20000);
}
