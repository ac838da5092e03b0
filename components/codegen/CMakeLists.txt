add_executable(protoc-gen-twohop
    collisions.c header.c interfaces.c main.c messages.c names.c source.c)
target_link_libraries(protoc-gen-twohop PRIVATE twohop_base twohop_plugin_format)
set_target_properties(protoc-gen-twohop PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
twohop_publish(protoc-gen-twohop protoc-gen-twohop)
