find_package(twohop REQUIRED)

twohop_add_module(workload PROTOS workload.proto SOURCES workload.c)

twohop_add_messages(workload_messages PROTOS workload.proto)
add_executable(twohop-driver twohop_driver.c)
target_link_libraries(twohop-driver PRIVATE workload_messages twohop_client_objects)
