twohop_library(twohop_recovery
    SOURCES event_type.c failed_events.c
    USES twohop_destinations)
