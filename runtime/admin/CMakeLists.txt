twohop_library(twohop_admin
    SOURCES admin.c assembly_view.c batch_requests.c controls.c event_actions.c event_lists.c
            event_views.c history.c payload_views.c status.c traces.c
    USES twohop_engine)
