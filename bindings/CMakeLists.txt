# The binding of one kind of import, which workers load. See components/container/import.h.
function(twohop_import_binding name)
    cmake_parse_arguments(PARSE_ARGV 1 binding "" "" "SOURCES;USES")
    add_library(twohop-${name}-import MODULE ${binding_SOURCES})
    target_link_libraries(twohop-${name}-import PRIVATE twohop_internal ${binding_USES})
    set_target_properties(twohop-${name}-import PROPERTIES
        OUTPUT_NAME ${name}-import PREFIX ""
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TWOHOP_HELPER_DIR})
    add_dependencies(twohop-worker twohop-${name}-import)
    install(TARGETS twohop-${name}-import DESTINATION ${TWOHOP_HELPER_DIR})
endfunction()

add_subdirectory(client)
add_subdirectory(zmq)
add_subdirectory(http)
add_subdirectory(amqp)
add_subdirectory(postgres)
add_subdirectory(pipeline)
add_subdirectory(console)
add_subdirectory(cli)
