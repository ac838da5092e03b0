twohop_library(twohop_assembly
    SOURCES amqp.c assembly.c backups.c brokers.c components.c database_url.c databases.c
            destinations.c environment.c exceptions.c exports.c findings.c http_import.c imports.c listen.c
            module.c order_paths.c ordering.c pipelines.c plan.c properties.c queues.c reach.c
            recovery.c restart.c service_window.c settings.c stage_options.c stages.c subscriptions.c
            watches.c window.c wires.c yaml_tree.c zone.c
    USES twohop_filter twohop_formats PkgConfig::pq PkgConfig::rabbitmq PkgConfig::yaml)
