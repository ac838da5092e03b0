include(CMakePackageConfigHelpers)

# Installs a target, and makes it twohop::NAME both here and for find_package(twohop).
function(twohop_publish target name)
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "STATIC_LIBRARY") # Authors link it, with any compiler.
        set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
    endif()
    if(type STREQUAL "EXECUTABLE")
        add_executable(twohop::${name} ALIAS ${target})
    else()
        add_library(twohop::${name} ALIAS ${target})
    endif()
    install(TARGETS ${target} EXPORT twohop)
endfunction()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/twohop)
set(proto_dir ${CMAKE_INSTALL_DATADIR}/twohop/proto)
configure_package_config_file(twohop-config.cmake.in twohop-config.cmake
                              INSTALL_DESTINATION ${package_dir} PATH_VARS proto_dir)
write_basic_package_version_file(twohop-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT twohop NAMESPACE twohop:: FILE twohop-targets.cmake DESTINATION ${package_dir})
install(FILES twohop-modules.cmake ${CMAKE_CURRENT_BINARY_DIR}/twohop-config.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/twohop-config-version.cmake
        DESTINATION ${package_dir})

# A project that is built together with this one finds it by the same find_package(twohop).
file(CONFIGURE OUTPUT ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/twohop-config.cmake CONTENT [[
set_property(GLOBAL PROPERTY TWOHOP_PROTO_DIR "@PROJECT_SOURCE_DIR@/proto")
include("@CMAKE_CURRENT_SOURCE_DIR@/twohop-modules.cmake")
]] @ONLY)
