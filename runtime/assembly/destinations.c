/* The delivery keys of everything that has a destination. */
#include "runtime/assembly/reader.h"
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"

#define LARGEST_FACTOR 1000
#define DEFAULT_MAX_DELAY_MS 300000
#define DEFAULT_MAX_HOLD_MS (UINT64_C(24) * 3600 * 1000)

static const char *const prefixes[] = {
    [HOP_DESTINATION_COMPONENT] = "component", [HOP_DESTINATION_IMPORT] = "import",
    [HOP_DESTINATION_PIPELINE] = "pipeline",   [HOP_DESTINATION_QUEUE] = "queue",
    [HOP_DESTINATION_TOPIC] = "topic",         [HOP_DESTINATION_SUBSCRIPTION] = "subscription",
    [HOP_DESTINATION_REPLY] = "reply",         [HOP_DESTINATION_EXPORT] = "export",
};

void hop_read_retry(hop_reader *reader, const hop_node *map, hop_retry_policy *policy) {
    hop_findings *findings = reader->findings;
    const hop_node *retry =
        hop_read_map(findings, hop_node_get(map, "retry"), "retry",
                     HOP_WORDS("max_failed_deliveries", "delay", "factor", "max_delay"));
    hop_setting_count(findings, retry, "max_failed_deliveries", 1, UINT32_MAX,
                      &policy->max_failed_deliveries);
    hop_setting_duration(findings, retry, "delay", 0, &policy->delay_ms);
    hop_setting_number(findings, retry, "factor", 1, LARGEST_FACTOR, &policy->factor);
    hop_setting_duration(findings, retry, "max_delay", 0, &policy->max_delay_ms);
}

static const hop_destination_model *find_heir(const hop_assembly *assembly, const char *name) {
    for (size_t index = 0; index < assembly->destination_count; index++) {
        const hop_destination_model *destination = &assembly->destinations[index];
        for (size_t former = 0; former < destination->former_name_count; former++)
            if (hop_text_equals(destination->former_names[former], name))
                return destination;
    }
    return NULL;
}

static void read_former_name(hop_reader *reader, hop_destination_model *destination,
                             const hop_node *section, const hop_node *node) {
    hop_findings *findings = reader->findings;
    const char *short_name = hop_read_text(findings, node, "renamed_from");
    if (short_name == NULL || !hop_check_name(findings, node->place, short_name))
        return;
    const char *name =
        hop_arena_printf(findings->arena, "%s.%s", prefixes[destination->kind], short_name);
    const hop_destination_model *heir = find_heir(reader->assembly, name);
    if (hop_node_find(section, short_name) != NULL)
        hop_findings_add(findings, node->place,
                         "renamed_from names \"%s\", which still exists. List only former names.",
                         short_name);
    else if (heir != NULL)
        hop_findings_add(findings, node->place,
                         "\"%s\" is renamed to \"%s\" already. Its messages can go to only one.",
                         short_name, heir->short_name);
    else
        HOP_PUSH(findings->arena, destination->former_names, destination->former_name_count, name);
}

hop_destination_model *hop_read_destination(hop_reader *reader, hop_destination_kind kind,
                                            const hop_node *section, hop_pair entry,
                                            size_t component) {
    hop_assembly *assembly = reader->assembly;
    hop_destination_model destination = {
        .name = hop_arena_printf(&assembly->arena, "%s.%s", prefixes[kind], entry.key->text),
        .short_name = entry.key->text,
        .kind = kind,
        .component = component,
        .final_target = component,
        .retry = reader->default_retry,
        .max_depth = UINT64_MAX,
        .hold_after = UINT64_MAX,
        .max_hold_ms = DEFAULT_MAX_HOLD_MS,
        .window = hop_read_service_window(reader, hop_node_get(entry.value, "service_window")),
        .filter = "",
    };
    hop_read_retry(reader, entry.value, &destination.retry);
    if (destination.retry.max_delay_ms == HOP_UNSET_MAX_DELAY)
        destination.retry.max_delay_ms = hop_max(DEFAULT_MAX_DELAY_MS, destination.retry.delay_ms);
    hop_setting_count(reader->findings, entry.value, "max_depth", 1, INT64_MAX,
                      &destination.max_depth);
    hop_setting_rate(reader->findings, entry.value, "rate", &destination.interval_ns);
    hop_setting_count(reader->findings, entry.value, "hold_after", 1, UINT32_MAX,
                      &destination.hold_after);
    hop_setting_duration(reader->findings, entry.value, "max_hold", 0, &destination.max_hold_ms);
    const hop_node *former_names = hop_node_get(entry.value, "renamed_from");
    for (size_t index = 0; index < hop_item_count(former_names); index++)
        read_former_name(reader, &destination, section, hop_item_at(former_names, index));
    size_t count = assembly->destination_count;
    HOP_PUSH(&assembly->arena, reader->exception_nodes, count,
             hop_node_get(entry.value, "exception_destination"));
    HOP_PUSH(&assembly->arena, assembly->destinations, assembly->destination_count, destination);
    return &assembly->destinations[assembly->destination_count - 1];
}
