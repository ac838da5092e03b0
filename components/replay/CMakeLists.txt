add_executable(twohop-replay account.c main.c outside.c ../container/library.c)
target_link_libraries(twohop-replay PRIVATE twohop_container ${CMAKE_DL_LIBS})
set_target_properties(twohop-replay PROPERTIES
    ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TWOHOP_HELPER_DIR})
install(TARGETS twohop-replay DESTINATION ${TWOHOP_HELPER_DIR})
