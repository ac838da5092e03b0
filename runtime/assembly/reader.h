/* What the parts that read a descriptor share. Each fills in its part of the assembly as far as it
 * can, and keeps quiet about what follows from a mistake that has been reported already. */
#pragma once

#include "runtime/assembly/settings.h"

#define HOP_NO_COMPONENT SIZE_MAX

#define HOP_UNSET_MAX_DELAY UINT64_MAX

/* What hop_read_destination reads. */
#define HOP_DELIVERY_KEYS "retry", "max_depth", "renamed_from"

typedef Twohop__Worker__Catalogue__Implementation hop_implementation;

typedef struct {
    hop_assembly *assembly;
    hop_findings *findings;
    const Twohop__Worker__Catalogue *catalogue; /* NULL if the library did not load. */
    hop_retry_policy default_retry;
} hop_reader;

/* module.c: the keys at the top, the library included. */
void hop_read_module(hop_reader *reader, const hop_node *root, const char *path,
                     hop_inspector inspector);

/* components.c: each component, with its internal queue. */
void hop_read_components(hop_reader *reader, const hop_node *components);

/* wires.c: one component's references. `implementation` may be NULL. */
void hop_read_wires(hop_reader *reader, hop_component_model *component, hop_pair entry,
                    const hop_implementation *implementation);

/* wires.c: the component that `node` names, or HOP_NO_COMPONENT. `source` is what points to it. */
size_t hop_read_target(hop_reader *reader, const hop_node *node, const char *source);

/* reach.c: fills in what follows from the wires, once all are known to be sound. */
void hop_find_reach(hop_assembly *assembly);

/* properties.c */
void hop_read_properties(hop_reader *reader, hop_component_model *component, hop_pair entry,
                         const hop_implementation *implementation);

/* destinations.c: the `retry` of `map`, over the values in `policy`. */
void hop_read_retry(hop_reader *reader, const hop_node *map, hop_retry_policy *policy);

/* destinations.c: adds the destination of the entry, with the delivery keys that all share. */
void hop_read_destination(hop_reader *reader, hop_destination_kind kind, const hop_node *section,
                          hop_pair entry, size_t component);

/* destinations.c */
void hop_read_exports(hop_reader *reader, const hop_node *exports);
