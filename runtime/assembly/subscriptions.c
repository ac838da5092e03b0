/* The `subscriptions` of a descriptor. */
#include "runtime/assembly/reader.h"
#include "runtime/base/hint.h"
#include "runtime/base/text.h"
#include "runtime/filter/selector.h"

static size_t read_topic(hop_reader *reader, const hop_node *node, const char *what) {
    const hop_assembly *assembly = reader->assembly;
    hop_hint hint = {.wanted = hop_read_text(reader->findings, node, "topic")};
    if (node == NULL || hint.wanted == NULL)
        return HOP_NO_COMPONENT;
    for (size_t index = 0; index < assembly->component_count; index++) {
        const hop_destination_model *topic = &assembly->destinations[index];
        if (topic->kind != HOP_DESTINATION_TOPIC)
            continue;
        if (hop_text_equals(topic->short_name, hint.wanted) ||
            hop_text_equals(topic->name, hint.wanted))
            return index;
        hop_hint_offer(&hint, topic->short_name);
    }
    hop_findings_add(reader->findings, node->place,
                     "%s names the topic \"%s\", which does not exist. %s", what, hint.wanted,
                     hop_hint_sentence(&hint));
    return HOP_NO_COMPONENT;
}

static const hop_service_type *service_of(const hop_reader *reader, size_t component) {
    return component == HOP_NO_COMPONENT ? NULL : reader->assembly->components[component].service;
}

static size_t read_subscriber(hop_reader *reader, const hop_node *node, size_t topic,
                              const char *what) {
    size_t target = hop_read_target(reader, node, what);
    const hop_service_type *offered = service_of(reader, target);
    const hop_service_type *needed = service_of(reader, topic);
    if (offered == NULL)
        return target;
    const hop_component_model *subscriber = &reader->assembly->components[target];
    if (subscriber->only_holds)
        hop_findings_add(reader->findings, node->place,
                         "the target of %s has to be a component or an import. Leave it out, and "
                         "clients consume from the subscription itself.",
                         what);
    else if (needed != NULL && needed != offered)
        hop_findings_add(reader->findings, node->place,
                         "%s brings messages of %s, but \"%s\" implements %s. Name a target that "
                         "implements %s.",
                         what, needed->name, subscriber->name, offered->name, needed->name);
    return target;
}

static void read_filter(hop_reader *reader, hop_destination_model *subscription,
                        const hop_node *node) {
    const hop_service_type *service = service_of(reader, subscription->topic);
    const char *text = hop_read_text(reader->findings, node, "filter");
    if (text == NULL || service == NULL)
        return;
    hop_error error;
    subscription->filter = text;
    subscription->selector = hop_selector_parse(text, service, &reader->assembly->arena, &error);
    if (subscription->selector == NULL)
        hop_findings_add(reader->findings, node->place, "%s%s", error.text,
                         strchr(".?", error.text[strlen(error.text) - 1]) == NULL ? "." : "");
}

static void read_subscription(hop_reader *reader, const hop_node *subscriptions, hop_pair entry) {
    hop_findings *findings = reader->findings;
    hop_check_name(findings, entry.key->place, entry.key->text);
    const char *what = hop_arena_printf(findings->arena, "subscription \"%s\"", entry.key->text);
    const hop_node *map = hop_read_map(
        findings, entry.value, what,
        HOP_WORDS("topic", "target", "filter", "hold_after", "max_hold", HOP_DELIVERY_KEYS));
    const hop_node *topic_node = hop_node_get(map, "topic");
    if (topic_node == NULL && (map != NULL || entry.value->kind == HOP_NODE_EMPTY))
        hop_findings_add(findings, entry.key->place, "%s has no topic. Add \"topic: NAME\".", what);

    size_t topic = read_topic(reader, topic_node, what);
    const hop_node *target = hop_node_get(map, "target");
    hop_destination_model *subscription =
        hop_read_destination(reader, HOP_DESTINATION_SUBSCRIPTION, subscriptions, entry,
                             target == NULL ? topic : read_subscriber(reader, target, topic, what));
    subscription->topic = topic;
    subscription->is_for_clients = target == NULL;
    read_filter(reader, subscription, hop_node_get(map, "filter"));
}

void hop_read_subscriptions(hop_reader *reader, const hop_node *subscriptions) {
    if (hop_read_map(reader->findings, subscriptions, "subscriptions", NULL) == NULL)
        return;
    for (size_t index = 0; index < subscriptions->child_count; index++)
        read_subscription(reader, subscriptions, subscriptions->children[index]);
}
