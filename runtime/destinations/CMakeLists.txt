twohop_library(twohop_destinations
    SOURCES directory.c message.c producers.c queue.c retry.c timeline.c
    USES twohop_store twohop_assembly m)
