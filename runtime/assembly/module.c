/* The keys at the top of a descriptor. */
#include <inttypes.h>

#include "runtime/assembly/environment.h"
#include "runtime/assembly/reader.h"
#include "runtime/base/bounds.h"
#include "runtime/base/headers.h"
#include "runtime/base/trace.h"

#define DEFAULT_MAX_WORKERS 16
#define MOST_WORKERS 256
#define DEFAULT_SHUTDOWN_GRACE_MS 10000
#define SMALLEST_QUOTA (256 * HOP_KIB)
#define LARGEST_SIZE (HOP_MIB * HOP_MIB)

static const hop_retry_policy default_retry = {
    .max_failed_deliveries = 5, .delay_ms = 1000, .factor = 2, .max_delay_ms = HOP_UNSET_MAX_DELAY};

static void read_name(hop_reader *reader, const hop_node *root) {
    const hop_node *node = hop_node_get(root, "module");
    const char *name = hop_read_text(reader->findings, node, "module");
    if (node == NULL)
        hop_findings_add(reader->findings, root->place,
                         "the module has no name. Add \"module: NAME\".");
    else if (name != NULL && hop_check_name(reader->findings, node->place, name))
        reader->assembly->module = name;
}

static void read_workers(hop_reader *reader, const hop_node *root) {
    hop_assembly *assembly = reader->assembly;
    const hop_node *workers =
        hop_read_map(reader->findings, hop_node_get(root, "workers"), "workers",
                     HOP_WORDS("min", "max", "max_deliveries", "max_memory"));
    assembly->min_workers = 1;
    hop_setting_count(reader->findings, workers, "min", 0, MOST_WORKERS, &assembly->min_workers);
    assembly->max_workers = hop_max(DEFAULT_MAX_WORKERS, assembly->min_workers);
    hop_setting_count(reader->findings, workers, "max", 1, MOST_WORKERS, &assembly->max_workers);
    if (assembly->max_workers < assembly->min_workers)
        hop_findings_add(reader->findings, hop_node_get(workers, "max")->place,
                         "max is below min. Make it at least %" PRIu64 ".", assembly->min_workers);

    assembly->max_worker_deliveries = UINT64_MAX;
    hop_setting_count(reader->findings, workers, "max_deliveries", 1, INT64_MAX,
                      &assembly->max_worker_deliveries);
    assembly->max_worker_memory = UINT64_MAX;
    hop_setting_size(reader->findings, workers, "max_memory", 1, LARGEST_SIZE,
                     &assembly->max_worker_memory);
}

static void read_store_url(hop_reader *reader, const hop_node *node) {
    hop_assembly *assembly = reader->assembly;
    const char *text = hop_read_text(reader->findings, node, "postgres");
    if (text == NULL)
        return;
    hop_error error;
    assembly->store_setting = hop_arena_printf(&assembly->arena, "%s", node->text);
    assembly->store_url = hop_database_url_parse(text, &assembly->arena, &error);
    if (assembly->store_url == NULL)
        hop_findings_add(reader->findings, node->place, "postgres: %s.", error.text);
}

static void read_store(hop_reader *reader, const hop_node *root) {
    const hop_node *store = hop_read_map(reader->findings, hop_node_get(root, "store"), "store",
                                         HOP_WORDS("quota", "postgres"));
    /* A key with no value would otherwise put the store into the data directory, unnoticed. */
    const hop_pair *postgres = hop_node_find(store, "postgres");
    if (postgres != NULL)
        read_store_url(reader, postgres->value);
    reader->assembly->quota = UINT64_MAX;
    hop_setting_size(reader->findings, store, "quota", SMALLEST_QUOTA, LARGEST_SIZE,
                     &reader->assembly->quota);
}

/* The trace always goes on, and so does what keeps failure handlers from looping. */
static void read_propagated_headers(hop_reader *reader, const hop_node *root) {
    hop_arena *arena = &reader->assembly->arena;
    hop_texts *names = &reader->assembly->propagated_headers;
    HOP_PUSH(arena, names->items, names->count, HOP_TRACE_HEADER);
    HOP_PUSH(arena, names->items, names->count, "tracestate");
    HOP_PUSH(arena, names->items, names->count, HOP_NOTICE_HEADER);
    const hop_node *list = hop_node_get(root, "propagate");
    for (size_t index = 0; index < hop_item_count(list); index++) {
        const hop_node *node = hop_item_at(list, index);
        const char *name = hop_read_text(reader->findings, node, "a header's name");
        hop_error error;
        if (name == NULL)
            continue;
        if (!hop_header_check((hop_header_field){name, ""}, &error))
            hop_findings_add(reader->findings, node->place, "propagate: %s.", error.text);
        else if (strchr(name, '*') != NULL)
            hop_findings_add(reader->findings, node->place,
                             "propagate takes no pattern such as \"%s\". Name each header.", name);
        else if (hop_header_is_credential(name))
            hop_findings_add(reader->findings, node->place,
                             "propagate: \"%s\" is a credential, which no message takes in. Give "
                             "an import its own, under headers.",
                             name);
        HOP_PUSH(arena, names->items, names->count, name);
    }
}

static void read_library(hop_reader *reader, const hop_node *root, hop_inspector inspector) {
    hop_assembly *assembly = reader->assembly;
    const hop_node *node = hop_node_get(root, "library");
    const char *library = hop_read_text(reader->findings, node, "library");
    if (node == NULL && assembly->module != NULL) {
        node = hop_node_get(root, "module");
        library = hop_arena_printf(&assembly->arena, "lib%s.so", assembly->module);
    }
    if (node == NULL || library == NULL)
        return;

    /* With no slash in it, dlopen would search the system's libraries. */
    assembly->library = hop_path_beside(reader->findings->path, library, &assembly->arena);
    hop_error error;
    const Twohop__Worker__Catalogue *catalogue =
        inspector.inspect(inspector.self, assembly->library, &assembly->arena, &error);
    if (catalogue != NULL) {
        assembly->descriptor_set = hop_bytes_of_field(catalogue->schema);
        assembly->schema = hop_schema_load(assembly->descriptor_set, &error);
    }
    if (assembly->schema == NULL)
        hop_findings_add(reader->findings, node->place, "the library does not load: %s.",
                         error.text);
    else
        reader->catalogue = catalogue;
}

void hop_read_module(hop_reader *reader, const hop_node *root, hop_inspector inspector) {
    hop_assembly *assembly = reader->assembly;
    hop_read_map(reader->findings, root, "the descriptor",
                 HOP_WORDS("module", "library", "retry", "workers", "shutdown_grace",
                           "max_message_size", "store", "databases", "listen", "propagate",
                           "components", "exports", "imports", "queues", "topics", "subscriptions",
                           "retention", "on_failed_event"));
    read_name(reader, root);
    read_library(reader, root, inspector);
    read_workers(reader, root);
    read_store(reader, root);
    read_propagated_headers(reader, root);

    reader->default_retry = default_retry;
    hop_read_retry(reader, root, &reader->default_retry);
    assembly->shutdown_grace_ms = DEFAULT_SHUTDOWN_GRACE_MS;
    hop_setting_duration(reader->findings, root, "shutdown_grace", 0, &assembly->shutdown_grace_ms);
    assembly->max_message_size = HOP_DEFAULT_MESSAGE_SIZE;
    hop_setting_size(reader->findings, root, "max_message_size", 1, HOP_LARGEST_MESSAGE_SIZE,
                     &assembly->max_message_size);
    if (hop_item_count(hop_node_get(root, "components")) == 0 &&
        hop_node_get(root, "queues") == NULL && hop_node_get(root, "topics") == NULL)
        hop_findings_add(reader->findings, root->place,
                         "the module has no components. List them under \"components:\".");
}
