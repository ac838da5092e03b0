twohop_library(twohop_postgres_server SOURCES server.c USES twohop_store)
twohop_library(twohop_postgres
    SOURCES agent.c crew.c databases.c
    USES twohop_postgres_server twohop_host Threads::Threads)

add_library(postgres MODULE link.c)
target_link_libraries(postgres PRIVATE twohop_internal twohop_postgres_server)
set_target_properties(postgres PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TWOHOP_HELPER_DIR})
add_dependencies(twohop-worker postgres)
install(TARGETS postgres DESTINATION ${TWOHOP_HELPER_DIR})
