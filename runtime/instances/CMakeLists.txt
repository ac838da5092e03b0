twohop_library(twohop_instances
    SOURCES breakpoints.c instance.c life_cycle.c line.c timers.c tracking.c
    USES twohop_destinations PkgConfig::sodium)
