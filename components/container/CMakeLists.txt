# An object library, so that every public function reaches the program that modules call into.
add_library(twohop_container OBJECT
    call.c callback.c catalogue.c container.c context.c delivery.c enlistment.c import_call.c
    instance.c message_text.c observing.c opening.c parts.c pipeline_call.c reply.c request.c
    result.c send.c)
target_link_libraries(twohop_container PUBLIC twohop_component twohop_payload twohop_formats)
# It knows the structs of twohop.Stage, whose code is each module's own, and the header of libpq.
target_include_directories(twohop_container SYSTEM PRIVATE
    $<TARGET_PROPERTY:PkgConfig::pq,INTERFACE_INCLUDE_DIRECTORIES>
    $<TARGET_PROPERTY:twohop_stage,INTERFACE_INCLUDE_DIRECTORIES>)
add_dependencies(twohop_container twohop_stage)

# libbacktrace comes with gcc, in a folder that other compilers do not search.
find_program(TWOHOP_GCC gcc REQUIRED)
execute_process(COMMAND ${TWOHOP_GCC} -print-file-name=include OUTPUT_VARIABLE gcc_headers
                OUTPUT_STRIP_TRAILING_WHITESPACE)
configure_file(${gcc_headers}/backtrace.h from_gcc/backtrace.h COPYONLY)

add_executable(twohop-worker last_words.c library.c main.c worker_process.c)
target_include_directories(twohop-worker SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/from_gcc)
target_link_libraries(twohop-worker PRIVATE twohop_container backtrace ${CMAKE_DL_LIBS})
target_link_options(twohop-worker PRIVATE LINKER:--exclude-libs,libbacktrace.a)
set_target_properties(twohop-worker PROPERTIES
    ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TWOHOP_HELPER_DIR})
install(TARGETS twohop-worker DESTINATION ${TWOHOP_HELPER_DIR})
