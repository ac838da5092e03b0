twohop_library(twohop_recovery
    SOURCES event_filter.c event_names.c event_type.c failed_events.c salvage.c store_copy.c verification.c
    USES twohop_destinations twohop_filter)
