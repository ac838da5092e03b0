# What a module is compiled against. The functions themselves are the worker's, which loads it.
add_library(twohop_component INTERFACE)
target_include_directories(twohop_component INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(twohop_component INTERFACE PkgConfig::protobuf_c)
install(DIRECTORY include/twohop DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

add_subdirectory(cmake)
add_subdirectory(codegen)
add_subdirectory(container)

twohop_publish(twohop_component component)
twohop_publish(twohop_types types)
