# The pages, and the descriptors by which the admin service speaks JSON, are built into the program.
file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/pages
     pages/*.html pages/*.css pages/*.js pages/*.svg)
list(TRANSFORM pages PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/pages/ OUTPUT_VARIABLE page_paths)
file(GLOB protos ${PROJECT_SOURCE_DIR}/proto/twohop/*.proto)
add_custom_command(
    OUTPUT files.c
    COMMAND ${TWOHOP_PROTOC} -I${PROJECT_SOURCE_DIR}/proto --include_imports -oadmin.descriptors
            twohop/admin.proto
    COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR}/pages "-DPAGES=${pages}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS embed.cmake ${page_paths} ${protos}
    COMMENT "Embedding the console"
    VERBATIM)

twohop_library(twohop_console
    SOURCES access.c admin_route.c console.c metrics.c routes.c tokens.c
            ${CMAKE_CURRENT_BINARY_DIR}/files.c
    USES twohop_http)
