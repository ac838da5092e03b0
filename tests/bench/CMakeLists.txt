find_package(twohop REQUIRED)

twohop_library(bench_tally SOURCES tally.c USES twohop_base)

twohop_add_module(workload PROTOS workload.proto SOURCES workload.c call_cost.c)
target_include_directories(workload PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(workload PRIVATE $<LINK_ONLY:bench_tally>)

twohop_add_module(enlisted PROTOS workload.proto SOURCES enlisted.c)
target_include_directories(enlisted PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(enlisted PRIVATE $<LINK_ONLY:bench_tally> PkgConfig::pq)

add_executable(two-phase-loop two_phase.c)
target_link_libraries(two-phase-loop PRIVATE twohop_base PkgConfig::pq Threads::Threads)

twohop_add_messages(workload_messages PROTOS workload.proto)
add_executable(twohop-driver twohop_driver.c)
target_link_libraries(twohop-driver PRIVATE workload_messages twohop_client_objects bench_tally)

add_executable(twohop-caller twohop_caller.c)
target_link_libraries(twohop-caller PRIVATE workload_messages twohop_client_objects bench_tally)

add_executable(session-driver session_driver.c)
target_link_libraries(session-driver PRIVATE workload_messages twohop_client_objects bench_tally)

add_executable(lmdb-ceiling ceiling.c)
target_link_libraries(lmdb-ceiling PRIVATE twohop_base PkgConfig::lmdb)

pkg_check_modules(peers REQUIRED IMPORTED_TARGET hiredis libnats libpq librabbitmq)
add_executable(peer-driver peers/main.c peers/nats.c peers/postgres.c peers/rabbitmq.c peers/redis.c)
target_link_libraries(peer-driver PRIVATE bench_tally PkgConfig::peers)
