find_package(twohop REQUIRED)

# The probe is built once: workers load it, and the tests in one process link with it.
twohop_add_module(probe PROTOS probe/probe.proto IMPORT_DIRS probe
  SOURCES probe/components.c probe/flow.c probe/mishaps.c probe/script.c)
target_compile_definitions(probe PRIVATE _GNU_SOURCE)
# The same with SQL, apart, so that the other tests' workers need not load libpq.
twohop_add_module(sql_probe PROTOS probe/probe.proto IMPORT_DIRS probe
  SOURCES probe/components.c probe/flow.c probe/mishaps.c probe/script.c probe/sql.c)
target_compile_definitions(sql_probe PRIVATE _GNU_SOURCE PROBE_HAS_SQL)
target_link_libraries(sql_probe PRIVATE PkgConfig::pq)
twohop_add_messages(probe_messages PROTOS probe/probe.proto IMPORT_DIRS probe)

twohop_library(test_fakes SOURCES fake_clock.c linked_probe.c watched_store.c
  USES probe twohop_admin twohop_container)
twohop_library(test_suite SOURCES suite.c USES twohop_base PkgConfig::criterion)
twohop_library(test_store_contract SOURCES store_contract.c USES test_suite twohop_store)
twohop_library(test_world SOURCES reading.c world.c world_admin.c world_instances.c
  world_requests.c world_sessions.c
  USES test_fakes test_suite)
twohop_library(test_processes SOURCES broker.c command.c database.c module.c
  USES test_suite PkgConfig::jansson PkgConfig::pq PkgConfig::rabbitmq)
target_compile_definitions(test_processes PRIVATE BROKER_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/broker")
target_compile_definitions(test_processes PUBLIC
  TWOHOP_COMMAND="$<TARGET_FILE:twohop>" PROBE_LIBRARY="$<TARGET_FILE:probe>"
  SQL_PROBE_LIBRARY="$<TARGET_FILE:sql_probe>")
add_dependencies(test_processes twohop probe sql_probe)

# A second module, for pipelines.
twohop_add_module(paper PROTOS paper/paper.proto IMPORT_DIRS paper SOURCES paper/components.c)
twohop_library(test_documents SOURCES documents.c USES test_suite twohop_host twohop_pipeline)
target_compile_definitions(test_documents PRIVATE
  PAPER_LIBRARY="$<TARGET_FILE:paper>" WORKER_PROGRAM="$<TARGET_FILE:twohop-worker>")
add_dependencies(test_documents paper twohop-worker)
