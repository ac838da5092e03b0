/* What the parts that read a descriptor share. Each fills in its part of the assembly as far as it
 * can, and keeps quiet about what follows from a mistake that has been reported already. */
#pragma once

#include "runtime/assembly/settings.h"

#define HOP_UNSET_MAX_DELAY UINT64_MAX

/* What hop_read_destination reads. */
#define HOP_DELIVERY_KEYS                                                                          \
    "retry", "max_depth", "rate", "service_window", "renamed_from", "exception_destination"
/* Those, and what else components and imports share. */
#define HOP_TARGET_KEYS                                                                            \
    "style", "timeout", "concurrency", "hold_after", "max_hold", "events", "key", "ordered",       \
        "on_failure", HOP_DELIVERY_KEYS

typedef Twohop__Worker__Catalogue__Implementation hop_implementation;

typedef struct {
    hop_assembly *assembly;
    hop_findings *findings;
    const Twohop__Worker__Catalogue *catalogue; /* NULL if the library did not load. */
    hop_retry_policy default_retry;
    bool listens_for_http;
    const hop_node **exception_nodes; /* Of each destination. NULL if it names none. */
    hop_zone *zones;                  /* Those that have been loaded. */
    size_t zone_count;
} hop_reader;

/* module.c: the keys at the top, the library included. */
void hop_read_module(hop_reader *reader, const hop_node *root, hop_inspector inspector);

/* databases.c: `node` may be NULL. */
void hop_read_databases(hop_reader *reader, const hop_node *node);

/* listen.c */
void hop_read_listen(hop_reader *reader, const hop_node *node);

/* listen.c: returns one TCP endpoint, or several with commas between them. `node` may be NULL. */
const char *hop_read_zmq_address(hop_findings *findings, const hop_node *node);

/* components.c: each component, import, queue and topic, with its own destination. */
void hop_read_components(hop_reader *reader, const hop_node *root);

/* components.c: what those four share. `section` is where the entry stands. */
hop_component_model *hop_add_target(hop_reader *reader, hop_destination_kind kind,
                                    const hop_node *section, hop_pair entry);

/* components.c: one that works for the export of `entry`, and is named as its destination is. */
hop_component_model *hop_add_helper(hop_reader *reader, hop_destination_kind kind,
                                    const hop_node *exports, hop_pair entry);

/* components.c: `timeout`, over a default that it may have, and `concurrency`. */
void hop_read_runner_limits(hop_findings *findings, const hop_node *map,
                            hop_component_model *component);
/* queues.c */
void hop_add_system_exception(hop_reader *reader);
void hop_read_queue(hop_reader *reader, const hop_node *queues, hop_pair entry);
void hop_read_topic(hop_reader *reader, const hop_node *topics, hop_pair entry);

/* subscriptions.c */
void hop_read_subscriptions(hop_reader *reader, const hop_node *subscriptions);

/* exceptions.c: each `exception_destination`, once all destinations are known. */
void hop_read_exception_destinations(hop_reader *reader);

/* backups.c: each `backup`, once the exception destinations are known. */
void hop_read_backups(hop_reader *reader, const hop_node *imports);

/* service_window.c: `node` may be NULL, and so is the result then. */
const hop_window *hop_read_service_window(hop_reader *reader, const hop_node *node);

/* imports.c: the service that `node`, which may be NULL, names; or NULL. */
const hop_service_type *hop_read_service(hop_reader *reader, const hop_node *node);

/* imports.c: what only an import has. */
void hop_read_import(hop_reader *reader, hop_component_model *component, hop_pair entry);

/* http_import.c: the keys of an import that has `http`. `service` may be NULL. */
Twohop__Worker__Import__Http *hop_read_http_import(hop_findings *findings, const hop_node *map,
                                                   const hop_service_type *service);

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

/* destinations.c: adds the destination of the entry, with the delivery keys that all share. The
 * result lasts until the next is added. */
hop_destination_model *hop_read_destination(hop_reader *reader, hop_destination_kind kind,
                                            const hop_node *section, hop_pair entry,
                                            size_t component);

/* ordering.c: `key`, `ordered`, `on_failure` and `instance` of the component or import that has
 * just been added, and has its service if it ever will. `implementation` may be NULL. */
void hop_read_ordering(hop_reader *reader, hop_component_model *component, hop_pair entry,
                       const hop_implementation *implementation);

/* order_paths.c: what follows for all that leads to those, once the assembly is sound. */
void hop_follow_order(hop_reader *reader, const hop_node *components);

/* watches.c: the `events` of a component or an import, which has its service if it ever will. */
void hop_read_watches(hop_reader *reader, hop_component_model *component, hop_pair entry);

/* recovery.c: `retention` and `on_failed_event`, once the components are known. */
void hop_read_recovery(hop_reader *reader, const hop_node *root);

/* pipelines.c: if the export has a `pipeline`, adds the component that runs it. */
void hop_add_pipeline(hop_reader *reader, const hop_node *exports, hop_pair entry);
/* pipelines.c: leads `export` through its pipeline. Its operations are those of its target. */
void hop_read_receive_pipeline(hop_reader *reader, hop_destination_model *export, hop_pair entry);
/* pipelines.c: the `pipeline` in the `map` of an import, once its binding is known. */
void hop_read_send_pipeline(hop_reader *reader, hop_component_model *import, const hop_node *map);

/* amqp.c: if the export has `amqp` and a target that answers, adds the import for its replies. */
void hop_add_replies(hop_reader *reader, const hop_node *exports, hop_pair entry);
/* amqp.c: the `amqp` of an export, which may be NULL, once all that it leads to is known. */
void hop_read_amqp_export(hop_reader *reader, hop_destination_model *export, const hop_node *node);
/* amqp.c: that of an import. `service` may be NULL. */
Twohop__Worker__Import__Amqp *hop_read_amqp_import(hop_findings *findings, const hop_node *node,
                                                   const hop_service_type *service);

/* brokers.c: the keys of `map` that say how to reach a broker. */
#define HOP_BROKER_KEYS "url", "ca_file", "certificate_file", "key_file"
Twohop__Worker__Broker *hop_read_broker(hop_findings *findings, const hop_node *map);

/* exports.c */
void hop_read_exports(hop_reader *reader, const hop_node *exports);
