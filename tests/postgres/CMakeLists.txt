find_package(twohop REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(postgres-tests ${sources})
target_link_libraries(postgres-tests PRIVATE test_processes test_store_contract probe_messages
  twohop::client Threads::Threads)
