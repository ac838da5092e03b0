# A sound descriptor of the probe module, which has each key in each kind of map.
module: probe
library: ${PROBE_LIBRARY}
retry: &retry {max_failed_deliveries: 5, delay: 1s, factor: 1.5, max_delay: 5m}
workers: {min: 1, max: 4, max_deliveries: 1000, max_memory: 1GiB}
shutdown_grace: 10s
max_message_size: 1MiB
store: {quota: 1GiB, postgres: "postgresql://127.0.0.1/store"}
databases: {shop: "postgresql://127.0.0.1/shop"}
propagate: [tenant]
on_failed_event: triage
retention: {closed_events: 7d, instances: 7d, audit: 365d, events: 1d, events_size: 256MiB}
listen:
  zmq: tcp://127.0.0.1:7400
  curve: {secret_key: "${CURVE_KEY}", allow: ["${CURVE_KEY}"]}
  http: 127.0.0.1:8080
  tls: {certificate: any.pem, key: any.pem}
  token: ["${CIPHER_KEY}"]
  console: 127.0.0.1:7480
  console_hosts: [ops.example]
  insecure: false

x-delivery: &delivery
  retry: *retry
  max_depth: 100
  rate: 10/s
  service_window: {days: [sat, sun], from: "22:00", to: "06:00", zone: UTC}
  renamed_from: []
  exception_destination: system.failed
x-holds: &holds {hold_after: 3, max_hold: 1h}
x-runner: &runner
  timeout: 30s
  concurrency: 2
  events: {entry: digest, exit: none, failure: full, operations: {}}
x-target: &target
  <<: [*delivery, *holds, *runner]
  style: async
  key: label
  ordered: false
  on_failure: skip
x-broker: &broker
  url: [amqps://127.0.0.1]
  ca_file: any.pem
  certificate_file: any.pem
  key_file: any.pem
  format: json

components:
  leaf:
    events: {operations: {Run: {entry: full, exit: full, failure: full}}}
  gate:
    properties: {key: open}
  triage:
    references:
      next: [leaf, {target: gate, style: async, deliver: call, timeout: 1s}]
  cases:
    <<: *target
    implementation: flow
    references: {self: cases}
    isolated: true
    key: {Begin: label, Go: label}
    instance: {starts: [Begin], on_unknown: discard}

exports:
  plain:
    <<: *delivery
    target: leaf
    operations: [Run]
    http: /plain
    amqp:
      <<: *broker
      queue: jobs
      backout_queue: bad_jobs
      backout_threshold: 3
      operation_header: operation
      prefetch: 10
      store_after: 1m
      heartbeat: 10s
  tables:
    <<: *runner
    target: leaf
    pipeline:
      - decrypt: {key: ["${CIPHER_KEY}"]}
      - gunzip
      - csv:
          {separator: ";", columns: {Name: label}, encoding: utf-16, decimal: ",", total_rows: ignore,
           date_format: "%d/%m/%Y", operation: Run, unknown_fields: ignore}
  trees:
    target: leaf
    pipeline:
      xml: {record: job, decimal: ",", date_format: "%F", operation: Run, unknown_fields: fail}
  lists: {target: leaf, pipeline: [json: {record: jobs, operation: Run, unknown_fields: fail}]}
  lines: {target: leaf, pipeline: [jsonl: {operation: Run, unknown_fields: fail}]}

imports:
  linked:
    <<: *target
    service: probe.Step
    zmq: tcp://127.0.0.1:7401
    export: plain
    curve: {server_key: "${CURVE_KEY}", secret_key: "${CURVE_KEY}"}
  api:
    service: probe.Query
    http: https://127.0.0.1
    headers: {Accept: application/json}
    ca_file: any.pem
    operations:
      Ask:
        method: GET
        path: /jobs/{label}
        query: {count: "{count}"}
        headers: {Version: 2}
        faults: {402: probe.Refusal}
  direct:
    service: probe.Step
    amqp: {<<: *broker, queue: out}
    backup: routed
    pipeline:
      - csv: {separator: ";", columns: [label], encoding: utf-16, decimal: ","}
      - gzip
      - encrypt: {key: "${CIPHER_KEY}"}
  routed:
    service: probe.Step
    amqp: {<<: *broker, exchange: office, routing_key: jobs}
    pipeline: [xml: {record: job, root: jobs}]
  posted: {service: probe.Step, http: "http://127.0.0.1", pipeline: [json: {record: jobs}]}

queues:
  empty:
  rejects: {<<: *delivery, service: probe.Step}
topics:
  news: {<<: *delivery, service: probe.Step, unrouted: fail}
subscriptions:
  audit: {<<: [*delivery, *holds], topic: news, target: leaf, filter: count > 1}
