# twohop_add_module(NAME PROTOS file... SOURCES file... [DESCRIPTOR file] [IMPORT_DIRS dir...])
#   Makes the library target NAME, with libNAME.so and a copy of the descriptor in the current
#   build directory.
#
# twohop_add_messages(NAME PROTOS file... [IMPORT_DIRS dir...])
#   Makes a static library of the messages alone, for a program that uses twohop::client.
#
# A .proto file is imported and included by its path below the first of IMPORT_DIRS that holds it,
# else below the current source directory, else by its bare name.

cmake_policy(PUSH)
cmake_policy(VERSION 3.24)
find_program(TWOHOP_PROTOC protoc REQUIRED)

# Sets `root` to the directory that `proto` is imported from.
function(_twohop_find_root proto)
    cmake_path(GET proto PARENT_PATH own_directory)
    foreach(candidate IN LISTS ARGN CMAKE_CURRENT_SOURCE_DIR own_directory)
        cmake_path(IS_PREFIX candidate "${proto}" NORMALIZE is_below)
        if(is_below)
            set(root "${candidate}" PARENT_SCOPE)
            return()
        endif()
    endforeach()
endfunction()

function(_twohop_make_absolute list_name)
    set(absolute_paths)
    foreach(path IN LISTS ${list_name})
        get_filename_component(path "${path}" ABSOLUTE)
        list(APPEND absolute_paths "${path}")
    endforeach()
    set(${list_name} "${absolute_paths}" PARENT_SCOPE)
endfunction()

# Runs protoc for `target`, and adds the generated files whose names match `wanted` to it.
function(_twohop_generate target protos roots wanted)
    _twohop_make_absolute(protos)
    _twohop_make_absolute(roots)
    set(directory "${CMAKE_CURRENT_BINARY_DIR}/${target}.generated")
    set(import_dirs ${roots})
    set(names)
    set(outputs)
    foreach(proto IN LISTS protos)
        _twohop_find_root("${proto}" ${import_dirs})
        list(APPEND roots "${root}")
        file(RELATIVE_PATH name "${root}" "${proto}")
        list(APPEND names "${name}")
        string(REGEX REPLACE "\\.proto$" "" stem "${directory}/${name}")
        list(APPEND outputs "${stem}.pb-c.c" "${stem}.pb-c.h" "${stem}.hop.c" "${stem}.hop.h")
    endforeach()
    get_property(own_protos GLOBAL PROPERTY TWOHOP_PROTO_DIR)
    list(APPEND roots "${own_protos}")
    list(REMOVE_DUPLICATES roots)
    list(TRANSFORM roots PREPEND "-I")

    file(MAKE_DIRECTORY "${directory}")
    add_custom_command(
        OUTPUT ${outputs}
        COMMAND "${TWOHOP_PROTOC}" ${roots} "--twohop_out=${directory}"
                "--plugin=protoc-gen-twohop=$<TARGET_FILE:twohop::protoc-gen-twohop>" ${names}
        DEPENDS ${protos} twohop::protoc-gen-twohop
        COMMENT "Generating C for ${target}"
        VERBATIM)
    list(FILTER outputs INCLUDE REGEX "${wanted}")
    target_sources(${target} PRIVATE ${outputs})
    target_include_directories(${target} PUBLIC "${directory}")
    target_link_libraries(${target} PUBLIC twohop::component twohop::stage twohop::types)
    target_compile_features(${target} PUBLIC c_std_11)
endfunction()

function(_twohop_copy_descriptor target descriptor)
    _twohop_make_absolute(descriptor)
    cmake_path(GET descriptor FILENAME name)
    set(copy "${CMAKE_CURRENT_BINARY_DIR}/${name}")
    if(NOT copy STREQUAL descriptor)
        add_custom_command(OUTPUT "${copy}" DEPENDS "${descriptor}" VERBATIM
                           COMMAND "${CMAKE_COMMAND}" -E copy "${descriptor}" "${copy}")
        target_sources(${target} PRIVATE "${copy}")
    endif()
endfunction()

function(twohop_add_module name)
    cmake_parse_arguments(PARSE_ARGV 1 module "" "DESCRIPTOR" "PROTOS;SOURCES;IMPORT_DIRS")
    if(module_UNPARSED_ARGUMENTS OR NOT module_PROTOS OR NOT module_SOURCES)
        message(FATAL_ERROR "Write: twohop_add_module(NAME PROTOS file... SOURCES file... "
                            "DESCRIPTOR module.yaml [IMPORT_DIRS dir...])")
    endif()
    add_library(${name} SHARED ${module_SOURCES})
    _twohop_generate(${name} "${module_PROTOS}" "${module_IMPORT_DIRS}" ".")
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    # Lines and callers for backtraces, and errors for a wrong type or a dropped status.
    target_compile_options(${name} PRIVATE -g -fno-optimize-sibling-calls
        "$<$<COMPILE_LANGUAGE:C>:-Werror=incompatible-pointer-types;-Werror=unused-result>"
        "$<$<COMPILE_LANGUAGE:C>:-Werror=implicit-function-declaration;-Werror=return-type>")
    # The build id is what a failed event shows. The module's own functions win over the C library's.
    target_link_options(${name} PRIVATE LINKER:--build-id LINKER:-Bsymbolic-functions)
    if(module_DESCRIPTOR)
        _twohop_copy_descriptor(${name} "${module_DESCRIPTOR}")
    endif()
endfunction()

function(twohop_add_messages name)
    cmake_parse_arguments(PARSE_ARGV 1 messages "" "" "PROTOS;IMPORT_DIRS")
    if(messages_UNPARSED_ARGUMENTS OR NOT messages_PROTOS)
        message(FATAL_ERROR "Write: twohop_add_messages(NAME PROTOS file... [IMPORT_DIRS dir...])")
    endif()
    add_library(${name} STATIC)
    _twohop_generate(${name} "${messages_PROTOS}" "${messages_IMPORT_DIRS}" "\\.pb-c\\.[ch]$")
endfunction()

cmake_policy(POP)
