# Only a queue, which is open on one day of the week.
module: shop
listen: {console: "${SHOP_CONSOLE}"}
queues:
  parcels: {service: shop.Shipping, service_window: {days: "${SHOP_DAY}", from: "22:00"}}
