module: loan

components:
  loans: {}
  edi: {}

exports:
  batches: {target: loans, pipeline: [csv]}
  interchanges: {target: loans, pipeline: [edi]}
