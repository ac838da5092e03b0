cmake_minimum_required(VERSION 3.24)
project(credit_service C)

find_package(twohop REQUIRED)

twohop_add_module(credit
    PROTOS credit.proto
    SOURCES mapper.c scoring.c approval.c drill.c
    DESCRIPTOR module.yaml)

# The same library runs on RabbitMQ and PostgreSQL, by another descriptor.
configure_file(servers.yaml servers.yaml COPYONLY)

# A second module, which imports the first.
twohop_add_module(message_sender
    PROTOS credit.proto message_sender.proto
    SOURCES message_sender.c
    DESCRIPTOR message_sender.yaml)

# A program outside the module, which sends to it.
twohop_add_messages(credit_messages PROTOS credit.proto)
add_executable(credit-sender sender.c)
target_link_libraries(credit-sender PRIVATE credit_messages twohop::client)

enable_testing()
add_executable(credit_test credit_test.c)
target_link_libraries(credit_test PRIVATE credit twohop::testkit)
add_test(NAME credit_test COMMAND credit_test)
