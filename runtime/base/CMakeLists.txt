twohop_library(twohop_base
    SOURCES arena.c branch_name.c buffer.c clock.c delivery.c error.c frame.c headers.c hint.c id.c
            log.c memory.c quantity.c stream.c text.c trace.c value.c
    USES PkgConfig::protobuf_c)
