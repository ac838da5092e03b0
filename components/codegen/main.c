/* protoc-gen-twohop: for NAME.proto it writes NAME.pb-c.h and .c, and NAME.hop.h and .c. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "components/codegen/messages.h"
#include "components/codegen/names.h"
#include "components/codegen/output.h"
#include "runtime/base/stream.h"

typedef Google__Protobuf__Compiler__CodeGeneratorResponse protoc_response;

static void add_file(protoc_response *response, const hop_proto_file *source, const char *extension,
                     char *content, hop_arena *arena) {
    Google__Protobuf__Compiler__CodeGeneratorResponse__File *file = hop_arena_message(
        arena, &google__protobuf__compiler__code_generator_response__file__descriptor);
    file->name = hop_arena_printf(arena, "%s%s", hop_file_stem(arena, source->name), extension);
    file->content = content;
    HOP_PUSH(arena, response->file, response->n_file, file);
}

static bool generate_services(const hop_protoc_request *request, protoc_response *response,
                              hop_arena *arena, hop_error *error) {
    hop_interfaces interfaces;
    if (!hop_interfaces_read(request, arena, &interfaces, error))
        return false;
    for (size_t index = 0; index < request->n_file_to_generate; index++) {
        const hop_proto_file *file = hop_find_proto_file(request, request->file_to_generate[index]);
        add_file(response, file, ".hop.h", hop_generate_header(file, &interfaces, arena), arena);
        add_file(response, file, ".hop.c", hop_generate_source(request, file, &interfaces, arena),
                 arena);
    }
    return true;
}

/* Packed responses, end to end, read as one. */
static void respond(hop_protoc_request *request, hop_buffer *output, hop_arena *arena) {
    protoc_response response = GOOGLE__PROTOBUF__COMPILER__CODE_GENERATOR_RESPONSE__INIT;
    response.has_supported_features = true;
    response.supported_features =
        GOOGLE__PROTOBUF__COMPILER__CODE_GENERATOR_RESPONSE__FEATURE__FEATURE_PROTO3_OPTIONAL;
    hop_error error;
    if (!generate_services(request, &response, arena, &error) ||
        !hop_generate_messages(request, arena, output, &error))
        response.error = error.text;
    hop_buffer_append_message(output, &response.base);
}

static hop_protoc_request *read_request(hop_arena *arena) {
    hop_buffer input = {0};
    hop_protoc_request *request = NULL;
    if (!isatty(STDIN_FILENO) && hop_stream_read_all(STDIN_FILENO, SIZE_MAX, &input))
        request =
            hop_arena_unpack(arena, &google__protobuf__compiler__code_generator_request__descriptor,
                             hop_buffer_bytes(&input));
    hop_buffer_free(&input);
    return request;
}

int main(void) {
    hop_arena arena = {0};
    hop_buffer output = {0};
    hop_protoc_request *request = read_request(&arena);
    if (request != NULL)
        respond(request, &output, &arena);
    else
        fputs("protoc-gen-twohop is a plugin for protoc. twohop_add_module runs it.\n", stderr);
    bool is_done =
        request != NULL && hop_stream_write_all(STDOUT_FILENO, hop_buffer_bytes(&output));
    hop_buffer_free(&output);
    hop_arena_free(&arena);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
