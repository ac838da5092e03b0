find_package(twohop REQUIRED)

# Ordinary .proto files, with all that tends to trip a generator.
twohop_add_module(awkward IMPORT_DIRS awkward PROTOS awkward/shop/v1/orders.proto awkward/legacy.proto
  SOURCES awkward/awkward.c DESCRIPTOR awkward/awkward.yaml)

find_library(FAKETIME_LIBRARY libfaketimeMT.so.1 PATH_SUFFIXES faketime REQUIRED)

# Debian's packages for ZeroMQ and protobuf belong to its own Python.
find_program(TEST_PYTHON python3 HINTS /usr/bin REQUIRED)

add_executable(doomed-consumer peers/doomed_consumer.c)
target_link_libraries(doomed-consumer PRIVATE probe_messages twohop::client twohop_internal)

add_executable(xa-preparer peers/xa_preparer.c)
target_link_libraries(xa-preparer PRIVATE probe_messages twohop::client twohop_internal)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(e2e-tests ${sources})
target_link_libraries(e2e-tests PRIVATE test_processes probe_messages twohop::client twohop_formats PkgConfig::zmq
  Threads::Threads)
target_compile_definitions(e2e-tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  BUILD_DIR="${PROJECT_BINARY_DIR}" IS_SANITIZED=$<BOOL:${TWOHOP_SANITIZE}>
  FAKETIME_LIBRARY="${FAKETIME_LIBRARY}" PYTHON="${TEST_PYTHON}")
add_dependencies(e2e-tests awkward credit credit-sender message_sender decisions credit-payer)
target_compile_definitions(e2e-tests PRIVATE DOOMED_CONSUMER="$<TARGET_FILE:doomed-consumer>")
add_dependencies(e2e-tests doomed-consumer)
target_compile_definitions(e2e-tests PRIVATE PAPER_LIBRARY="$<TARGET_FILE:paper>")
add_dependencies(e2e-tests ledger loan paper)
add_subdirectory(evolving)
add_dependencies(e2e-tests parcel frozen_parcel frozen-sender twohop_help)
set_property(SOURCE compatibility_test.c PROPERTY COMPILE_DEFINITIONS
  WORKER_PROGRAM="$<TARGET_FILE:twohop-worker>" CLIENT_LIBRARY="$<TARGET_FILE:twohop-client>"
  TESTKIT_LIBRARY="$<TARGET_FILE:twohop-testkit>" REPLAY_PROGRAM="$<TARGET_FILE:twohop-replay>")

add_subdirectory(plain)
target_compile_definitions(e2e-tests PRIVATE
  PLAIN_REPLAY="$<TARGET_FILE:plain-replay>" PLAIN_PROBE="$<TARGET_FILE:plain-probe>")
# The tests install the build, and so need all that is installed.
add_dependencies(e2e-tests plain-replay plain-probe twohop-testkit)
