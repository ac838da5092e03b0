/* The `databases` of a descriptor. No finding quotes a URL, which may hold a password. */
#include "runtime/assembly/reader.h"
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"

static void read_database(hop_reader *reader, hop_pair entry) {
    hop_assembly *assembly = reader->assembly;
    hop_database_model database = {.name = entry.key->text};
    if (!hop_check_name(reader->findings, entry.key->place, database.name))
        return;
    const char *what = hop_arena_printf(&assembly->arena, "database \"%s\"", database.name);
    const char *text = hop_read_text(reader->findings, entry.value, what);
    if (text == NULL)
        return;
    hop_error error;
    database.url = hop_database_url_parse(text, &assembly->arena, &error);
    if (database.url == NULL)
        hop_findings_add(reader->findings, entry.value->place, "%s: %s.", what, error.text);
    HOP_PUSH(&assembly->arena, assembly->databases, assembly->database_count, database);
}

void hop_read_databases(hop_reader *reader, const hop_node *node) {
    const hop_node *map = hop_read_map(reader->findings, node, "databases", NULL);
    if (map == NULL)
        return;
    if (map->child_count > HOP_MAX_DATABASES)
        hop_findings_add(reader->findings, map->place, "databases is past the limit of %d.",
                         HOP_MAX_DATABASES);
    for (size_t index = 0; index < map->child_count; index++)
        read_database(reader, map->children[index]);
}

size_t hop_assembly_database(const hop_assembly *assembly, const char *name) {
    size_t index = 0;
    while (index < assembly->database_count &&
           !hop_text_equals(assembly->databases[index].name, name))
        index++;
    return index;
}
