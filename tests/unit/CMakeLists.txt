file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(unit-tests ${sources})
target_link_libraries(unit-tests PRIVATE test_documents test_store_contract test_world twohop_container twohop_host)
