twohop_library(twohop_engine
    SOURCES deployment.c dispatches.c engine.c intake.c listener.c outcome.c route.c
            settlement.c turn.c
    USES twohop_recovery)
