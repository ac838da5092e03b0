twohop_library(twohop_events
    SOURCES meter.c observation_filter.c observations.c watches.c
    USES twohop_destinations twohop_filter)
