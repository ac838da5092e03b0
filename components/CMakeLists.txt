# What a module is compiled against. The functions themselves are the worker's, which loads it.
add_library(twohop_component INTERFACE)
target_include_directories(twohop_component INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(twohop_component INTERFACE PkgConfig::protobuf_c)
install(DIRECTORY include/twohop DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

add_subdirectory(cmake)
add_subdirectory(codegen)

# The service twohop.Stage. It is an archive, so only a module that implements it gets it.
set(stage_directory ${CMAKE_CURRENT_BINARY_DIR}/stage)
set(stage_sources ${stage_directory}/twohop/stage.pb-c.c ${stage_directory}/twohop/stage.hop.c)
set(stage_headers ${stage_directory}/twohop/stage.pb-c.h ${stage_directory}/twohop/stage.hop.h)
file(MAKE_DIRECTORY ${stage_directory})
add_custom_command(
    OUTPUT ${stage_sources} ${stage_headers}
    COMMAND ${TWOHOP_PROTOC} -I${PROJECT_SOURCE_DIR}/proto --twohop_out=${stage_directory}
            --plugin=protoc-gen-twohop=$<TARGET_FILE:protoc-gen-twohop> twohop/stage.proto
    DEPENDS ${PROJECT_SOURCE_DIR}/proto/twohop/stage.proto protoc-gen-twohop
    COMMENT "Generating twohop_stage"
    VERBATIM)
add_library(twohop_stage STATIC ${stage_sources})
target_include_directories(twohop_stage SYSTEM PUBLIC $<BUILD_INTERFACE:${stage_directory}>)
target_link_libraries(twohop_stage PUBLIC twohop_component twohop_types)
install(FILES ${stage_headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/twohop/types/twohop)

add_subdirectory(container)
add_subdirectory(replay)
add_subdirectory(testkit)

twohop_publish(twohop_component component)
twohop_publish(twohop_types types)
twohop_publish(twohop_stage stage)
