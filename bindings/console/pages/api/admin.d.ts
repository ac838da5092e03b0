// What the pages use of proto/twohop/admin.proto, as JSON. Only tsc reads this file.
declare namespace Admin {
  /** A 64-bit number. */
  type Long = string;

  interface Response {
    refusal?: string;
    status: Status;
    assembly: Assembly;
    groups: Groups;
    events: { events: Event[]; next?: Search };
    event: Event;
    result: Result;
    batch: Batch;
    batches: { batches: Batch[] };
    observations: { observations: Observed[]; next?: object };
    trace: Trace;
    audit: { entries: AuditEntry[]; next?: object };
    messages: { messages: Message[]; next?: Selection; refusals: Refusal[] };
    message_result: MessageResult;
    instances: { instances: Instance[]; next?: object };
    instance: Instance;
    breakpoints: { breakpoints: Breakpoint[] };
    transactions: { transactions: Transaction[] };
    rest_ms: Long;
    remark: string;
  }

  interface Status {
    module: string;
    stopping: boolean;
    failed: Long;
    workers: Long;
    destinations: Destination[];
    batches: Long;
    trouble: string;
    store_size: Long;
    time_ms: Long;
    in_doubt: Long;
    oldest_in_doubt_ms: Long;
  }
  interface Destination {
    name: string;
    state: string;
    depth: Long;
    oldest_age_ms: Long;
    in_flight: Long;
    completed: Long;
    retrying: Long;
    scheduled: Long;
    awaiting_order: Long;
    has_instances: boolean;
    instances: Long;
    stopped_instances: Long;
    discarded: Long;
    is_for_clients: boolean;
    consumers: Long;
    error: string;
    opens_at_ms: Long;
    broker?: { depth: Long };
    is_backout: boolean;
    meter?: { successes: Long; failures: Long[] };
  }

  interface Assembly {
    components: Component[];
    exports: { name: string; destination: string; wire: Wire }[];
    queues: Holder[];
    topics: Holder[];
    subscriptions: Holder[];
    diversions: { from: string; to: string }[];
  }
  interface Holder {
    name: string;
    destination: string;
    is_of_client: boolean;
    topic: string;
    target: string;
    filter: string;
  }
  interface Wire {
    reference: string;
    target: string;
    is_async: boolean;
  }
  interface Component {
    name: string;
    destination: string;
    service: string;
    is_import: boolean;
    wires: Wire[];
    operations: { name: string; watch: Levels }[];
  }
  interface Levels {
    entry: string;
    exit: string;
    failure: string;
  }

  interface Groups {
    groups: Group[];
    omitted: Long;
  }
  interface Group {
    id: string;
    component: string;
    operation: string;
    reason: string;
    cause: string;
    count: Long;
    first_ms: Long;
    last_ms: Long;
    error: string;
  }
  interface Search {
    state?: string;
    where?: string;
    group?: string;
    limit?: Long;
  }
  interface Event {
    id: string;
    state: string;
    time_ms: Long;
    destination: string;
    component: string;
    operation: string;
    reason: string;
    error: string;
    attempts: Long;
    resumable: boolean;
    group: string;
    trace: string;
    revision: Long;
    changed_by: string;
    batch: Long;
    closed_ms: Long;
    key: string;
    holds_key: boolean;
    history: Attempt[];
    payload?: Payload;
    original_payload?: Payload;
    headers: Header[];
    types: Type[];
  }
  interface Header {
    name: string;
    value: string;
  }
  interface Attempt {
    number: Long;
    time_ms: Long;
    destination: string;
    path: string[];
    reason: string;
    error: string;
    build: string;
    backtrace: string;
  }
  interface Payload {
    json?: string;
    raw?: string;
    hidden_size?: Long;
    is_masked: boolean;
  }
  interface Type {
    name: string;
    fields: Field[];
  }
  interface Field {
    name: string;
    kind: string;
    type: string;
    choices: string[];
    is_list: boolean;
    key_kind: string;
    has_presence: boolean;
    oneof_name: string;
    is_sensitive: boolean;
  }

  type Action = 'EDIT' | 'RESUBMIT' | 'DISCARD';
  interface Order {
    action: Action;
    destination?: string;
    operation?: string;
    payload_json?: string;
    assignments?: { field: string; value: string }[];
    force?: boolean;
  }
  interface Result {
    done: Long;
    refusals: Refusal[];
    changes: Change[];
    next?: Search;
    frozen?: Search;
  }
  interface Refusal {
    id: string;
    text: string;
  }
  interface Change {
    field: string;
    before: string;
    after: string;
  }
  interface Batch {
    id: Long;
    phase: 'COUNTING' | 'RUNNING' | 'DONE' | 'CANCELLED';
    who: string;
    description: string;
    began_ms: Long;
    ended_ms: Long;
    interval_ns: Long;
    total: Long;
    done: Long;
    refused: Long;
    refusals: Refusal[];
  }

  interface Selection {
    destination: string;
    where?: string;
    ids?: string[];
    instance?: Long;
    key?: string;
    limit?: Long;
  }
  interface Message {
    id: string;
    state: string;
    time_ms: Long;
    destination: string;
    operation: string;
    type: string;
    attempts: Long;
    due_ms: Long;
    expiry_ms: Long;
    trace: string;
    origin: string;
    origin_module: string;
    origin_time: string;
    origin_count: string;
    key: string;
    reason: string;
    error: string;
  }
  interface WholeMessage extends Message {
    history: Attempt[];
    payload: Payload;
    content: {
      operation: string;
      headers: Header[];
      terms: Terms;
      delay_ms: Long;
      payload: string;
    };
  }
  interface Terms {
    type: string;
    expires_ms: Long;
    reply_to: string;
    best_effort: boolean;
    report: boolean;
    discard: boolean;
  }
  type MessageAction = 'MOVE' | 'DELETE';
  interface MessageResult {
    done: Long;
    refusals: Refusal[];
    next?: Selection;
    frozen?: Selection;
  }

  type Steer = 'SUSPEND' | 'RESUME' | 'RESUME_IN_BREAKPOINT' | 'CONTINUE' | 'ATTACH' | 'TERMINATE';

  interface InstanceSearch {
    component?: string;
    key?: string;
    state?: string;
    has_ended_too?: boolean;
  }

  interface Instance {
    component: string;
    key: string;
    state: string;
    id: Long;
    pending: string;
    steps: Long;
    started_ms: Long;
    stepped_ms: Long;
    ended_ms: Long;
    changed_by: string;
    error: string;
    destination: string;
    operations: Steer[];
    event: string;
    data_type: string;
    data?: Payload;
    timers: { name: string; operation: string; due_ms: Long }[];
  }

  interface Breakpoint {
    component: string;
    key: string;
    operation: string;
  }

  interface AuditEntry {
    number: Long;
    time_ms: Long;
    who: string;
    action: string;
    subject: string;
    batch: Long;
    details: string;
    changes: Change[];
  }
  interface Observed {
    observation: Observation;
    payload?: Payload;
  }
  interface Observation {
    kind: 'ENTRY' | 'EXIT' | 'FAILURE';
    time_us: Long;
    duration_ns: Long;
    component: string;
    operation: string;
    destination: string;
    message_id: string;
    attempt: Long;
    depth: number;
    trace: string;
    span: string;
    reason: string;
    error: string;
    payload_type: string;
    payload_size: Long;
    is_fault: boolean;
    number: Long;
  }
  interface Transaction {
    id: string;
    state: string;
    age_ms: Long;
    received: Long;
    sent: Long;
    xid: string;
    decided_by: string;
    databases: string[];
    destination: string;
    message_id: string;
    error: string;
  }
  interface Trace {
    id: string;
    observations: Observed[];
    events: Event[];
    is_cut: boolean;
  }
}
