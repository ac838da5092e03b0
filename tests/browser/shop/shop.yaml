module: shop
retry: {max_failed_deliveries: 2, delay: 10ms, max_delay: 100ms}
workers: {max: 2}
propagate: [x-note]
listen: {console: "${SHOP_CONSOLE}"}

x-events: &events {entry: digest, exit: digest, failure: full}

components:
  checkout:
    references: {pricing: pricing, billing: billing}
    events: *events
  pricing:
    style: sync
    events: *events
  billing:
    style: async
    references: {shipping: shipping, mail: mail}
    events: *events
  shipping:
    style: async
  mail:
    style: async

exports:
  orders: {target: checkout}
  quotes: {target: pricing}
  invoices: {target: billing}
