# Two components of the probe that have instances, and one that only has a key.
module: probe
library: "$<TARGET_FILE:probe>"
retry: {max_failed_deliveries: 1}
workers: {max: 2}
listen: {console: "${SHOP_CONSOLE}"}
x-key: &key {Begin: label, Go: label, Peek: label}
components:
  loan: {implementation: flow, references: {self: loan}, key: *key, instance: {starts: [Begin]}}
  claim: {implementation: flow, references: {self: claim}, key: *key, instance: {starts: [Begin]}}
  ledger: {implementation: leaf, key: label}
exports:
  loans: {target: loan}
  claims: {target: claim}
  entries: {target: ledger}
