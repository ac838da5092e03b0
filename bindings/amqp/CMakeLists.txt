twohop_library(twohop_amqp_client
    SOURCES alarm.c connection.c publisher.c
    USES twohop_base twohop_formats PkgConfig::rabbitmq PkgConfig::openssl Threads::Threads)
twohop_library(twohop_amqp
    SOURCES acknowledgements.c backout.c browser.c consumer.c content.c export.c queues.c thread.c
    USES twohop_amqp_client twohop_host)
twohop_import_binding(amqp
    SOURCES import.c
    USES twohop_amqp_client twohop_schema PkgConfig::sodium)
