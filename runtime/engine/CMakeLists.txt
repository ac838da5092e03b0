twohop_library(twohop_engine
  SOURCES admission.c agenda.c answers.c backup.c batch_work.c call_outcome.c calls.c
    client_listeners.c commits.c conversation.c deadlock.c delays.c departure.c deployment.c
    dispatches.c endings.c engine.c expiry.c forwarder.c gate.c handover.c hold.c intake.c leases.c
    line_deployment.c line_flow.c link_intake.c listener.c monitoring.c notices.c obstacles.c
    offers.c opening_hours.c outcome.c pause.c pressure.c publishing.c questions.c recall.c remedy.c
    replies.c retention.c room.c route.c settlement.c shift.c slice.c sorting.c splitting.c state.c
    steering.c steps.c subscribing.c suspects.c sweeping.c turn.c undeliverable.c urgency.c
    waiters.c eviction.c
    broker/arrival.c broker/bypass.c broker/decisions.c broker/flaws.c broker/inlet.c
    broker/prefetch.c broker/reading.c broker/recents.c broker/shelf.c broker/taking.c
    transactions/branch_work.c transactions/branches.c transactions/coordinator.c
    transactions/decisions.c
  USES twohop_recovery twohop_topics twohop_sessions twohop_events twohop_types)
