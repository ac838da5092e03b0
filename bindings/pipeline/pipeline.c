/* The way of a document or a message through the stages of a pipeline. It goes depth first, so the
 * results keep their order. */
#include "components/container/pipeline.h"

#include "bindings/pipeline/cipher.h"
#include "bindings/pipeline/stages.h"
#include "runtime/base/memory.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
#include "runtime/schema/payload.h"
#include "runtime/schema/service.h"

#include <stdlib.h>

#define STAGE(name) TWOHOP__WORKER__PIPELINE__STAGE__KIND__##name

typedef struct {
    hop_schema *schema;
    uint64_t max_message_size;
} library;

typedef struct {
    const hop_pipeline_run *run;
    const hop_service_type *service;
    uint64_t max_message_size;
    hop_stage *stages;
    hop_arena arena;
} passage;

/* The messages that a reader finds. */
typedef struct {
    const passage *passage;
    const char *operation;
} harvest;

static bool decrypt(const hop_stage *stage, hop_bytes input, hop_buffer *output, hop_error *error) {
    return hop_decrypt((const char *const *)stage->options->keys, stage->options->n_keys, input,
                       output, error);
}

static bool encrypt(const hop_stage *stage, hop_bytes input, hop_buffer *output, hop_error *error) {
    return hop_encrypt(stage->options->keys[0], stage->seed, input, output, error);
}

/* A format reads on the way in, and writes on the way out. */
static const struct {
    hop_transform *transform;
    hop_split *split;
} built_ins[] = {
    [STAGE(JSON)] = {hop_write_json, hop_read_json},
    [STAGE(JSONL)] = {hop_write_json, hop_read_jsonl},
    [STAGE(CSV)] = {hop_write_csv, hop_read_csv},
    [STAGE(XML)] = {hop_write_xml, hop_read_xml},
    [STAGE(GUNZIP)] = {hop_gunzip, NULL},
    [STAGE(GZIP)] = {hop_gzip, NULL},
    [STAGE(DECRYPT)] = {decrypt, NULL},
    [STAGE(ENCRYPT)] = {encrypt, NULL},
};

static bool pass_on(passage *self, size_t index, hop_part part, hop_error *error);

static bool check_size(const passage *self, hop_part part, hop_error *error) {
    return part.content.size <= self->max_message_size ||
           hop_error_set(error, HOP_INVALID, "%zu bytes are past the max_message_size of %s",
                         part.content.size, hop_format_size(self->max_message_size).text);
}

static bool deliver_message(const passage *self, hop_part message, hop_error *error) {
    const hop_operation_type *operation =
        hop_service_select(self->service, message.operation, error);
    if (operation == NULL)
        return false;
    const ProtobufCMessageDescriptor *input = hop_type_layout(operation->input);
    if (*message.type != '\0' && !hop_text_equals(message.type, input->name))
        return hop_error_set(error, HOP_INVALID, "%s.%s takes a %s, and this is a %s",
                             self->service->name, operation->name, input->name, message.type);
    message.operation = operation->name;
    return check_size(self, message, error) && hop_payload_check(input, message.content, error) &&
           self->run->take(self->run->self, message, error);
}

static bool deliver(const passage *self, hop_part result, hop_error *error) {
    if (!self->run->pipeline->is_outward)
        return deliver_message(self, result, error);
    return check_size(self, result, error) && self->run->take(self->run->self, result, error);
}

static bool take_message(void *argument, hop_bytes message, hop_error *error) {
    const harvest *found = argument;
    return deliver(found->passage, (hop_part){message, found->operation, ""}, error);
}

static bool blame(const hop_stage *stage, hop_error *error) {
    return hop_error_prefix(error, "%s", stage->options->name);
}

static bool run_transform(passage *self, size_t index, hop_part part, hop_error *error) {
    hop_stage *stage = &self->stages[index];
    hop_buffer output = {0};
    bool is_made = built_ins[stage->options->kind].transform(stage, part.content, &output, error);
    stage->given_size += hop_buffer_size(&output);

    hop_part made = {hop_buffer_bytes(&output), part.operation, ""};
    bool is_passed = is_made && pass_on(self, index + 1, made, error);
    hop_buffer_free(&output);
    bool is_last = index + 1 == self->run->pipeline->n_stages;
    return is_passed || ((!is_made || is_last) && blame(stage, error));
}

static bool run_built_in(passage *self, size_t index, hop_part part, hop_error *error) {
    hop_stage *stage = &self->stages[index];
    const hop_operation_type *operation = hop_service_find(self->service, part.operation, error);
    if (operation == NULL)
        return blame(stage, error);
    stage->type = operation->input;

    hop_split *split = built_ins[stage->options->kind].split;
    if (split == NULL || self->run->pipeline->is_outward)
        return run_transform(self, index, part, error);
    harvest found = {self, operation->name};
    return split(stage, part.content, (hop_message_taker){take_message, &found}, error) ||
           blame(stage, error);
}

static bool run_component(passage *self, size_t index, hop_part input, hop_error *error) {
    const hop_stage_options *stage = self->stages[index].options;
    const hop_part *parts = NULL;
    size_t count = 0;
    if (!self->run->call(self->run->self, stage->component, input, &parts, &count))
        return hop_error_set(error, HOP_INVALID, "%s has failed", stage->name);

    for (size_t number = 1; number <= count; number++) {
        hop_part part = parts[number - 1];
        if (*part.operation == '\0')
            part.operation = input.operation;
        if (!pass_on(self, index + 1, part, error))
            return hop_error_prefix(error, "%s, part %zu", stage->name, number);
    }
    return true;
}

static bool pass_on(passage *self, size_t index, hop_part part, hop_error *error) {
    if (index == self->run->pipeline->n_stages)
        return deliver(self, part, error);
    return self->stages[index].options->kind == STAGE(COMPONENT)
               ? run_component(self, index, part, error)
               : run_built_in(self, index, part, error);
}

static bool run_pipeline(void *argument, const hop_pipeline_run *run, hop_error *error) {
    const library *opened = argument;
    const Twohop__Worker__Pipeline *pipeline = run->pipeline;
    passage self = {.run = run,
                    .service = hop_schema_service(opened->schema, pipeline->service),
                    .max_message_size = opened->max_message_size};
    hop_part input = run->input;
    const hop_operation_type *operation = hop_service_find(self.service, input.operation, error);
    if (operation == NULL)
        return hop_error_prefix(error, "%s", pipeline->stages[0]->name);
    if (pipeline->is_outward)
        input.type = hop_type_layout(operation->input)->name;

    self.stages = HOP_NEW_ARRAY(&self.arena, hop_stage, pipeline->n_stages);
    for (size_t index = 0; index < pipeline->n_stages; index++)
        self.stages[index] = (hop_stage){.options = pipeline->stages[index],
                                         .max_size = self.max_message_size,
                                         .seed = run->seed,
                                         .arena = &self.arena};
    bool is_through = pass_on(&self, 0, input, error);
    hop_arena_free(&self.arena);
    return is_through;
}

static void *open_library(const Twohop__Worker__Plan *plan, hop_error *error) {
    hop_schema *schema = hop_schema_load(hop_bytes_of_field(plan->schema), error);
    if (schema == NULL)
        return NULL;
    library *self = hop_allocate(1, sizeof *self);
    *self = (library){schema, plan->max_message_size};
    return self;
}

static void close_library(void *argument) {
    library *self = argument;
    hop_schema_free(self->schema);
    free(self);
}

const hop_pipeline_library hop_pipelines_of_library = {
    .open = open_library, .run = run_pipeline, .close = close_library};
