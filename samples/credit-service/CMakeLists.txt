cmake_minimum_required(VERSION 3.24)
project(credit_service C)

find_package(twohop REQUIRED)

twohop_add_module(credit
    PROTOS credit.proto
    SOURCES mapper.c scoring.c approval.c drill.c
    DESCRIPTOR module.yaml)

# A program outside the module, which sends to it.
twohop_add_messages(credit_messages PROTOS credit.proto)
add_executable(credit-sender sender.c)
target_link_libraries(credit-sender PRIVATE credit_messages twohop::client)
