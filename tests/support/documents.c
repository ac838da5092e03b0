#include "tests/support/documents.h"

#include "components/container/pipeline.h"
#include "runtime/base/buffer.h"
#include "runtime/host/inspector.h"
#include "runtime/schema/json.h"

#include <stdlib.h>

#define QUEUE "max_message_size: 1MiB\nqueues: {desk: {service: paper.Desk}}\n"

typedef struct {
    const hop_type *type; /* NULL for documents. */
    hop_buffer text;
} results;

/* Asking a worker takes a while, and the library stays the same. */
static const Twohop__Worker__Catalogue *inspect_once(void *self, const char *library,
                                                     hop_arena *arena, hop_error *error) {
    (void)self;
    (void)arena;
    static const Twohop__Worker__Catalogue *catalogue;
    hop_inspector worker = hop_worker_inspector(WORKER_PROGRAM);
    if (catalogue == NULL)
        catalogue = worker.inspect(worker.self, library, test_arena(), error);
    return catalogue;
}

static void free_assembly(void *assembly) {
    hop_assembly_free(assembly);
}

static const hop_assembly *load(const char *descriptor, const char **complaints) {
    setenv("KEY", PAPER_KEY, true);
    const char *path = write_scratch(
        "module.yaml", text_of("module: paper\nlibrary: " PAPER_LIBRARY "\n%s", descriptor));
    hop_mistakes mistakes = {0};
    hop_assembly *assembly =
        hop_assembly_load(path, (hop_inspector){inspect_once, NULL}, &mistakes);
    *complaints = "";
    for (size_t index = 0; index < mistakes.count; index++)
        *complaints = text_of("%s%s\n", *complaints, mistakes.lines[index]);
    hop_arena_free(&mistakes.arena);
    at_test_end(free_assembly, assembly);
    return assembly;
}

const char *paper_mistakes(const char *descriptor) {
    const char *complaints = NULL;
    load(descriptor, &complaints);
    return complaints;
}

static const hop_assembly *load_sound(const char *descriptor) {
    const char *complaints = NULL;
    const hop_assembly *assembly = load(descriptor, &complaints);
    cr_assert_not_null(assembly, "%s", complaints);
    return assembly;
}

static bool take(void *argument, hop_part result, hop_error *error) {
    results *self = argument;
    char *json = NULL;
    if (self->type == NULL)
        hop_buffer_append(&self->text, result.content);
    else if (hop_type_to_json(self->type, result.content, test_arena(), &json, error))
        hop_buffer_printf(&self->text, "%s\n", json);
    return self->type == NULL || json != NULL;
}

/* The pipeline is that of the module's first component. */
static hop_bytes run(const hop_assembly *assembly, hop_part input, const char *seed,
                     const hop_type *type) {
    const hop_pipeline_library *library = &hop_pipelines_of_library;
    hop_error error;
    void *opened = library->open(hop_assembly_plan(assembly, test_arena()), &error);
    results taken = {.type = type};
    hop_pipeline_run order = {.pipeline = assembly->components[0].pipeline,
                              .input = input,
                              .seed = seed,
                              .take = take,
                              .self = &taken};
    hop_bytes outcome = hop_arena_copy(test_arena(), library->run(opened, &order, &error)
                                                         ? hop_buffer_bytes(&taken.text)
                                                         : hop_bytes_of_text(error.text));
    hop_buffer_free(&taken.text);
    library->close(opened);
    return outcome;
}

static const char *receive(const char *pipeline, const char *operation, const char *type,
                           hop_bytes document) {
    const hop_assembly *assembly = load_sound(text_of(
        QUEUE "exports: {in: {target: desk, operations: %s, pipeline: %s}}", operation, pipeline));
    return (const char *)run(assembly, (hop_part){document, operation, ""}, "",
                             hop_schema_type(assembly->schema, type))
        .data;
}

const char *received(const char *pipeline, hop_bytes document) {
    return receive(pipeline, "Place", "paper.Order", document);
}

const char *received_payments(const char *pipeline, const char *document) {
    return receive(pipeline, "Pay", "paper.Payment", hop_bytes_of_text(document));
}

static hop_bytes pack_order(const hop_assembly *assembly, const char *json) {
    hop_bytes payload = {0};
    hop_error error;
    cr_assert(hop_json_to_payload(hop_schema_type(assembly->schema, "paper.Order"),
                                  hop_bytes_of_text(json), test_arena(), &payload, &error),
              "%s", error.text);
    return payload;
}

hop_bytes sent(const char *pipeline, const char *json, const char *seed) {
    const hop_assembly *assembly = load_sound(text_of(
        QUEUE "imports: {out: {service: paper.Orders, http: 'http://127.0.0.1', pipeline: %s}}",
        pipeline));
    return run(assembly, (hop_part){pack_order(assembly, json), "Place", ""}, seed, NULL);
}

const char *as_orders(const char *json_lines) {
    const hop_assembly *assembly = load_sound(QUEUE);
    results taken = {.type = hop_schema_type(assembly->schema, "paper.Order")};
    char *rest = text_of("%s", json_lines);
    for (const char *line; (line = strsep(&rest, "\n")) != NULL && *line != '\0';)
        take(&taken, (hop_part){.content = pack_order(assembly, line)}, &(hop_error){0});
    return hop_buffer_move_text(&taken.text, test_arena());
}
