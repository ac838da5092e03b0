twohop_library(twohop_zmq
    SOURCES zmq_export.c zmq_guard.c zmq_link.c
    USES twohop_host twohop_admin twohop_connection)
twohop_import_binding(zmq SOURCES zmq_import.c USES twohop_connection)
