twohop_library(twohop_admin
    SOURCES admin.c event_actions.c event_edit.c event_scan.c event_views.c status.c
    USES twohop_engine)
