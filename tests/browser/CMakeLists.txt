find_package(twohop REQUIRED)

# The module that the console is tested on. The tests themselves need no build.
twohop_add_module(shop IMPORT_DIRS shop PROTOS shop/shop.proto SOURCES shop/shop.c
  DESCRIPTOR shop/shop.yaml)
configure_file(shop/accounts.yaml accounts.yaml COPYONLY)
configure_file(shop/broker.yaml broker.yaml COPYONLY)
configure_file(shop/queues.yaml queues.yaml COPYONLY)
configure_file(shop/window.yaml window.yaml COPYONLY)

# Instances are tested on the probe, whose messages tell it what to do.
file(GENERATE OUTPUT flows.yaml INPUT ${CMAKE_CURRENT_SOURCE_DIR}/flows.yaml)
