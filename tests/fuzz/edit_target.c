/* Whatever JSON an operator puts in place of a masked payload, it is refused or stays JSON, and
 * neither the result nor its difference shows a hidden value. */
#include "runtime/schema/difference.h"
#include "runtime/schema/json.h"
#include "runtime/schema/masking.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/targets.h"

#include <assert.h>

#define HIDDEN "730519246881"

static const char original[] =
    "{\"label\":\"a\",\"script\":\"\",\"pin\":\"" HIDDEN "\",\"cards\":["
    "{\"holder\":\"\\\"b\",\"card_number\":\"" HIDDEN
    "\"},{\"holder\":\"c\",\"card_number\":\"1\"}],"
    "\"spares\":{\"d\":{\"holder\":\"\",\"card_number\":\"" HIDDEN "\"}},"
    "\"extra\":{\"@type\":\"type.googleapis.com/probe.Card\",\"card_number\":\"" HIDDEN "\"}}";

static hop_json_part secret_of(hop_bytes json) {
    return hop_json_whole(hop_schema_type(rig_assembly()->schema, "probe.Secret"), json);
}

static bool shows_hidden(hop_bytes text) {
    return text.size > 0 && memmem(text.data, text.size, HIDDEN, strlen(HIDDEN)) != NULL;
}

static void check_shown(hop_json_part after, hop_arena *arena) {
    hop_bytes masked = hop_json_mask(after, arena);
    assert(hop_json_check(masked, &(hop_error){0}) && !shows_hidden(masked));
    hop_changes changes = {0};
    hop_changes_find(&changes, secret_of(hop_bytes_of_text(original)), after, arena);
    for (size_t index = 0; index < changes.count; index++)
        assert(!shows_hidden(hop_arena_pack(arena, &changes.items[index]->base)));
}

static bool try_edit(hop_bytes json, hop_arena *arena) {
    const hop_type *type = secret_of(json).type;
    hop_error error;
    if (!hop_json_unmask(type, &json, hop_bytes_of_text(original), arena, &error))
        return false;
    assert(hop_json_check(json, &error));
    hop_bytes payload = {0};
    char *shown = NULL;
    if (!hop_json_to_payload(type, json, arena, &payload, &error) ||
        !hop_type_to_json(type, payload, arena, &shown, &error))
        return false;
    check_shown(secret_of(hop_bytes_of_text(shown)), arena);
    return true;
}

static bool run(hop_bytes input) {
    hop_arena arena = {0};
    bool is_good =
        !shows_hidden(input) && hop_json_check(input, &(hop_error){0}) && try_edit(input, &arena);
    hop_arena_free(&arena);
    return is_good;
}

static void add_examples(fuzz_examples *examples) {
    fuzz_add(examples, hop_json_mask(secret_of(hop_bytes_of_text(original)), examples->arena));
    fuzz_add(examples,
             hop_bytes_of_text(
                 " { \"cards\" : [ {\"cardNumber\": \"[masked]\", \"holder\": \"c\"} ] }\n"));
}

const fuzz_target fuzz_edit = {run, add_examples};
