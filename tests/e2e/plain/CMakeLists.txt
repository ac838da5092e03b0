# valgrind cannot run what AddressSanitizer has built, so its test has the replay program and the
# probe built once more, without the sanitizers.

# Adds the sources of other targets to `target`.
function(recompile_plainly target)
    foreach(original IN LISTS ARGN)
        get_target_property(sources ${original} SOURCES)
        get_target_property(directory ${original} SOURCE_DIR)
        list(FILTER sources INCLUDE REGEX "\\.c$")
        list(TRANSFORM sources PREPEND ${directory}/ REGEX "^[^/]")
        target_sources(${target} PRIVATE ${sources})
        target_include_directories(${target} SYSTEM PRIVATE
            $<TARGET_PROPERTY:${original},INCLUDE_DIRECTORIES>)
        add_dependencies(${target} ${original})
    endforeach()
    target_link_libraries(${target} PRIVATE twohop_internal PkgConfig::protobuf_c ${CMAKE_DL_LIBS})
    target_compile_options(${target} PRIVATE -fno-sanitize=all)
    target_link_options(${target} PRIVATE -fno-sanitize=all)
    # clang-tidy misjudges each va_list of a file that it is given twice.
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

add_executable(plain-replay)
recompile_plainly(plain-replay
    twohop-replay twohop_container twohop_payload twohop_formats twohop_base)
set_target_properties(plain-replay PROPERTIES ENABLE_EXPORTS ON)

add_library(plain-probe MODULE)
recompile_plainly(plain-probe probe twohop_types)
