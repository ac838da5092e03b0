# The binding of one kind of import, which workers load. See components/container/import.h.
function(twohop_import_binding name)
    cmake_parse_arguments(PARSE_ARGV 1 binding "" "" "SOURCES;USES")
    add_library(${name}-import MODULE ${binding_SOURCES})
    target_link_libraries(${name}-import PRIVATE twohop_internal ${binding_USES})
    set_target_properties(${name}-import PROPERTIES
        PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TWOHOP_HELPER_DIR})
    add_dependencies(twohop-worker ${name}-import)
    install(TARGETS ${name}-import DESTINATION ${TWOHOP_HELPER_DIR})
endfunction()

add_subdirectory(client)
add_subdirectory(zmq)
add_subdirectory(http)
add_subdirectory(amqp)
add_subdirectory(postgres)
add_subdirectory(pipeline)
add_subdirectory(console)
add_subdirectory(cli)
