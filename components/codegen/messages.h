/* The C structs of the messages, which are protobuf-c's to generate. */
#pragma once

#include "components/codegen/interfaces.h"
#include "runtime/base/buffer.h"

/* Runs protoc-gen-c, and appends its packed CodeGeneratorResponse. protoc would refuse to run it on
 * a file with proto3's `optional`, though it handles them. The services are removed from `request`,
 * because its stubs do not compile for an rpc named Register or Init. */
HOP_MUST_USE bool hop_generate_messages(hop_protoc_request *request, hop_arena *arena,
                                        hop_buffer *response, hop_error *error);
