twohop_library(twohop_sessions SOURCES consumers.c lease.c USES twohop_payload)
