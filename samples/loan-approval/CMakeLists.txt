cmake_minimum_required(VERSION 3.24)
project(loan_approval C)

find_package(twohop REQUIRED)

twohop_add_module(loan
    PROTOS loan.proto
    SOURCES edi.c loans.c scoring.c
    DESCRIPTOR module.yaml)

enable_testing()
add_executable(loan_test loan_test.c)
target_link_libraries(loan_test PRIVATE loan twohop::testkit)
add_test(NAME loan_test COMMAND loan_test)
