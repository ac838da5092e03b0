# An instance for each customer, whose messages have a sensitive field.
module: shop
listen: {console: "${SHOP_CONSOLE}"}
components:
  account: {key: customer, instance: {starts: [Place]}}
exports:
  orders: {target: account}
