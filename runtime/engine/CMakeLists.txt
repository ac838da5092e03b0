twohop_library(twohop_engine
  SOURCES agenda.c deployment.c dispatches.c engine.c intake.c listener.c outcome.c pressure.c
    room.c route.c settlement.c splitting.c suspects.c turn.c
  USES twohop_recovery)
