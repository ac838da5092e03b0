twohop_library(twohop_destinations
    SOURCES directory.c idempotency.c links.c message.c producers.c queue.c queue_reading.c
            requests.c retry.c sightings.c timeline.c
    USES twohop_store twohop_assembly PkgConfig::sodium m)
