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
    hop_read_listen(reader, hop_node_get(root, "listen"));
    hop_read_components(reader, hop_node_get(root, "components"), hop_node_get(root, "imports"));
    hop_read_exports(reader, hop_node_get(root, "exports"));
    hop_read_recovery(reader, root);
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

static void explain_unknown_export(const hop_assembly *assembly, const char *name,
                                   hop_error *error) {
    hop_hint hint = {.wanted = name};
    for (size_t index = assembly->component_count; index < assembly->destination_count; index++)
        hop_hint_offer(&hint, assembly->destinations[index].short_name);
    hop_error_set(error, HOP_INVALID, "module \"%s\" has no export \"%.128s\". Its exports are: %s",
                  assembly->module, name, hop_hint_names(&hint));
}

const hop_destination_model *hop_assembly_export(const hop_assembly *assembly,
                                                 const char *short_name, hop_error *error) {
    for (size_t index = assembly->component_count; index < assembly->destination_count; index++)
        if (hop_text_equals(assembly->destinations[index].short_name, short_name))
            return &assembly->destinations[index];
    explain_unknown_export(assembly, short_name, error);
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
