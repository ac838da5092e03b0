#include "components/codegen/interfaces.h"

#include <stdlib.h>

#include "components/codegen/collisions.h"
#include "components/codegen/names.h"
#include "runtime/base/hint.h"
#include "runtime/base/text.h"

/* The numbers in proto/twohop/options.proto. */
enum { FAULT_OPTION = 52001, C_NAME_OPTION = 52002, C_PREFIX_OPTION = 52001 };

typedef struct {
    const char **items;
    size_t count;
} texts;

/* What is needed to read the services of one file. */
typedef struct {
    const hop_proto_file *file;
    texts visible_messages;
    hop_arena *arena;
    hop_error *error;
} file_reader;

const hop_proto_file *hop_find_proto_file(const hop_protoc_request *request, const char *name) {
    for (size_t index = 0; index < request->n_proto_file; index++)
        if (hop_text_equals(request->proto_file[index]->name, name))
            return request->proto_file[index];
    abort();
}

void hop_add_with_imports(const hop_protoc_request *request, const hop_proto_file *file,
                          Google__Protobuf__FileDescriptorSet *files, hop_arena *arena) {
    for (size_t index = 0; index < files->n_file; index++)
        if (files->file[index] == file)
            return;
    for (size_t index = 0; index < file->n_dependency; index++)
        hop_add_with_imports(request, hop_find_proto_file(request, file->dependency[index]), files,
                             arena);
    HOP_PUSH(arena, files->file, files->n_file, (hop_proto_file *)file);
}

static const char *qualify(hop_arena *arena, const char *scope, const char *name) {
    return scope == NULL || *scope == '\0' ? name : hop_arena_printf(arena, "%s.%s", scope, name);
}

static void list_messages(file_reader *reader, const char *scope,
                          Google__Protobuf__DescriptorProto *const *messages, size_t count) {
    for (size_t index = 0; index < count; index++) {
        const char *name = qualify(reader->arena, scope, messages[index]->name);
        HOP_PUSH(reader->arena, reader->visible_messages.items, reader->visible_messages.count,
                 name);
        list_messages(reader, name, messages[index]->nested_type, messages[index]->n_nested_type);
    }
}

/* protobuf-c knows no extensions, so an option is an unknown field: a length, then the text. */
static texts read_option(const void *options, uint32_t number, hop_arena *arena) {
    const ProtobufCMessage *message = options;
    texts values = {0};
    for (size_t index = 0; message != NULL && index < message->n_unknown_fields; index++) {
        const ProtobufCMessageUnknownField *field = &message->unknown_fields[index];
        if (field->tag != number || field->wire_type != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
            continue;
        size_t length_size = 1;
        while (field->data[length_size - 1] >= 0x80)
            length_size++;
        hop_bytes text = hop_bytes_after(hop_bytes_at(field->data, field->len), length_size);
        HOP_PUSH(arena, values.items, values.count, hop_arena_text(arena, text));
    }
    return values;
}

/* The option's value, or else `name` in snake case. NULL if that is no C name. */
static const char *read_c_name(file_reader *reader, const void *options, uint32_t number,
                               const char *name) {
    texts given = read_option(options, number, reader->arena);
    const char *c_name = given.count > 0 ? given.items[0] : hop_snake_case(reader->arena, name);
    if (hop_is_c_identifier(c_name))
        return c_name;
    hop_error_set(reader->error, HOP_INVALID,
                  "\"%s\" cannot be the C name of %s. Use letters, digits and _.", c_name, name);
    return NULL;
}

static const char *resolve_fault(file_reader *reader, const char *operation, const char *fault) {
    hop_hint hint = {.wanted = fault[0] == '.' ? fault + 1 : fault};
    const char *in_package = qualify(reader->arena, reader->file->package, fault);
    for (size_t index = 0; index < reader->visible_messages.count; index++) {
        const char *name = reader->visible_messages.items[index];
        if (hop_text_equals(name, hint.wanted) || hop_text_equals(name, in_package))
            return name;
        if (!hop_text_starts_with(name, "google.protobuf."))
            hop_hint_offer(&hint, name);
    }
    hop_error_set(reader->error, HOP_INVALID,
                  "the fault \"%s\" of %s is no message of this file or its imports. %s", fault,
                  operation, hop_hint_sentence(&hint));
    return NULL;
}

static bool read_faults(file_reader *reader, const void *options,
                        hop_interface_operation *operation) {
    texts faults = read_option(options, FAULT_OPTION, reader->arena);
    for (size_t index = 0; index < faults.count; index++) {
        faults.items[index] = resolve_fault(reader, operation->name, faults.items[index]);
        if (faults.items[index] == NULL)
            return false;
    }
    operation->faults = faults.items;
    operation->fault_count = faults.count;
    return true;
}

static bool read_operation(file_reader *reader, hop_interface *interface,
                           const Google__Protobuf__MethodDescriptorProto *method) {
    if (method->client_streaming || method->server_streaming)
        return hop_error_set(reader->error, HOP_INVALID,
                             "%s.%s is a stream, but an operation takes one message. Remove "
                             "\"stream\".",
                             interface->name, method->name);
    const char *c_name = read_c_name(reader, method->options, C_NAME_OPTION, method->name);
    if (c_name == NULL)
        return false;
    bool is_one_way = hop_text_equals(method->output_type, ".twohop.OneWay");
    hop_interface_operation operation = {
        .name = method->name,
        .function = hop_arena_printf(reader->arena, "%s_%s", interface->prefix, c_name),
        .member = hop_c_member_name(reader->arena, c_name),
        .input = method->input_type + 1,
        .output = is_one_way ? NULL : method->output_type + 1,
    };
    if (!read_faults(reader, method->options, &operation))
        return false;
    HOP_PUSH(reader->arena, interface->operations, interface->operation_count, operation);
    return true;
}

static bool read_service(file_reader *reader,
                         const Google__Protobuf__ServiceDescriptorProto *service,
                         hop_interfaces *interfaces) {
    hop_interface interface = {.file = reader->file};
    interface.name = qualify(reader->arena, reader->file->package, service->name);
    interface.prefix = read_c_name(reader, service->options, C_PREFIX_OPTION, interface.name);
    if (interface.prefix == NULL)
        return false;
    for (size_t index = 0; index < service->n_method; index++)
        if (!read_operation(reader, &interface, service->method[index]))
            return false;
    HOP_PUSH(reader->arena, interfaces->items, interfaces->count, interface);
    return true;
}

static bool read_file(const hop_protoc_request *request, file_reader *reader,
                      hop_interfaces *interfaces) {
    Google__Protobuf__FileDescriptorSet visible = GOOGLE__PROTOBUF__FILE_DESCRIPTOR_SET__INIT;
    hop_add_with_imports(request, reader->file, &visible, reader->arena);
    for (size_t index = 0; index < visible.n_file; index++)
        list_messages(reader, visible.file[index]->package, visible.file[index]->message_type,
                      visible.file[index]->n_message_type);
    for (size_t index = 0; index < reader->file->n_service; index++)
        if (!read_service(reader, reader->file->service[index], interfaces))
            return hop_error_prefix(reader->error, "%s", reader->file->name);
    return true;
}

bool hop_interfaces_read(const hop_protoc_request *request, hop_arena *arena,
                         hop_interfaces *interfaces, hop_error *error) {
    *interfaces = (hop_interfaces){0};
    for (size_t index = 0; index < request->n_file_to_generate; index++) {
        file_reader reader = {.file =
                                  hop_find_proto_file(request, request->file_to_generate[index]),
                              .arena = arena,
                              .error = error};
        if (!read_file(request, &reader, interfaces))
            return false;
    }
    return hop_check_collisions(interfaces, arena, error);
}
