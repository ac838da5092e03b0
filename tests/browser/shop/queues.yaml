# The shop again, with a topic and queues.
module: shop
retry: {max_failed_deliveries: 2, delay: 10ms, max_delay: 100ms}
workers: {max: 2}
listen: {console: "${SHOP_CONSOLE}"}

components:
  checkout:
    references: {pricing: pricing, billing: billing}
  pricing:
    style: sync
  billing:
    style: async
    references: {shipping: parcels, mail: paid}
    exception_destination: queue.unpaid
  mail: {}

queues:
  parcels: {service: shop.Shipping}
  unpaid: {}
topics:
  paid: {service: shop.Mail}
subscriptions:
  receipts: {topic: paid, target: mail}
  northern: {topic: paid, filter: "headers.x-tenant = 'north'"}

exports:
  orders: {target: checkout}
