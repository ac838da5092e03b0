#include "runtime/assembly/assembly.h"

#include <errno.h>
#include <stdlib.h>

#include "runtime/assembly/reader.h"
#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/base/stream.h"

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
    hop_read_module(reader, root, path, inspector);
    hop_read_components(reader, hop_node_get(root, "components"));
    hop_read_exports(reader, hop_node_get(root, "exports"));
}

hop_assembly *hop_assembly_load(const char *path, hop_inspector inspector, hop_mistakes *mistakes) {
    hop_assembly *assembly = hop_allocate(1, sizeof *assembly);
    hop_findings findings = {.arena = &assembly->arena};
    hop_reader reader = {.assembly = assembly, .findings = &findings};
    read_descriptor(&reader, path, inspector);
    if (findings.count > 0) {
        hop_findings_report(&findings, path, mistakes);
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
