#include "runtime/assembly/yaml_tree.h"

#include <yaml.h>

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"

#define MAX_NESTING 32
#define MAX_CHILDREN 1024
#define MAX_ANCHORS 1024
#define MAX_WEIGHT (4 * HOP_MIB)

typedef struct {
    const char *name;
    const hop_node *node;
} anchor;

typedef struct {
    yaml_parser_t yaml;
    yaml_event_t event;
    hop_bytes text;
    hop_findings *findings;
    anchor *anchors;
    size_t anchor_count;
} parser;

static const hop_node *parse_node(parser *self, size_t depth);

static hop_place place_of_mark(yaml_mark_t mark) {
    return (hop_place){mark.line + 1, mark.column + 1};
}

/* For a wrong encoding libyaml gives only an offset. */
static hop_place place_of_offset(hop_bytes text, size_t offset) {
    hop_place place = {1, 1};
    for (size_t index = 0; index < hop_min(offset, text.size); index++)
        place = text.data[index] == '\n' ? (hop_place){place.line + 1, 1}
                                         : (hop_place){place.line, place.column + 1};
    return place;
}

static void report_syntax(parser *self) {
    const yaml_parser_t *yaml = &self->yaml;
    if (yaml->error == YAML_READER_ERROR) {
        hop_findings_add(self->findings, place_of_offset(self->text, yaml->problem_offset),
                         "%s. Save the file as UTF-8 text.", yaml->problem);
        return;
    }
    hop_findings_add(self->findings, place_of_mark(yaml->problem_mark),
                     "not YAML: %s%s%s. Indent with spaces, and quote a value that holds one of "
                     ": # { } [ ] , * &",
                     yaml->problem, yaml->context == NULL ? "" : " ",
                     yaml->context == NULL ? "" : yaml->context);
}

static bool advance(parser *self) {
    yaml_event_delete(&self->event);
    if (yaml_parser_parse(&self->yaml, &self->event))
        return true;
    report_syntax(self);
    return false;
}

static bool within_limit(parser *self, size_t count, size_t limit, const char *what) {
    if (count > limit)
        hop_findings_add(self->findings, place_of_mark(self->event.start_mark),
                         "the descriptor passes the limit of %zu %s. Make it simpler.", limit,
                         what);
    return count <= limit;
}

static const hop_node *resolve_alias(parser *self) {
    const char *name = (const char *)self->event.data.alias.anchor;
    for (size_t index = self->anchor_count; index-- > 0;)
        if (hop_text_equals(self->anchors[index].name, name))
            return self->anchors[index].node;
    hop_findings_add(self->findings, place_of_mark(self->event.start_mark),
                     "*%s refers to no anchor. Put &%s on a value that ends above it.", name, name);
    return NULL;
}

static bool fill_scalar(parser *self, hop_node *node) {
    hop_bytes text = hop_bytes_at(self->event.data.scalar.value, self->event.data.scalar.length);
    node->text = hop_arena_text(self->findings->arena, text);
    node->weight += text.size;
    bool is_null =
        text.size == 0 || hop_text_equals(node->text, "~") || hop_text_equals(node->text, "null");
    bool is_plain = self->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    node->kind = is_null && is_plain ? HOP_NODE_EMPTY : HOP_NODE_SCALAR;
    if (!hop_is_text(text))
        hop_findings_add(self->findings, node->place, "this value holds a NUL. Remove it.");
    return true;
}

static bool add_child(parser *self, hop_node *node, hop_pair child) {
    HOP_PUSH(self->findings->arena, node->children, node->child_count, child);
    node->weight += child.value->weight + (child.key == NULL ? 0 : child.key->weight);
    node->height = hop_max(node->height, child.value->height + 1);
    return within_limit(self, node->child_count, MAX_CHILDREN, "entries in one map or list") &&
           within_limit(self, node->height, MAX_NESTING, "levels of nesting") &&
           within_limit(self, node->weight, MAX_WEIGHT, "bytes with its aliases written out");
}

static bool fill_list(parser *self, hop_node *node, size_t depth) {
    node->kind = HOP_NODE_LIST;
    while (advance(self)) {
        if (self->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        const hop_node *item = parse_node(self, depth + 1);
        if (item == NULL || !add_child(self, node, (hop_pair){.value = item}))
            return false;
    }
    return false;
}

static bool add_pair(parser *self, hop_node *map, hop_pair pair) {
    const hop_pair *first = hop_node_find(map, pair.key->text);
    if (pair.key->kind != HOP_NODE_SCALAR)
        hop_findings_add(self->findings, pair.key->place, "a key must be a plain name.");
    else if (first != NULL)
        hop_findings_add(self->findings, pair.key->place,
                         "duplicate key \"%s\": it is on line %zu already. Keep one of the two.",
                         pair.key->text, first->key->place.line);
    else
        return add_child(self, map, pair);
    return true;
}

static bool merge_map(parser *self, hop_node *map, const hop_node *source) {
    if (source->kind != HOP_NODE_MAP) {
        hop_findings_add(self->findings, source->place, "<< takes a map, or a list of maps.");
        return true;
    }
    for (size_t index = 0; index < source->child_count; index++) {
        hop_pair pair = source->children[index];
        if (hop_node_find(map, pair.key->text) == NULL && !add_child(self, map, pair))
            return false;
    }
    return true;
}

static bool merge(parser *self, hop_node *map, const hop_node *sources) {
    if (sources->kind != HOP_NODE_LIST)
        return merge_map(self, map, sources);
    for (size_t index = 0; index < sources->child_count; index++)
        if (!merge_map(self, map, sources->children[index].value))
            return false;
    return true;
}

static bool fill_map(parser *self, hop_node *node, size_t depth) {
    node->kind = HOP_NODE_MAP;
    const hop_node *merged = NULL; /* Applied last, because the map's own keys win. */
    while (advance(self)) {
        if (self->event.type == YAML_MAPPING_END_EVENT)
            return merged == NULL || merge(self, node, merged);
        hop_pair pair = {.key = parse_node(self, depth + 1)};
        pair.value = pair.key != NULL && advance(self) ? parse_node(self, depth + 1) : NULL;
        if (pair.value == NULL)
            return false;
        if (merged == NULL && hop_text_equals(pair.key->text, "<<"))
            merged = pair.value;
        else if (!add_pair(self, node, pair))
            return false;
    }
    return false;
}

static const char *anchor_of_event(parser *self) {
    const yaml_event_t *event = &self->event;
    const yaml_char_t *name = event->data.mapping_start.anchor;
    if (event->type == YAML_SCALAR_EVENT)
        name = event->data.scalar.anchor;
    else if (event->type == YAML_SEQUENCE_START_EVENT)
        name = event->data.sequence_start.anchor;
    return name == NULL ? NULL : hop_arena_printf(self->findings->arena, "%s", name);
}

static bool fill(parser *self, hop_node *node, size_t depth) {
    if (self->event.type == YAML_SCALAR_EVENT)
        return fill_scalar(self, node);
    if (!within_limit(self, depth + 1, MAX_NESTING, "levels of nesting"))
        return false;
    return self->event.type == YAML_SEQUENCE_START_EVENT ? fill_list(self, node, depth)
                                                         : fill_map(self, node, depth);
}

/* Parses the node that the current event starts. */
static const hop_node *parse_node(parser *self, size_t depth) {
    if (self->event.type == YAML_ALIAS_EVENT)
        return resolve_alias(self);

    hop_node *node = HOP_NEW(self->findings->arena, hop_node);
    *node = (hop_node){.place = place_of_mark(self->event.start_mark), .text = "", .weight = 1};
    anchor named = {.name = anchor_of_event(self), .node = node};
    if (!fill(self, node, depth))
        return NULL;
    /* Only a finished node can be referred to, so none can hold itself. */
    if (named.name != NULL)
        HOP_PUSH(self->findings->arena, self->anchors, self->anchor_count, named);
    return within_limit(self, self->anchor_count, MAX_ANCHORS, "anchors") ? node : NULL;
}

static bool advance_twice(parser *self) {
    bool has_advanced = advance(self);
    return has_advanced && advance(self);
}

static const hop_node *parse_stream(parser *self) {
    if (!advance_twice(self)) /* The starts of the stream and of the document. */
        return NULL;
    if (self->event.type == YAML_STREAM_END_EVENT) {
        hop_findings_add(self->findings, (hop_place){1, 1},
                         "the descriptor is empty. Begin it with \"module: NAME\".");
        return NULL;
    }
    const hop_node *root = advance(self) ? parse_node(self, 0) : NULL;
    if (root == NULL || !advance_twice(self))
        return NULL;
    if (self->event.type != YAML_STREAM_END_EVENT)
        hop_findings_add(self->findings, place_of_mark(self->event.start_mark),
                         "a second YAML document starts here. A descriptor is one document.");
    return root;
}

const hop_node *hop_yaml_parse(hop_bytes text, hop_findings *findings) {
    parser self = {.text = text, .findings = findings};
    if (!yaml_parser_initialize(&self.yaml))
        abort(); /* Out of memory. */
    yaml_parser_set_input_string(&self.yaml, text.size > 0 ? text.data : (const uint8_t *)"",
                                 text.size);
    const hop_node *root = parse_stream(&self);
    yaml_event_delete(&self.event);
    yaml_parser_delete(&self.yaml);
    return root;
}

const hop_pair *hop_node_find(const hop_node *map, const char *key) {
    if (map == NULL || map->kind != HOP_NODE_MAP)
        return NULL;
    for (size_t index = 0; index < map->child_count; index++)
        if (hop_text_equals(map->children[index].key->text, key))
            return &map->children[index];
    return NULL;
}

const hop_node *hop_node_get(const hop_node *map, const char *key) {
    const hop_pair *pair = hop_node_find(map, key);
    return pair == NULL || pair->value->kind == HOP_NODE_EMPTY ? NULL : pair->value;
}
