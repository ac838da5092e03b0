/* A filter is refused with its place, or can be judged, and never holds together with its denial.
 */
#include "runtime/filter/selector.h"
#include "runtime/schema/json.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/targets.h"

#include <assert.h>

static const hop_type *job_type(void) {
    return hop_schema_type(rig_assembly()->schema, "probe.Job");
}

static bool look_up(void *arena, const char *name, hop_meaning *meaning, hop_error *error) {

    *meaning = (hop_meaning){.key = name};
    return hop_type_range_at(job_type(), name, &meaning->range, arena, error);
}

static void read_field(void *decoded, const void *path, hop_value_taker taker) {
    hop_decoded_read(decoded, path, taker);
}

static hop_bytes make_job(hop_arena *arena) {
    const char *json = "{\"label\": \"s\\u00e5\", \"count\": 7, \"note\": {\"inner\": {}},"
                       " \"notes\": [{}, {\"text\": \"3\"}], \"tags\": {\"colour\": \"red\"}}";
    hop_bytes payload = {0};
    bool is_job =
        hop_json_to_payload(job_type(), hop_bytes_of_text(json), arena, &payload, &(hop_error){0});
    assert(is_job);
    return payload;
}

static bool matches_a_job(const hop_filter *filter, hop_arena *arena) {
    hop_decoded *job = hop_decoded_new(job_type(), make_job(arena));
    bool matches = hop_filter_matches(filter, (hop_subject){read_field, job});
    hop_decoded_free(job);
    return matches;
}

static bool selects_a_job(const hop_filter *selector, const hop_service_type *service,
                          hop_arena *arena) {
    static const char headers[] = "region\0north";
    hop_candidate candidate = {.operation = &service->operations[0],
                               .headers = hop_bytes_at(headers, sizeof headers),
                               .payload = make_job(arena)};
    bool is_taken = hop_selector_takes(selector, &candidate);
    hop_candidate_finish(&candidate);
    return is_taken;
}

/* The same text, as the filter of a subscription. */
static bool run_as_selector(const char *text, hop_arena *arena) {
    const hop_service_type *service = rig_assembly()->components[0].service;
    hop_error error;
    const hop_filter *selector = hop_selector_parse(text, service, arena, &error);
    assert(selector != NULL || strstr(error.text, "the filter") != NULL);
    if (selector != NULL && selects_a_job(selector, service, arena)) {
        const hop_filter *denial =
            hop_selector_parse(hop_arena_printf(arena, "NOT (%s)", text), service, arena, &error);
        assert(denial == NULL || !selects_a_job(denial, service, arena));
    }
    return selector != NULL;
}

static bool run(hop_bytes input) {
    hop_arena arena = {0};
    hop_error error;
    hop_vocabulary fields = {look_up, &arena};
    const char *text = hop_arena_text(&arena, input);
    const hop_filter *filter = hop_filter_parse(text, fields, &arena, &error);
    assert(filter != NULL || strstr(error.text, "the filter") != NULL);
    if (filter != NULL && matches_a_job(filter, &arena)) {
        const hop_filter *denial =
            hop_filter_parse(hop_arena_printf(&arena, "NOT (%s)", text), fields, &arena, &error);
        assert(denial == NULL || !matches_a_job(denial, &arena));
    }
    bool is_selector = run_as_selector(text, &arena);
    hop_arena_free(&arena);
    return filter != NULL || is_selector;
}

static void add_examples(fuzz_examples *examples) {
    fuzz_add(examples, hop_bytes_of_text("headers.region = 'north' AND operation IN ('Run')"));
    fuzz_add(examples, hop_bytes_of_text("payload.count > 6 OR note.inner.text LIKE 'a%'"));
    fuzz_add(examples, hop_bytes_of_text("label LIKE '%!_''a_' ESCAPE '!' OR count IN (7, 1e3)"));
    fuzz_add(examples, hop_bytes_of_text("NOT (notes[1].text * -2.5 BETWEEN 1 AND count / 0)"));
    fuzz_add(examples, hop_bytes_of_text("tags['colour'] <> 'x' AND \"note.inner\" IS NOT NULL"));
}

const fuzz_target fuzz_filter = {run, add_examples};
