module: decisions

# Short waits, so that the retries can be watched.
retry: {max_failed_deliveries: 3, delay: 50ms}

components:
  decider:
    references: {decisions: decisions}
  auditor: {}

exports:
  applications: {target: decider}

topics:
  decisions: {service: credit.Decisions}

subscriptions:
  audit: {topic: decisions, target: auditor, filter: "score < 500"}
  # With no target, a client consumes it.
  payouts: {topic: decisions, filter: "is_approved", exception_destination: queue.unpaid}

queues:
  payments: {service: credit.Payments}
  unpaid: {}
