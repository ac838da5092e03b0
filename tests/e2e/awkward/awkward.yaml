module: awkward
components:
  desk: {references: {ledger: ledger}}
  ledger:
exports:
  orders: {target: desk}
