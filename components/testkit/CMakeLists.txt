# It also holds the functions of <twohop/component.h>, which a module otherwise gets from its worker.
add_library(twohop-testkit SHARED
    clock.c helpers.c log.c looking.c message.c operating.c sending.c stubs.c test.c workers.c)
target_link_libraries(twohop-testkit PUBLIC twohop_component
    PRIVATE $<BUILD_INTERFACE:twohop_container> $<BUILD_INTERFACE:twohop_admin> ${CMAKE_DL_LIBS})
target_link_options(twohop-testkit PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

file(RELATIVE_PATH helpers /${CMAKE_INSTALL_LIBDIR} /${TWOHOP_HELPER_DIR})
target_compile_definitions(twohop-testkit PRIVATE HOP_HELPERS_FROM_LIBRARY="${helpers}")
set_target_properties(twohop-testkit PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
add_dependencies(twohop-testkit twohop-pipelines twohop-postgres)
twohop_publish(twohop-testkit testkit)
