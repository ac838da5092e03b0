# Builds a library of protobuf-c's code for PROTOS, whose headers are then in DIRECTORY.
function(twohop_compile_protos name directory)
    list(TRANSFORM ARGN REPLACE "\\.proto$" ".pb-c.c" OUTPUT_VARIABLE sources)
    list(TRANSFORM ARGN REPLACE "\\.proto$" ".pb-c.h" OUTPUT_VARIABLE headers)
    list(TRANSFORM sources PREPEND ${directory}/)
    list(TRANSFORM headers PREPEND ${directory}/)
    file(GLOB own_protos ${CMAKE_CURRENT_SOURCE_DIR}/twohop/*.proto)
    file(MAKE_DIRECTORY ${directory})
    add_custom_command(
        OUTPUT ${sources} ${headers}
        COMMAND ${TWOHOP_PROTOC} -I${CMAKE_CURRENT_SOURCE_DIR} -I${protobuf_INCLUDEDIR}
                --c_out=${directory} ${ARGN}
        DEPENDS ${own_protos}
        COMMENT "Generating ${name}"
        VERBATIM)
    add_library(${name} STATIC ${sources})
    target_include_directories(${name} SYSTEM PUBLIC $<BUILD_INTERFACE:${directory}>)
    target_link_libraries(${name} PUBLIC PkgConfig::protobuf_c)
endfunction()

# What an author's .proto file may import: twohop's options and failed events, and the well-known
# types.
set(well_known any api descriptor duration empty field_mask source_context struct timestamp type
               wrappers)
list(TRANSFORM well_known REPLACE "(.+)" "google/protobuf/\\1.proto")
twohop_compile_protos(twohop_types ${CMAKE_CURRENT_BINARY_DIR}/types twohop/options.proto
                      twohop/recovery.proto ${well_known})
target_include_directories(
    twohop_types SYSTEM PUBLIC $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/twohop/types>)

twohop_compile_protos(twohop_formats ${CMAKE_CURRENT_BINARY_DIR}/formats twohop/admin.proto
                      twohop/callback.proto twohop/failure.proto twohop/monitoring.proto
                      twohop/remedy.proto twohop/store.proto twohop/wire.proto twohop/worker.proto)
target_compile_options(twohop_formats PRIVATE -fvisibility=hidden)

twohop_compile_protos(twohop_plugin_format ${CMAKE_CURRENT_BINARY_DIR}/plugin
                      google/protobuf/compiler/plugin.proto)
target_link_libraries(twohop_plugin_format PUBLIC twohop_types)

install(FILES twohop/options.proto twohop/recovery.proto twohop/stage.proto twohop/wire.proto
        DESTINATION ${CMAKE_INSTALL_DATADIR}/twohop/proto/twohop)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/types DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/twohop
        FILES_MATCHING PATTERN "*.h")
