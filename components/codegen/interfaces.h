/* The services of protoc's request, with their C names settled. */
#pragma once

#include "google/protobuf/compiler/plugin.pb-c.h"
#include "runtime/base/arena.h"
#include "runtime/base/error.h"

typedef Google__Protobuf__Compiler__CodeGeneratorRequest hop_protoc_request;
typedef Google__Protobuf__FileDescriptorProto hop_proto_file;

/* Message types are given by their full names. */
typedef struct {
    const char *name;
    const char *function; /* credit_scoring_score */
    const char *member;   /* score */
    const char *input;
    const char *output; /* NULL if it is one-way. */
    const char **faults;
    size_t fault_count;
} hop_interface_operation;

typedef struct {
    const hop_proto_file *file;
    const char *name;   /* credit.Scoring */
    const char *prefix; /* credit_scoring */
    hop_interface_operation *operations;
    size_t operation_count;
} hop_interface;

typedef struct {
    hop_interface *items;
    size_t count;
} hop_interfaces;

/* Reads the services of the files that are to be generated. Sets HOP_INVALID for what twohop cannot
 * serve: a stream, a fault that is no message, or two things with one C name. */
HOP_MUST_USE bool hop_interfaces_read(const hop_protoc_request *request, hop_arena *arena,
                                      hop_interfaces *interfaces, hop_error *error);

/* protoc sends every file that it names. */
HOP_NEVER_NULL const hop_proto_file *hop_find_proto_file(const hop_protoc_request *request,
                                                         const char *name);

/* Appends `file` to `files` after all that it imports, leaving out those that are there already. */
void hop_add_with_imports(const hop_protoc_request *request, const hop_proto_file *file,
                          Google__Protobuf__FileDescriptorSet *files, hop_arena *arena);
