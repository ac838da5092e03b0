twohop_library(twohop_admin
    SOURCES admin.c assembly_view.c backouts.c batch_requests.c controls.c event_actions.c
            event_lists.c event_views.c history.c instance_actions.c instance_lists.c
            instance_views.c message_actions.c message_edit.c message_fit.c message_loads.c message_scan.c
            message_states.c message_views.c payload_views.c running_audit.c status.c traces.c
            reloads.c transactions.c
    USES twohop_engine)
