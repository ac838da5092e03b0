twohop_library(twohop_recovery
    SOURCES amendment.c audit.c batches.c event_filter.c event_names.c event_search.c event_type.c
            failed_events.c groups.c misfits.c salvage.c store_copy.c upgrade.c verification.c
    USES twohop_assembly twohop_instances twohop_filter)
