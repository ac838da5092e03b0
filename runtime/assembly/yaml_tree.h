/* A YAML document as a tree whose nodes know their place. Aliases and merge keys (`<<`) are
 * resolved, so one node may have several parents. */
#pragma once

#include "runtime/assembly/findings.h"

typedef enum { HOP_NODE_EMPTY, HOP_NODE_SCALAR, HOP_NODE_LIST, HOP_NODE_MAP } hop_node_kind;

typedef struct hop_node hop_node;

typedef struct {
    const hop_node *key; /* A scalar; NULL in a list. */
    const hop_node *value;
} hop_pair;

struct hop_node {
    hop_node_kind kind;
    hop_place place;
    const char *text; /* Never NULL. */
    hop_pair *children;
    size_t child_count;
    size_t weight; /* Its size with every alias written out. */
    size_t height; /* Its nesting, likewise. */
};

/* Returns the root, in the findings' arena, or NULL if the text is not one YAML document within
 * the limits. A repeated key is a finding too, but leaves a tree with the first of the two. */
const hop_node *hop_yaml_parse(hop_bytes text, hop_findings *findings);

/* Returns the pair with `key`, or NULL. `map` may be NULL, or a node of any kind. */
const hop_pair *hop_node_find(const hop_node *map, const char *key);

/* The same, for the value alone. A key with nothing after it counts as absent. */
const hop_node *hop_node_get(const hop_node *map, const char *key);
