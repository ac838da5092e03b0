find_package(twohop REQUIRED)

add_executable(crash-producer producer.c)
target_link_libraries(crash-producer PRIVATE probe_messages twohop::client twohop_internal)

add_executable(crash-session session_roles.c)
target_link_libraries(crash-session PRIVATE probe_messages twohop::client twohop_internal)

# It is preloaded into other programs too, which have no sanitizer.
add_library(no-sync MODULE no_sync.c)
target_compile_definitions(no-sync PRIVATE _GNU_SOURCE)
target_compile_options(no-sync PRIVATE -fno-sanitize=all)
target_link_options(no-sync PRIVATE -fno-sanitize=all)

file(GLOB tests CONFIGURE_DEPENDS *_test.c)
add_executable(crash-tests disk.c load.c ${tests})
target_link_libraries(crash-tests PRIVATE test_processes probe_messages twohop::client twohop_store)
target_compile_definitions(crash-tests PRIVATE
  PRODUCER_COMMAND="$<TARGET_FILE:crash-producer>" NO_SYNC_LIBRARY="$<TARGET_FILE:no-sync>"
  SESSION_COMMAND="$<TARGET_FILE:crash-session>" LEDGER_LIBRARY="$<TARGET_FILE:ledger>"
  LEDGER_SOURCES="${PROJECT_SOURCE_DIR}/samples/ledger")
add_dependencies(crash-tests crash-producer crash-session ledger no-sync)
