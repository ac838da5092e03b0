twohop_library(twohop_zmq
    SOURCES zmq_export.c
    USES twohop_host twohop_admin PkgConfig::zmq)
