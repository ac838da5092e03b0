/* The assembly: a module's descriptor, checked against its library. It never changes once loaded,
 * and every index and name in it is valid. */
#pragma once

#include "runtime/schema/schema.h"
#include "twohop/worker.pb-c.h"

typedef struct {
    uint64_t max_failed_deliveries;
    uint64_t delay_ms;
    double factor;
    uint64_t max_delay_ms;
} hop_retry_policy;

typedef enum { HOP_STYLE_ANY, HOP_STYLE_SYNC, HOP_STYLE_ASYNC } hop_style;

typedef struct {
    const char *reference;
    size_t target; /* A component. */
    bool is_async;
} hop_wire_model;

typedef struct {
    const char *name;
    const char *implementation;
    const hop_service_type *service;
    hop_style style;
    uint64_t timeout_ms;
    uint64_t concurrency; /* UINT64_MAX if there is no limit. */
    hop_bytes properties;
    bool is_isolated;
    bool has_open;
    hop_wire_model *wires;
    size_t wire_count;
    /* The components with an `open` that synchronous wires reach from this one, itself included. */
    uint32_t *needs;
    size_t need_count;
} hop_component_model;

typedef enum { HOP_DESTINATION_COMPONENT, HOP_DESTINATION_EXPORT } hop_destination_kind;

typedef struct {
    const char *name;       /* Such as "export.applications". */
    const char *short_name; /* Such as "applications". */
    hop_destination_kind kind;
    size_t component; /* The one that it delivers to. */
    hop_retry_policy retry;
    uint64_t max_depth; /* UINT64_MAX if there is no limit. */
    /* Of an export: the destinations with a max_depth that its messages can lead to. */
    size_t *bottlenecks;
    size_t bottleneck_count;
    const char **former_names; /* Whole, like `name`. */
    size_t former_name_count;
} hop_destination_model;

typedef struct {
    const char *module;
    const char *library;
    hop_schema *schema;
    hop_bytes descriptor_set;

    uint64_t max_message_size;
    uint64_t min_workers;
    uint64_t max_workers;
    /* These three are UINT64_MAX if there is no limit. */
    uint64_t max_worker_deliveries;
    uint64_t max_worker_memory;
    uint64_t quota;
    uint64_t shutdown_grace_ms;
    const char *zmq_endpoint; /* May be NULL. */

    hop_component_model *components;
    size_t component_count;
    /* The internal queue of each component has that component's index. The exports follow. */
    hop_destination_model *destinations;
    size_t destination_count;

    hop_arena arena;
} hop_assembly;

/* Learns what a library declares, without loading it into this process. */
typedef struct {
    /* Returns the catalogue in `arena`, or NULL with the reason why the library does not load. */
    const Twohop__Worker__Catalogue *(*inspect)(void *self, const char *library, hop_arena *arena,
                                                hop_error *error);
    void *self;
} hop_inspector;

/* Lines of the form "file:line:column: what, and what to do", in the order of the file. */
typedef struct {
    const char **lines;
    size_t count;
    hop_arena arena;
} hop_mistakes;

/* Returns NULL if the descriptor at `path` has mistakes, all of which are then in `mistakes`. The
 * caller passes that in zeroed, and frees its arena either way. */
HOP_MUST_USE hop_assembly *hop_assembly_load(const char *path, hop_inspector inspector,
                                             hop_mistakes *mistakes);

/* Takes NULL. */
void hop_assembly_free(hop_assembly *assembly);

/* The wiring, as a worker needs it. It refers to the assembly's memory as well as to `arena`. */
Twohop__Worker__Plan *hop_assembly_plan(const hop_assembly *assembly, hop_arena *arena);
