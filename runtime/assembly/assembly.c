#include "runtime/assembly/assembly.h"

#include <errno.h>
#include <stdlib.h>

#include "runtime/assembly/reader.h"
#include "runtime/base/bounds.h"
#include "runtime/base/hint.h"
#include "runtime/base/memory.h"
#include "runtime/base/stream.h"
#include "runtime/base/text.h"

#define MAX_DESCRIPTOR_SIZE HOP_MIB

static const hop_node *parse_file(const char *path, hop_findings *findings) {
    const hop_place whole_file = {0};
    const hop_node *root = NULL;
    hop_buffer text = {0};
    if (hop_stream_read_file(path, MAX_DESCRIPTOR_SIZE, &text))
        root = hop_yaml_parse(hop_buffer_bytes(&text), findings);
    else if (errno == EFBIG)
        hop_findings_add(findings, whole_file, "it is larger than a descriptor's limit of 1MiB.");
    else
        hop_findings_add(findings, whole_file, "cannot read it: %s. Name a module's descriptor.",
                         strerror(errno));
    hop_buffer_free(&text);
    return root;
}

static void read_descriptor(hop_reader *reader, const char *path, hop_inspector inspector) {
    const hop_node *root = parse_file(path, reader->findings);
    if (root == NULL)
        return;
    if (root->kind != HOP_NODE_MAP) {
        hop_findings_add(reader->findings, root->place,
                         "a descriptor is a map. Begin it with \"module: NAME\".");
        return;
    }
    hop_read_module(reader, root, inspector);
    hop_read_databases(reader, hop_node_get(root, "databases"));
    hop_read_listen(reader, hop_node_get(root, "listen"));
    hop_read_components(reader, root);
    hop_read_subscriptions(reader, hop_node_get(root, "subscriptions"));
    hop_read_exports(reader, hop_node_get(root, "exports"));
    hop_read_exception_destinations(reader);
    hop_read_backups(reader, hop_node_get(root, "imports"));
    hop_read_recovery(reader, root);
    if (reader->findings->count == 0)
        hop_follow_order(reader, hop_node_get(root, "components"));
}

hop_assembly *hop_assembly_load(const char *path, hop_inspector inspector, hop_mistakes *mistakes) {
    hop_assembly *assembly = hop_allocate(1, sizeof *assembly);
    hop_findings findings = {.arena = &assembly->arena, .path = path};
    hop_reader reader = {.assembly = assembly, .findings = &findings};
    read_descriptor(&reader, path, inspector);
    if (findings.count > 0) {
        hop_findings_report(&findings, mistakes);
        hop_assembly_free(assembly);
        return NULL;
    }
    hop_find_reach(assembly);
    return assembly;
}

void hop_assembly_free(hop_assembly *assembly) {
    if (assembly == NULL)
        return;
    hop_schema_free(assembly->schema);
    hop_arena_free(&assembly->arena);
    free(assembly);
}

const hop_destination_model *hop_assembly_destination(const hop_assembly *assembly,
                                                      const char *name) {
    for (size_t index = 0; index < assembly->destination_count; index++)
        if (hop_text_equals(assembly->destinations[index].name, name))
            return &assembly->destinations[index];
    return NULL;
}

/* Returns NULL if it is no entrance. */
static const char *entrance_name(const hop_assembly *assembly, size_t index) {
    const hop_destination_model *destination = &assembly->destinations[index];
    if (destination->kind == HOP_DESTINATION_EXPORT)
        return destination->short_name;
    return index > assembly->system_exception && index < assembly->component_count
               ? destination->name
               : NULL;
}

static void explain_unknown_entrance(const hop_assembly *assembly, const char *name,
                                     hop_error *error) {
    hop_hint exports = {.wanted = name};
    hop_hint others = {.wanted = name};
    for (size_t index = 0; index < assembly->destination_count; index++)
        if (entrance_name(assembly, index) != NULL)
            hop_hint_offer(index < assembly->first_export ? &others : &exports,
                           entrance_name(assembly, index));
    bool has_others = assembly->component_count > assembly->system_exception + 1;
    if (strchr(name, '.') != NULL)
        hop_error_set(error, HOP_INVALID,
                      "module \"%s\" has no queue or topic \"%.128s\". It has: %s",
                      assembly->module, name, hop_hint_names(&others));
    else
        hop_error_set(error, HOP_INVALID,
                      "module \"%s\" has no export \"%.128s\". Its exports are: %s%s%s",
                      assembly->module, name, hop_hint_names(&exports),
                      has_others ? ". It also takes messages for: " : "",
                      has_others ? hop_hint_names(&others) : "");
}

const hop_destination_model *hop_assembly_entrance(const hop_assembly *assembly, const char *name,
                                                   hop_error *error) {
    for (size_t index = assembly->destination_count; index-- > assembly->system_exception;) {
        const char *own_name = entrance_name(assembly, index);
        if (own_name != NULL && hop_text_equals(own_name, name))
            return &assembly->destinations[index];
    }
    explain_unknown_entrance(assembly, name, error);
    return NULL;
}

static void explain_unknown_operation(const hop_destination_model *export, const char *name,
                                      hop_error *error) {
    hop_hint hint = {.wanted = name};
    for (size_t index = 0; index < export->operation_count; index++)
        hop_hint_offer(&hint, export->operations[index]->name);
    hop_error_set(error, HOP_INVALID, "export \"%s\" has no operation \"%.128s\". It offers: %s",
                  export->short_name, name, hop_hint_names(&hint));
}

const hop_operation_type *hop_export_operation(const hop_destination_model *export,
                                               const char *name, hop_error *error) {
    for (size_t index = 0; index < export->operation_count; index++)
        if (hop_text_equals(export->operations[index]->name, name))
            return export->operations[index];
    explain_unknown_operation(export, name, error);
    return NULL;
}
