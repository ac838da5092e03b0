twohop_library(twohop_sessions
    SOURCES branch.c consumers.c lease.c xa_table.c
    USES twohop_destinations twohop_payload)
