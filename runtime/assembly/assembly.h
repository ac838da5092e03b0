/* The assembly: a module's descriptor, checked against its library. It never changes once loaded,
 * and every index and name in it is valid. */
#pragma once

#include "runtime/assembly/database_url.h"
#include "runtime/assembly/window.h"
#include "runtime/filter/filter.h"
#include "runtime/schema/key_field.h"
#include "runtime/schema/schema.h"
#include "runtime/schema/terms.h"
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
    bool queues_one_way;
    bool queues_two_way;
    bool delivers_at_call; /* What it queues is committed at once, and not with the unit of work. */
    uint64_t timeout_ms;   /* Of a wait. UINT64_MAX leaves it to the caller's own. */
} hop_wire_model;

/* An import is a component too, whose implementation comes with twohop. So are a queue and a topic,
 * which have none. */
typedef struct {
    const char *name;
    const char *implementation;
    Twohop__Worker__Import *import; /* NULL unless it is one. */
    /* NULL unless it is an import that has one, or the component that runs that of an export. */
    Twohop__Worker__Pipeline *pipeline;
    bool only_holds;                 /* It is a queue or a topic. */
    const hop_service_type *service; /* With no name and no operations for a queue of any type. */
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
    size_t first_level; /* See runtime/base/levels.h. */
} hop_component_model;

typedef enum {
    HOP_DESTINATION_COMPONENT,
    HOP_DESTINATION_IMPORT,
    HOP_DESTINATION_PIPELINE, /* Of the component that runs the pipeline of an export. */
    HOP_DESTINATION_REPLY, /* Of the import that publishes the answers of an export with `amqp`. */
    HOP_DESTINATION_QUEUE,
    HOP_DESTINATION_TOPIC,
    HOP_DESTINATION_SUBSCRIPTION,
    HOP_DESTINATION_EXPORT,
} hop_destination_kind;

typedef struct {
    hop_key_field key; /* None if the operation is only for timers. */
    bool starts;
} hop_keyed_operation;

/* How a destination keeps order: by `key`, or as a whole. */
typedef struct {
    hop_keyed_operation *operations; /* One for each of the service. NULL without a key. */
    bool skips_failures;

    /* The rest is of one that has instances. */
    const char *state_type;
    bool discards_unknown;
    const hop_operation_type *fallback; /* The operation that `on_unknown` names, or NULL. */
} hop_ordering;

#define HOP_BACKOUT_PREFIX "backout."
#define HOP_REPLY_PREFIX "reply."
#define HOP_MAX_PREFETCH 2048

/* The broker's queue that an export reads. */
typedef struct {
    const Twohop__Worker__Broker *broker;
    const char *queue;
    const char *backout_queue;
    const char *backout_name; /* What operators call that, such as "backout.applications". */
    uint64_t backout_threshold;
    const char *operation_header; /* NULL if the `type` property names the operation. */
    bool expects_json;            /* Of a message that has no content type. */
    uint64_t prefetch;            /* 0 follows the speed of the handlers. */
    uint64_t store_after_ms;
    uint64_t heartbeat_ms;
    const char *reply_destination; /* NULL if its target gives no answers. */
} hop_amqp_model;

/* In place of the index of a destination. */
#define HOP_TO_FAILED_EVENTS SIZE_MAX

typedef struct {
    const char *name;       /* Such as "export.applications". */
    const char *short_name; /* Such as "applications". */
    hop_destination_kind kind;
    size_t component; /* The one that it delivers to. For clients, the one whose service it has. */
    size_t final_target; /* The same, but where that runs a receive pipeline, its target. */
    bool is_for_clients;
    hop_retry_policy retry;
    uint64_t max_depth;   /* UINT64_MAX if there is no limit. */
    uint64_t interval_ns; /* Between deliveries, at its `rate`. 0 if there is no limit. */
    uint64_t hold_after;  /* UINT64_MAX if failures alone never hold it. */
    uint64_t max_hold_ms;
    const hop_window *window; /* NULL if it is always open. */
    bool has_backup;
    size_t backup;             /* The import that takes over its messages. */
    const char **former_names; /* Whole, like `name`. */
    size_t former_name_count;

    size_t exception_destination; /* A destination, or HOP_TO_FAILED_EVENTS. */
    bool retries_for_ever;        /* Then only what expires goes there. */
    bool keeps_order;             /* Only its first message is ever tried. */
    const hop_ordering *ordering; /* NULL unless it has `key` or `ordered`. */
    bool feeds_ordering;          /* Its target has, so it only moves its messages there. */

    bool fails_unrouted; /* Of a topic. */

    /* Of a subscription. */
    size_t topic;
    const char *filter;         /* "" if it has none. */
    const hop_filter *selector; /* NULL then. */

    /* The rest is of an entrance: an export, a queue or a topic. */
    const hop_operation_type **operations; /* Those that it offers. */
    size_t operation_count;
    const char *http_path;      /* With no slash at its end. NULL if it has none. */
    const hop_amqp_model *amqp; /* NULL if it reads no broker. */
    size_t *bottlenecks; /* The destinations with a max_depth that its messages can lead to. */
    size_t bottleneck_count;
} hop_destination_model;

typedef struct {
    const char **items;
    size_t count;
} hop_texts;

typedef struct {
    const char *text; /* As it was written. NULL if it was not. */
    const char *host; /* An IPv4 or IPv6 address. */
    uint16_t port;
    bool is_loopback;
} hop_address;

/* Where the module listens. What is not set is NULL. */
typedef struct {
    const char *zmq_endpoint;
    const char *curve_secret_key;
    hop_texts allowed_keys;

    hop_address http;
    hop_address console;
    hop_texts console_hosts;     /* The names under which browsers reach it. */
    const char *tls_certificate; /* Both in PEM. */
    const char *tls_key;
    hop_texts tokens;
} hop_listen_model;

/* Where a browser finds the console, or "" if there is none. */
HOP_NEVER_NULL char *hop_console_url(const hop_listen_model *listen, hop_arena *arena);

/* How long what has happened is kept. */
typedef struct {
    uint64_t closed_events_ms;
    uint64_t audit_ms;
    uint64_t instances_ms;
    uint64_t observations_ms;
    uint64_t observations_size;
} hop_retention;

typedef Twohop__Monitoring__Watch hop_watch;

#define HOP_NO_COMPONENT SIZE_MAX

/* One that handlers enlist with hop_postgres. */
typedef struct {
    const char *name;
    const hop_database_url *url;
} hop_database_model;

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
    const hop_database_url *store_url; /* NULL if the store is in the data directory. */
    const char *store_setting;         /* That URL as it is written, with its variables. */
    hop_database_model *databases;
    size_t database_count;
    uint64_t shutdown_grace_ms;
    hop_listen_model listen;
    hop_texts propagated_headers;
    hop_retention retention;
    size_t failure_handler; /* A component, or HOP_NO_COMPONENT. */
    hop_watch **watches;
    size_t watch_count;
    size_t level_count;
    hop_texts warnings; /* Lines like those of mistakes. */

    /* Then imports, pipelines, the imports for replies, system.exception, queues and topics. */
    hop_component_model *components;
    size_t component_count;
    /* The internal queue of each component has that component's index. The subscriptions follow,
     * and then the exports. */
    hop_destination_model *destinations;
    size_t destination_count;
    size_t system_exception;
    size_t first_export;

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

static inline bool hop_component_takes_any_type(const hop_component_model *component) {
    return *component->service->name == '\0';
}

/* In either way. */
static inline bool hop_destination_has_order(const hop_destination_model *destination) {
    return destination->ordering != NULL || destination->keeps_order;
}

/* Whether its one-way messages are forwarded to another module, and not handed to a worker. */
static inline bool hop_destination_feeds_link(const hop_assembly *assembly,
                                              const hop_destination_model *destination) {
    const hop_component_model *target = &assembly->components[destination->component];
    return destination->kind != HOP_DESTINATION_EXPORT && !destination->feeds_ordering &&
           target->import != NULL && target->import->zmq != NULL && target->pipeline == NULL;
}

/* Sets HOP_INVALID unless a module or a destination may be called `name`. */
HOP_MUST_USE bool hop_name_check(const char *name, hop_error *error);

/* Takes a whole name, and returns NULL if there is no such destination. */
const hop_destination_model *hop_assembly_destination(const hop_assembly *assembly,
                                                      const char *name);

/* Returns `database_count` if none has this name. */
size_t hop_assembly_database(const hop_assembly *assembly, const char *name);

/* Where messages from outside enter: the export with this short name, or "queue.X" or "topic.X".
 * Otherwise returns NULL with HOP_INVALID, and the names that exist. */
HOP_MUST_USE const hop_destination_model *hop_assembly_entrance(const hop_assembly *assembly,
                                                                const char *name, hop_error *error);

/* Likewise, for an operation that `export` offers. */
HOP_MUST_USE const hop_operation_type *hop_export_operation(const hop_destination_model *export,
                                                            const char *name, hop_error *error);

/* The keys that differ, of those that only a restart can change. */
hop_texts hop_assembly_restart_keys(const hop_assembly *running, const hop_assembly *next,
                                    hop_arena *arena);

/* The wiring, as a worker needs it. It refers to the assembly's memory as well as to `arena`. */
Twohop__Worker__Plan *hop_assembly_plan(const hop_assembly *assembly, hop_arena *arena);
