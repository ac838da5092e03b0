cmake_minimum_required(VERSION 3.24)
project(credit_decisions C)

find_package(twohop REQUIRED)

twohop_add_module(decisions
    PROTOS decisions.proto
    SOURCES decider.c auditor.c
    DESCRIPTOR module.yaml)

# A program outside the module, which consumes from it.
twohop_add_messages(decisions_messages PROTOS decisions.proto)
add_executable(credit-payer payer.c)
target_link_libraries(credit-payer PRIVATE decisions_messages twohop::client)

enable_testing()
add_executable(decisions_test decisions_test.c)
target_link_libraries(decisions_test PRIVATE decisions twohop::testkit)
add_test(NAME decisions_test COMMAND decisions_test)
