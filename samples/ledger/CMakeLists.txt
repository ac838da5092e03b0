cmake_minimum_required(VERSION 3.24)
project(ledger C)

find_package(twohop REQUIRED)
find_package(PostgreSQL REQUIRED)

twohop_add_module(ledger PROTOS ledger.proto SOURCES teller.c DESCRIPTOR module.yaml)
target_link_libraries(ledger PRIVATE PostgreSQL::PostgreSQL)
