twohop_library(twohop_engine
  SOURCES admission.c agenda.c answers.c batch_work.c call_outcome.c calls.c deadlock.c departure.c
    deployment.c dispatches.c engine.c forwarder.c hold.c intake.c link_intake.c listener.c
    monitoring.c notices.c outcome.c pause.c pressure.c questions.c remedy.c retention.c room.c
    route.c settlement.c shift.c slice.c splitting.c suspects.c sweeping.c turn.c waiters.c
  USES twohop_recovery twohop_events twohop_types)
