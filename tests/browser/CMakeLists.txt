find_package(twohop REQUIRED)

# The module that the console is tested on. The tests themselves need no build.
twohop_add_module(shop IMPORT_DIRS shop PROTOS shop/shop.proto SOURCES shop/shop.c
  DESCRIPTOR shop/shop.yaml)
configure_file(shop/queues.yaml queues.yaml COPYONLY)
configure_file(shop/window.yaml window.yaml COPYONLY)
