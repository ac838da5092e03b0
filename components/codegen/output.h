/* The two files that are generated for each .proto file. Each result is in `arena`. */
#pragma once

#include "components/codegen/interfaces.h"

/* header.c: NAME.hop.h, with the typed references, handlers and calls of the file's services. */
char *hop_generate_header(const hop_proto_file *file, const hop_interfaces *interfaces,
                          hop_arena *arena);

/* source.c: NAME.hop.c, which describes those services, and the file itself, to a worker. */
char *hop_generate_source(const hop_protoc_request *request, const hop_proto_file *file,
                          const hop_interfaces *interfaces, hop_arena *arena);
