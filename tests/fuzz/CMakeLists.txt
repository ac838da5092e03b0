set(targets descriptor wire payload outcome record filter edit document)
list(TRANSFORM targets APPEND _target.c OUTPUT_VARIABLE target_sources)
twohop_library(test_fuzz_targets SOURCES flow_rig.c rig.c session_rig.c ${target_sources} 
  USES test_fakes twohop_pipeline)

add_executable(fuzz-tests mutation_test.c)
target_link_libraries(fuzz-tests PRIVATE test_fuzz_targets test_suite twohop_container)

# Without libFuzzer these exist only for the linter.
foreach(target ${targets})
  if(TWOHOP_FUZZ)
    add_executable(${target}-fuzzer fuzzer.c)
    target_link_options(${target}-fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${target}-fuzzer OBJECT EXCLUDE_FROM_ALL fuzzer.c)
  endif()
  target_compile_definitions(${target}-fuzzer PRIVATE TARGET=fuzz_${target})
  target_link_libraries(${target}-fuzzer PRIVATE test_fuzz_targets twohop_container)
endforeach()
