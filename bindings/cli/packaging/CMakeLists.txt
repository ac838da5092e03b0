# What an installation has beside the programs and libraries, and the Debian package of it all.

add_custom_command(
    OUTPUT twohop.1 twohop.1.gz twohop.bash
    COMMAND twohop manual > twohop.1
    COMMAND gzip -9n < twohop.1 > twohop.1.gz
    COMMAND twohop completion > twohop.bash
    DEPENDS twohop
    COMMENT "Generating the manual page and the completion"
    VERBATIM)
add_custom_target(twohop_help ALL DEPENDS twohop.1.gz twohop.bash)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/twohop.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/twohop.bash RENAME twohop
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# Each finds the prefix from its own place, so an installation can be moved.
function(twohop_pkg_config name description requires libraries)
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE prefix
               BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
    foreach(kind BINDIR LIBDIR INCLUDEDIR DATADIR)
        cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_${kind} OUTPUT_VARIABLE relative_${kind}
                   BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
    endforeach()
    configure_file(library.pc.in ${name}.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
twohop_pkg_config(twohop "What a module of twohop is built with" libprotobuf-c
                  "-ltwohop_stage -ltwohop_types")
twohop_pkg_config(twohop-client "Sending to a module of twohop, calling it and consuming from it"
                  "twohop = ${PROJECT_VERSION}" -ltwohop-client)
twohop_pkg_config(twohop-testkit "Running a module of twohop in a unit test"
                  "twohop = ${PROJECT_VERSION}" -ltwohop-testkit)

install(FILES module.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/twohop)
install(FILES twohop@.service DESTINATION lib/systemd/system)

# They keep their places, because they link to each other.
set(manual_dir ${CMAKE_INSTALL_DATADIR}/doc/twohop)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE
        DESTINATION ${manual_dir})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE RENAME copyright DESTINATION ${manual_dir})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/samples DESTINATION ${manual_dir}
        USE_SOURCE_PERMISSIONS PATTERN build EXCLUDE PATTERN .twohop EXCLUDE)

# A project that fetches twohop may make a package of its own.
if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(debian)
endif()
