# The same module and the same library, on a company's RabbitMQ and PostgreSQL. Run it twice on one
# database for a standby, or on several databases for engines that share the queue.
module: credit

retry: {delay: 100ms}

store: {postgres: "${DATABASE_URL}"}

listen:
  console: "${CREDIT_CONSOLE:-127.0.0.1:7480}"

components:
  intake:
    implementation: mapper
    references:
      scoring: scoring
      approval: approval

  scoring:
    style: sync
    properties:
      floor: 600

  approval:
    style: async
    timeout: 30s
    max_depth: 1000 # What this engine cannot keep up with stays with the broker, for the others.

exports:
  applications:
    target: intake
    amqp: {url: "${AMQP_URL}", queue: applications, format: json}
  scores:
    target: scoring
    amqp: {url: "${AMQP_URL}", queue: scores, format: json}
