# The shop again, on a broker's queue.
module: shop
workers: {max: 2}
listen: {console: "${SHOP_CONSOLE}"}

components:
  mail: {}

exports:
  orders: {target: mail, amqp: {url: "${SHOP_BROKER}", queue: orders}}
