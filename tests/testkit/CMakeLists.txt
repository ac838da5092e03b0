# A program of its own, since the kit brings its own container, and is met only as authors meet it.
add_executable(testkit-tests testkit_test.c)
target_link_libraries(testkit-tests PRIVATE sql_probe twohop::testkit test_processes)
target_compile_definitions(testkit-tests PRIVATE SAMPLES_DIR="${PROJECT_BINARY_DIR}/samples")
add_dependencies(testkit-tests credit_test decisions_test loan_test)
