/* Which stages a pipeline has, and whether they can follow each other. */
#include "runtime/assembly/stages.h"

#include "runtime/base/hint.h"
#include "runtime/base/text.h"

#define STAGE_SERVICE "twohop.Stage"
#define MOST_STAGES 16
#define ANY_BYTES "application/octet-stream"

typedef struct {
    const char *name;
    const char *mirror; /* Its name in a pipeline of the other direction. */
    const char *media_type;
    const char *const *options;
    Twohop__Worker__Pipeline__Stage__Kind kind;
    bool is_format; /* It turns bytes into messages, or messages into bytes. */
} built_in;

#define READER_OPTIONS "operation", "unknown_fields"
#define TEXT_OPTIONS READER_OPTIONS, "decimal", "date_format"

static const built_in inward_stages[] = {
    {"decrypt", "encrypt", "", HOP_WORDS("key"), HOP_STAGE(DECRYPT), false},
    {"gunzip", "gzip", "", HOP_WORDS(NULL), HOP_STAGE(GUNZIP), false},
    {"json", "json", "", HOP_WORDS("record", READER_OPTIONS), HOP_STAGE(JSON), true},
    {"jsonl", "jsonl", "", HOP_WORDS(READER_OPTIONS), HOP_STAGE(JSONL), true},
    {"csv", "csv", "", HOP_WORDS("separator", "columns", "encoding", "total_rows", TEXT_OPTIONS),
     HOP_STAGE(CSV), true},
    {"xml", "xml", "", HOP_WORDS("record", TEXT_OPTIONS), HOP_STAGE(XML), true},
    {0},
};

static const built_in outward_stages[] = {
    {"json", "json", "application/json", HOP_WORDS("record"), HOP_STAGE(JSON), true},
    {"jsonl", "jsonl", "application/jsonl", HOP_WORDS(NULL), HOP_STAGE(JSONL), true},
    {"csv", "csv", "text/csv", HOP_WORDS("separator", "columns", "encoding", "decimal"),
     HOP_STAGE(CSV), true},
    {"xml", "xml", "application/xml", HOP_WORDS("record", "root"), HOP_STAGE(XML), true},
    {"gzip", "gunzip", "application/gzip", HOP_WORDS(NULL), HOP_STAGE(GZIP), false},
    {"encrypt", "decrypt", ANY_BYTES, HOP_WORDS("key"), HOP_STAGE(ENCRYPT), false},
    {0},
};

/* One item of the list. */
typedef struct {
    hop_stage_model *model;
    hop_place place;
    const hop_node *options; /* May be NULL. */
    bool meets_messages;     /* It is the last on the way in, or the first on the way out. */
} listed_stage;

static bool is_outward(const hop_pipeline_reading *self) {
    return self->owner->pipeline->is_outward;
}

static const built_in *built_ins_of(const hop_pipeline_reading *self) {
    return is_outward(self) ? outward_stages : inward_stages;
}

static bool is_stage(const hop_component_model *component) {
    return component->service != NULL && component->implementation != NULL &&
           hop_text_equals(component->service->name, STAGE_SERVICE);
}

static const hop_component_model *find_component(const hop_assembly *assembly, const char *name) {
    for (size_t index = 0; index < assembly->component_count; index++)
        if (hop_text_equals(assembly->components[index].name, name))
            return &assembly->components[index];
    return NULL;
}

static void choose_operation(hop_pipeline_reading *self, const hop_node *node) {
    hop_findings *findings = self->reader->findings;
    hop_hint hint = {.wanted = hop_read_text(findings, node, "operation")};
    if (hint.wanted == NULL || self->operation_count == 0)
        return;
    for (size_t index = 0; index < self->operation_count; index++) {
        hop_hint_offer(&hint, self->operations[index]->name);
        if (hop_text_equals(self->operations[index]->name, hint.wanted)) {
            self->operations += index;
            self->operation_count = 1;
            return;
        }
    }
    hop_findings_add(findings, node->place,
                     "operation: \"%s\" is not a one-way operation that the export offers. %s",
                     hint.wanted, hop_hint_sentence(&hint));
}

static void read_component_stage(hop_pipeline_reading *self, const listed_stage *stage,
                                 const hop_component_model *component) {
    hop_findings *findings = self->reader->findings;
    if (stage->options != NULL)
        hop_findings_add(findings, stage->options->place,
                         "stage \"%s\" is a component, and takes no options. Give it properties.",
                         component->name);
    if (component->style == HOP_STYLE_ASYNC || component->is_isolated)
        hop_findings_add(
            findings, stage->place,
            "a stage is called directly, so \"%s\" cannot be async or isolated, or keep "
            "order. Remove that from it.",
            component->name);

    hop_wire_model wire = {.reference = component->name,
                           .target = (size_t)(component - self->reader->assembly->components),
                           .timeout_ms = UINT64_MAX};
    HOP_PUSH(findings->arena, self->owner->wires, self->owner->wire_count, wire);
    stage->model->component = (uint32_t)wire.target;
    self->owner->pipeline->media_type = ANY_BYTES;
}

static void check_position(const hop_pipeline_reading *self, const listed_stage *stage,
                           const built_in *known) {
    if (known->is_format && !stage->meets_messages)
        hop_findings_add(
            self->reader->findings, stage->place,
            is_outward(self)
                ? "%s writes a message, so it has to be the first stage. Move it there."
                : "%s gives messages, so it has to be the last stage. Move it there.",
            known->name);
    if (!known->is_format && stage->meets_messages)
        hop_findings_add(self->reader->findings, stage->place,
                         "%s %s bytes, and not messages. %s it, add json, jsonl, csv, xml, or a "
                         "component that implements " STAGE_SERVICE ".",
                         known->name, is_outward(self) ? "takes" : "gives",
                         is_outward(self) ? "Before" : "After");
}

static void read_built_in(hop_pipeline_reading *self, const listed_stage *stage,
                          const built_in *known) {
    hop_findings *findings = self->reader->findings;
    stage->model->kind = known->kind;
    self->owner->pipeline->media_type = (char *)known->media_type;
    check_position(self, stage, known);
    if (stage->options != NULL && known->options[0] == NULL) {
        hop_findings_add(findings, stage->options->place, "%s takes no options. Remove them.",
                         known->name);
        return;
    }

    const char *what = hop_arena_printf(findings->arena, "stage %s", known->name);
    const hop_node *map = hop_read_map(findings, stage->options, what, known->options);
    bool needs_key = known->kind == HOP_STAGE(DECRYPT) || known->kind == HOP_STAGE(ENCRYPT);
    if (needs_key && hop_item_count(hop_node_get(map, "key")) == 0)
        hop_findings_add(findings, stage->place,
                         "%s needs a key. Make one with \"twohop keygen NAME --symmetric\", and "
                         "write {%s: {key: \"${file:NAME.key}\"}}.",
                         known->name, known->name);
    choose_operation(self, hop_node_get(map, "operation"));
    hop_read_stage_options(self, stage->model, map);
}

static void explain_unknown(const hop_pipeline_reading *self, const listed_stage *stage) {
    const hop_assembly *assembly = self->reader->assembly;
    hop_hint hint = {.wanted = stage->model->name};
    for (const built_in *known = built_ins_of(self); known->name != NULL; known++) {
        hop_hint_offer(&hint, known->name);
        if (hop_text_equals(known->mirror, hint.wanted)) {
            hop_findings_add(self->reader->findings, stage->place,
                             "%s is a stage of an %s. Did you mean \"%s\"?", hint.wanted,
                             is_outward(self) ? "export" : "import", known->name);
            return;
        }
    }
    for (size_t index = 0; index < assembly->component_count; index++)
        if (is_stage(&assembly->components[index]))
            hop_hint_offer(&hint, assembly->components[index].name);
    hop_findings_add(self->reader->findings, stage->place, "there is no stage \"%s\". %s",
                     hint.wanted, hop_hint_sentence(&hint));
}

/* An author's stage comes first, so that one which a later release brings changes nothing. */
static void read_stage(hop_pipeline_reading *self, const listed_stage *stage) {
    const char *name = stage->model->name;
    const hop_component_model *component = find_component(self->reader->assembly, name);
    const built_in *known = built_ins_of(self);
    while (known->name != NULL && !hop_text_equals(known->name, name))
        known++;

    if (component != NULL && is_stage(component))
        read_component_stage(self, stage, component);
    else if (known->name != NULL)
        read_built_in(self, stage, known);
    else if (component == NULL)
        explain_unknown(self, stage);
    else if (component->service != NULL)
        hop_findings_add(self->reader->findings, stage->place,
                         "\"%s\" cannot be a stage. Name a component that implements " STAGE_SERVICE
                         ", of <twohop/stage.h>.",
                         name);
}

static void read_item(hop_pipeline_reading *self, const hop_node *item, bool meets_messages) {
    hop_findings *findings = self->reader->findings;
    bool has_options = item->kind == HOP_NODE_MAP && item->child_count == 1;
    if (!has_options && item->kind != HOP_NODE_SCALAR) {
        hop_findings_add(findings, item->place,
                         "a stage is a name, or one name with its options. Write it like csv, or "
                         "{csv: {separator: \";\"}}.");
        return;
    }
    const hop_node *name = has_options ? item->children[0].key : item;
    listed_stage stage = {
        .model = hop_arena_message(findings->arena, &twohop__worker__pipeline__stage__descriptor),
        .place = name->place,
        .options = hop_node_get(item, name->text),
        .meets_messages = meets_messages};
    stage.model->name = (char *)hop_read_text(findings, name, "a stage");
    if (stage.model->name == NULL)
        return;
    read_stage(self, &stage);
    Twohop__Worker__Pipeline *pipeline = self->owner->pipeline;
    HOP_PUSH(findings->arena, pipeline->stages, pipeline->n_stages, stage.model);
}

void hop_read_stages(hop_pipeline_reading *reading, const hop_node *list) {
    size_t count = hop_item_count(list);
    if (count == 0 || count > MOST_STAGES) {
        hop_findings_add(reading->reader->findings, list->place,
                         "a pipeline has from 1 to %d stages. Write one like %s.", MOST_STAGES,
                         is_outward(reading) ? "[csv, gzip]" : "[gunzip, csv]");
        return;
    }
    for (size_t index = 0; index < count; index++)
        read_item(reading, hop_item_at(list, index),
                  index == (is_outward(reading) ? 0 : count - 1));
}
