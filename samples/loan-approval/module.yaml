module: loan

components:
  loans:
    key: {Apply: id, Decide: id}
    instance: {starts: [Apply]}
    references: {self: loans, scoring: scoring}
    properties: {lowest_score: 450, patience_ms: "${LOAN_PATIENCE_MS:-172800000}"} # Two days.
  scoring: {style: async}
  edi: {}

exports:
  batches: {target: loans, operations: [Apply], pipeline: [csv]}
  interchanges: {target: loans, operations: [Apply], pipeline: [edi]}
  decisions: {target: loans, operations: [Decide]}
