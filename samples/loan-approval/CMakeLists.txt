cmake_minimum_required(VERSION 3.24)
project(loan_approval C)

find_package(twohop REQUIRED)

twohop_add_module(loan
    PROTOS loan.proto
    SOURCES edi.c loans.c scoring.c
    DESCRIPTOR module.yaml)
