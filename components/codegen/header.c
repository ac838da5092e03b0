/* NAME.hop.h */
#include "components/codegen/names.h"
#include "components/codegen/output.h"
#include "runtime/base/buffer.h"

/* What the functions of one operation are made from. */
typedef struct {
    const char *prefix;
    const char *function;
    size_t index;
    const char *input;
    const char *output;
} signature;

static void write_reference(hop_buffer *text, const hop_interface *interface, hop_arena *arena) {
    hop_buffer_printf(text,
                      "typedef struct {\n"
                      "    hop_reference base;\n"
                      "} %s_ref;\n\n"
                      "#define %s_REF(name) {{sizeof(hop_reference), name, &hop_service_%s}}\n\n",
                      interface->prefix, hop_upper_case(arena, interface->prefix),
                      interface->prefix);
}

static void write_handlers(hop_buffer *text, const hop_interface *interface, hop_arena *arena) {
    hop_buffer_printf(text, "typedef struct {\n    hop_handlers hop_base;\n");
    for (size_t index = 0; index < interface->operation_count; index++) {
        const hop_interface_operation *operation = &interface->operations[index];
        hop_buffer_printf(text, "    hop_status (*%s)(hop_ctx *ctx, const %s *input);\n",
                          operation->member, hop_c_type_name(arena, operation->input));
    }
    hop_buffer_printf(text,
                      "} hop_handlers_%s;\n\n"
                      "#define %s_SERVICE(...) \\\n"
                      "    (&(const hop_handlers_%s){.hop_base = {&hop_service_%s}, "
                      "__VA_ARGS__}.hop_base)\n\n",
                      interface->prefix, hop_upper_case(arena, interface->prefix),
                      interface->prefix, interface->prefix);
}

static void write_unanswered_call(hop_buffer *text, signature call, const char *suffix,
                                  const char *style, bool has_options) {
    hop_buffer_printf(text,
                      "HOP_MUST_USE static inline hop_status %s%s(\n"
                      "    hop_ctx *ctx, const %s_ref *reference, const %s *input%s) {\n"
                      "    return hop_call(ctx, &reference->base, %zu, %s, input, %s, NULL);\n"
                      "}\n\n",
                      call.function, suffix, call.prefix, call.input,
                      has_options ? ",\n    const hop_send_options *options" : "", call.index,
                      style, has_options ? "options" : "NULL");
}

static void write_two_way_call(hop_buffer *text, signature call, const char *suffix,
                               const char *style) {
    hop_buffer_printf(
        text,
        "HOP_MUST_USE static inline hop_status %s%s(\n"
        "    hop_ctx *ctx, const %s_ref *reference, const %s *input, %s **output) {\n"
        "    void *answer = NULL;\n"
        "    hop_status status = hop_call(ctx, &reference->base, %zu, %s, input, NULL, &answer);\n"
        "    if (output != NULL)\n"
        "        *output = answer;\n"
        "    return status;\n"
        "}\n\n",
        call.function, suffix, call.prefix, call.input, call.output, call.index, style);
}

static void write_deferred_call(hop_buffer *text, signature call) {
    hop_buffer_printf(text,
                      "HOP_MUST_USE static inline hop_status %s_defer(\n"
                      "    hop_ctx *ctx, const %s_ref *reference, const %s *input, hop_ticket "
                      "*ticket) {\n"
                      "    return hop_defer(ctx, &reference->base, %zu, input, ticket);\n"
                      "}\n\n",
                      call.function, call.prefix, call.input, call.index);
    hop_buffer_printf(text,
                      "HOP_MUST_USE static inline hop_status %s_wait(\n"
                      "    hop_ctx *ctx, hop_ticket ticket, %s **output) {\n"
                      "    void *answer = NULL;\n"
                      "    hop_status status = hop_wait(ctx, ticket, &hop_service_%s, %zu, "
                      "&answer);\n"
                      "    if (output != NULL)\n"
                      "        *output = answer;\n"
                      "    return status;\n"
                      "}\n\n",
                      call.function, call.output, call.prefix, call.index);
}

/* The last member is there only so that the compiler checks the reference's type. */
static void write_callback(hop_buffer *text, signature call, hop_arena *arena) {
    hop_buffer_printf(text,
                      "typedef struct {\n"
                      "    hop_callback hop_base;\n"
                      "    hop_status (*handler)(hop_ctx *ctx, hop_status status, const %s "
                      "*answer);\n"
                      "    const %s_ref *reference;\n"
                      "} hop_callback_%s;\n\n",
                      call.output, call.prefix, call.function);
    hop_buffer_printf(text,
                      "static inline hop_status hop_call_back_%s(\n"
                      "    const hop_callback *callback, hop_ctx *ctx, hop_status status, const "
                      "void *answer) {\n"
                      "    return ((const hop_callback_%s *)callback)->handler(ctx, status, "
                      "answer);\n"
                      "}\n\n",
                      call.function, call.function);
    hop_buffer_printf(text,
                      "#define %s_CALLBACK(reference, handler) \\\n"
                      "    (&(const hop_callback_%s){{sizeof(hop_callback), &(reference)->base, "
                      "%zu, \\\n"
                      "        hop_call_back_%s}, handler, reference}.hop_base)\n\n",
                      hop_upper_case(arena, call.function), call.function, call.index,
                      call.function);
}

static void write_reply(hop_buffer *text, signature call) {
    hop_buffer_printf(text,
                      "HOP_MUST_USE static inline hop_status %s_reply(hop_ctx *ctx, const %s "
                      "*answer) {\n"
                      "    return hop_reply(ctx, answer);\n"
                      "}\n\n",
                      call.function, call.output);
}

static void write_calls(hop_buffer *text, const hop_interface *interface, size_t index,
                        hop_arena *arena) {
    const hop_interface_operation *operation = &interface->operations[index];
    signature call = {.prefix = interface->prefix,
                      .function = operation->function,
                      .index = index,
                      .input = hop_c_type_name(arena, operation->input)};
    if (operation->output == NULL) {
        write_unanswered_call(text, call, "", "HOP_CALL_AS_WIRED", false);
        write_unanswered_call(text, call, "_sync", "HOP_CALL_SYNC", false);
        write_unanswered_call(text, call, "_async", "HOP_CALL_ASYNC", true);
        return;
    }
    call.output = hop_c_type_name(arena, operation->output);
    write_two_way_call(text, call, "", "HOP_CALL_AS_WIRED");
    write_two_way_call(text, call, "_sync", "HOP_CALL_SYNC");
    write_deferred_call(text, call);
    write_unanswered_call(text, call, "_with_callback", "HOP_CALL_WITH_CALLBACK", true);
    write_callback(text, call, arena);
    write_reply(text, call);
}

static void write_interface(hop_buffer *text, const hop_interface *interface, hop_arena *arena) {
    hop_buffer_printf(text, "/* ---- %s */\n\nextern const hop_service hop_service_%s;\n\n",
                      interface->name, interface->prefix);
    write_reference(text, interface, arena);
    write_handlers(text, interface, arena);
    for (size_t index = 0; index < interface->operation_count; index++)
        write_calls(text, interface, index, arena);
}

char *hop_generate_header(const hop_proto_file *file, const hop_interfaces *interfaces,
                          hop_arena *arena) {
    hop_buffer text = {0};
    hop_buffer_printf(&text,
                      "/* Generated by twohop from %s. Do not edit. */\n"
                      "#pragma once\n\n"
                      "#include <twohop/generated.h>\n\n"
                      "#include \"%s.pb-c.h\"\n\n",
                      file->name, hop_file_stem(arena, file->name));
    for (size_t index = 0; index < interfaces->count; index++)
        if (interfaces->items[index].file == file)
            write_interface(&text, &interfaces->items[index], arena);
    return hop_buffer_move_text(&text, arena);
}
