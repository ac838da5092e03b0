twohop_library(twohop_host
    SOURCES data_directory.c held_store.c host.c inspector.c job.c kept_library.c lane.c log_output.c
            openings.c pool.c pool_dispatch.c pool_reports.c pool_watchdog.c process.c
            service_manager.c store_pointer.c worker.c
    USES twohop_engine)
