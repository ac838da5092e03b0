/* The engine and a worker judge a payload alike. One that passes can be unpacked for a handler and
 * shown to an operator. */
#include "probe.pb-c.h"
#include "runtime/schema/json.h"
#include "runtime/schema/payload.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/targets.h"

#include <assert.h>

static const hop_type *job_type(void) {
    return hop_schema_type(rig_assembly()->schema, "probe.Job");
}

static bool run(hop_bytes input) {
    hop_error error;
    bool is_good = hop_payload_check(hop_type_layout(job_type()), input, &error);
    assert(is_good == hop_payload_check(&probe__job__descriptor, input, &error));

    hop_arena arena = {0};
    char *json = NULL;
    assert(!is_good || hop_arena_unpack(&arena, &probe__job__descriptor, input) != NULL);
    assert(!is_good || hop_type_to_json(job_type(), input, &arena, &json, &error));
    hop_arena_free(&arena);
    return is_good;
}

static void add_examples(fuzz_examples *examples) {
    const char *json =
        "{\"script\": \"s\\u00e5\", \"count\": 7, \"big_number\": \"-1\", \"padding\": \"AAEC\","
        " \"note\": {\"text\": \"a\", \"inner\": {\"inner\": {\"text\": \"b\"}}},"
        " \"notes\": [{}, {\"text\": \"c\"}], \"tags\": {\"colour\": \"red\"}}";
    hop_bytes payload = {0};
    if (hop_json_to_payload(job_type(), hop_bytes_of_text(json), examples->arena, &payload,
                            &(hop_error){0}))
        fuzz_add(examples, payload);
}

const fuzz_target fuzz_payload = {run, add_examples};
