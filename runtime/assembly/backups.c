/* The `backup` of each import. */
#include "runtime/assembly/reader.h"
#include "runtime/base/hint.h"
#include "runtime/base/text.h"

/* Returns HOP_NO_COMPONENT after a mistake. */
static size_t find_import(hop_reader *reader, const hop_node *node, size_t primary) {
    const hop_assembly *assembly = reader->assembly;
    hop_hint hint = {.wanted = hop_read_text(reader->findings, node, "backup")};
    if (hint.wanted == NULL)
        return HOP_NO_COMPONENT;
    for (size_t index = 0; index < assembly->system_exception; index++) {
        const hop_destination_model *import = &assembly->destinations[index];
        if (import->kind != HOP_DESTINATION_IMPORT)
            continue;
        if (hop_text_equals(import->short_name, hint.wanted) ||
            hop_text_equals(import->name, hint.wanted))
            return index;
        if (index != primary)
            hop_hint_offer(&hint, import->short_name);
    }
    hop_findings_add(reader->findings, node->place,
                     "backup has to be another import, and \"%.100s\" is none. %s", hint.wanted,
                     hop_hint_sentence(&hint));
    return HOP_NO_COMPONENT;
}

/* Whether a message that keeps failing can get from the one destination to the other. */
static bool leads_to(const hop_assembly *assembly, size_t from, size_t to, bool *is_visited) {
    if (from == to)
        return true;
    if (from == HOP_TO_FAILED_EVENTS || is_visited[from])
        return false;
    is_visited[from] = true;
    const hop_destination_model *destination = &assembly->destinations[from];
    return leads_to(assembly, destination->exception_destination, to, is_visited) ||
           (destination->has_backup && leads_to(assembly, destination->backup, to, is_visited));
}

static void check_backup(hop_reader *reader, const hop_node *node, size_t index) {
    hop_assembly *assembly = reader->assembly;
    const hop_destination_model *primary = &assembly->destinations[index];
    const hop_destination_model *backup = &assembly->destinations[primary->backup];
    const hop_service_type *needed = assembly->components[index].service;
    const hop_service_type *offered = assembly->components[primary->backup].service;
    if (needed != NULL && offered != NULL && needed != offered)
        hop_findings_add(reader->findings, node->place,
                         "backup: \"%s\" has the service %s. Name an import of %s.",
                         backup->short_name, offered->name, needed->name);
    if (hop_destination_has_order(primary) || hop_destination_has_order(backup))
        hop_findings_add(reader->findings, node->place,
                         "backup: %s keeps order, and messages that take two ways out have none. "
                         "Remove the backup, or the ordering.",
                         (hop_destination_has_order(primary) ? primary : backup)->name);
    if (leads_to(assembly, primary->backup, index,
                 HOP_NEW_ARRAY(&assembly->arena, bool, assembly->component_count)))
        hop_findings_add(reader->findings, node->place,
                         "backup leads back to %s, so a message would go round for ever. End the "
                         "chain at an import that has none.",
                         primary->name);
}

/* A subscription delivers to its target from a queue of its own. */
static void inherit_backup(const hop_assembly *assembly, hop_destination_model *subscription) {
    if (subscription->component == HOP_NO_COMPONENT || hop_destination_has_order(subscription))
        return;
    const hop_destination_model *target = &assembly->destinations[subscription->component];
    subscription->has_backup = target->has_backup;
    subscription->backup = target->backup;
}

static const hop_node *backup_node(const hop_node *imports, const hop_destination_model *import) {
    return hop_node_get(hop_node_get(imports, import->short_name), "backup");
}

void hop_read_backups(hop_reader *reader, const hop_node *imports) {
    hop_assembly *assembly = reader->assembly;
    for (size_t index = 0; index < assembly->system_exception; index++) {
        hop_destination_model *import = &assembly->destinations[index];
        if (!import->has_backup)
            continue;
        import->backup = find_import(reader, backup_node(imports, import), index);
        import->has_backup = import->backup != HOP_NO_COMPONENT;
    }
    for (size_t index = 0; index < assembly->system_exception; index++)
        if (assembly->destinations[index].has_backup)
            check_backup(reader, backup_node(imports, &assembly->destinations[index]), index);
    for (size_t index = assembly->component_count; index < assembly->first_export; index++)
        inherit_backup(assembly, &assembly->destinations[index]);
}
