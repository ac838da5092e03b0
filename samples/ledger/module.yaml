module: ledger

databases:
  bank: "${BANK_URL}"

components:
  teller:
    references: {receipts: receipts}

exports:
  transfers: {target: teller}

queues:
  receipts: {service: ledger.Receipts}
