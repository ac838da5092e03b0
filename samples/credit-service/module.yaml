module: credit

# Short waits, so that the retries can be watched. The default is 1s, and then twice as long each time.
retry: {delay: 100ms}

listen:
  zmq: "${CREDIT_ZMQ:-tcp://127.0.0.1:7400}"
  http: "${CREDIT_HTTP:-127.0.0.1:8080}"
  console: "${CREDIT_CONSOLE:-127.0.0.1:7480}"

components:
  intake:
    implementation: mapper
    references:
      scoring: scoring
      approval: approval
    events: {entry: digest, exit: digest, failure: full}

  scoring:
    style: sync
    properties:
      floor: 600
    events: {entry: digest, exit: digest, failure: full}

  approval:
    style: async
    timeout: 30s
    events: {entry: digest, exit: digest, failure: full}

exports:
  applications:
    target: intake
    http: /applications
  scores:
    target: scoring
    http: /scores
