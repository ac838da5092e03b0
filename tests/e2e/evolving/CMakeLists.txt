add_library(greeting SHARED greeting.c)

function(add_evolving_build name interface)
  twohop_add_module(${name} PROTOS ${interface}/evolving.proto IMPORT_DIRS ${interface}
    SOURCES evolving.c)
  target_compile_definitions(${name} PRIVATE BUILD_NAME="${name}"
    $<$<STREQUAL:${interface},first>:HAS_FIRST_INTERFACE>)
  target_link_libraries(${name} PRIVATE greeting)
  set_target_properties(${name} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
  add_dependencies(e2e-tests ${name})
endfunction()

add_evolving_build(first first)
add_evolving_build(mended first)
add_evolving_build(changed changed)
