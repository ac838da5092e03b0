twohop_library(twohop_postgres_server SOURCES server.c USES twohop_store)
twohop_library(twohop_postgres
    SOURCES agent.c crew.c databases.c
    USES twohop_postgres_server twohop_host Threads::Threads)

add_library(twohop-postgres MODULE link.c)
target_link_libraries(twohop-postgres PRIVATE twohop_internal twohop_postgres_server)
set_target_properties(twohop-postgres PROPERTIES
    OUTPUT_NAME postgres PREFIX ""
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TWOHOP_HELPER_DIR})
add_dependencies(twohop-worker twohop-postgres)
install(TARGETS twohop-postgres DESTINATION ${TWOHOP_HELPER_DIR})
