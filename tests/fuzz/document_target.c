/* A reader gives only messages that are sound, and each refusal names its line. The first byte
 * chooses the stage, and the rest is the document. */
#include "bindings/pipeline/stages.h"
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/schema/payload.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/targets.h"

#include <assert.h>

enum { CSV, XML, JSON, JSONL, READER_BITS = 3, OF_SUNDRY = 4, LENIENT = 8, COMPRESSED = 16 };

/* Past the limit of nesting, the pipeline's own check refuses it. */
static bool check_message(void *type, hop_bytes message, hop_error *error) {
    bool is_sound = hop_payload_check(hop_type_layout(type), message, error);
    assert(is_sound || strstr(error->text, "nested deeper") != NULL ||
           strstr(error->text, "holds a NUL") != NULL);
    return is_sound;
}

static bool read_document(const hop_stage *stage, uint8_t choice, hop_bytes document) {
    static hop_split *const readers[] = {hop_read_csv, hop_read_xml, hop_read_json, hop_read_jsonl};
    hop_error error;
    bool is_read = readers[choice & READER_BITS](
        stage, document, (hop_message_taker){check_message, (void *)stage->type}, &error);
    assert(is_read || hop_text_starts_with(error.text, "line ") ||
           hop_text_starts_with(error.text, "the document is "));
    return is_read;
}

static bool run(hop_bytes input) {
    uint8_t choice = 0;
    if (!hop_bytes_read(&input, &choice, 1))
        return false;
    hop_arena arena = {0};
    hop_stage_options options = TWOHOP__WORKER__PIPELINE__STAGE__INIT;
    options.ignores_unknown_fields = choice & LENIENT;
    hop_stage stage = {.options = &options,
                       .type = hop_schema_type(rig_assembly()->schema,
                                               choice & OF_SUNDRY ? "probe.Sundry" : "probe.Job"),
                       .max_size = 64 * HOP_KIB,
                       .arena = &arena};

    hop_buffer inflated = {0};
    bool is_read = choice & COMPRESSED
                       ? hop_gunzip(&stage, input, &inflated, &(hop_error){0}) &&
                             read_document(&stage, choice, hop_buffer_bytes(&inflated))
                       : read_document(&stage, choice, input);
    assert(hop_buffer_size(&inflated) <= stage.max_size + 1);
    hop_buffer_free(&inflated);
    hop_arena_free(&arena);
    return is_read;
}

static void add(fuzz_examples *examples, uint8_t choice, const char *text) {
    hop_buffer example = {0};
    hop_buffer_append(&example, hop_bytes_at(&choice, 1));
    if (choice & COMPRESSED)
        hop_gzip(NULL, hop_bytes_of_text(text), &example, &(hop_error){0});
    else
        hop_buffer_append(&example, hop_bytes_of_text(text));
    fuzz_add(examples, hop_buffer_bytes(&example));
    hop_buffer_free(&example);
}

static void add_examples(fuzz_examples *examples) {
    add(examples, CSV,
        "Jobs\r\nLabel,note.inner.text,count,tags,notes,padding\r\n"
        "\"a,\n\"\"b\",c,1 000,\"{\"\"k\"\": \"\"v\"\"}\",[{}],AAEC\r\n,,,,,\r\n");
    add(examples, CSV | OF_SUNDRY | LENIENT,
        "colour;ratio;weights;is_paid;debt;serial;x\ngreen;1.234,5;2e-3;yes;-7;9;y\n");
    add(examples, CSV | COMPRESSED, "label\na\na\na\n");
    add(examples, XML,
        "<?xml version='1.0'?><all><job label='a&amp;b'><notes><note><text>c</text></note></notes>"
        "<tags key='k' value='v'/><script xml:space='preserve'><![CDATA[ "
        "d]]></script></job></all>");
    add(examples, XML | OF_SUNDRY | LENIENT,
        "<sundry "
        "x='1'><weights>1.5</weights><y><z/></y><notes><key>1</key><value/></notes></sundry>");
    add(examples, JSON | LENIENT,
        "[{\"x\": [1], \"note\": {\"y\": 2}, \"tags\": {\"k\": \"v\"}},\n{\"count\": 7}]");
    add(examples, JSONL, "{\"label\": \"a\"}\r\n\n{\"notes\": [{}]}\n");
}

const fuzz_target fuzz_document = {run, add_examples};
