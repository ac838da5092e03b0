#include "bindings/http/openapi.h"

#include "bindings/http/exchange.h"
#include "bindings/http/openapi_types.h"
#include "runtime/base/bounds.h"
#include "runtime/schema/document.h"

#include <stdlib.h>

static json_t *describe_type(hop_openapi_types *types, const hop_type *type) {
    return hop_openapi_type(types, hop_type_layout(type)->name);
}

static json_t *describe_content(hop_openapi_types *types, const hop_type *type) {
    if (hop_layout_is_document(hop_type_layout(type)))
        return json_pack("{s:{}}", "*/*");
    return json_pack("{s:{s:o}, s:{}}", HOP_JSON_TYPE, "schema", describe_type(types, type),
                     HOP_PROTOBUF_TYPE);
}

static json_t *describe_response(const char *description, const char *media_type, json_t *schema) {
    return json_pack("{s:s, s:{s:{s:o}}}", "description", description, "content", media_type,
                     "schema", schema);
}

static json_t *refer_to_problem(void) {
    return json_pack("{s:s}", "$ref", "#/components/schemas/twohop-problem");
}

static json_t *describe_faults(hop_openapi_types *types, const hop_operation_type *operation) {
    json_t *choices = json_array();
    for (size_t index = 0; index < operation->fault_count; index++) {
        const hop_type *fault = operation->faults[index];
        json_array_append_new(choices, json_pack("{s:{s:{s:s}, s:o}}", "properties", "fault_type",
                                                 "const", hop_type_layout(fault)->name, "fault",
                                                 describe_type(types, fault)));
    }
    return describe_response(
        "A fault that the operation declares.", HOP_PROBLEM_TYPE,
        json_pack("{s:[o, {s:o}]}", "allOf", refer_to_problem(), "oneOf", choices));
}

static json_t *describe_responses(hop_openapi_types *types, const hop_operation_type *operation) {
    json_t *responses = json_object();
    if (operation->is_one_way)
        json_object_set_new(responses, "202",
                            describe_response("The message is stored.", HOP_JSON_TYPE,
                                              json_pack("{s:s, s:{s:{s:s}}}", "type", "object",
                                                        "properties", "id", "type", "string")));
    else
        json_object_set_new(responses, "200",
                            json_pack("{s:s, s:o}", "description", "The answer.", "content",
                                      describe_content(types, operation->output)));
    if (!operation->is_one_way && operation->fault_count > 0)
        json_object_set_new(responses, "422", describe_faults(types, operation));
    json_object_set_new(responses, "default",
                        describe_response("A wrong request, or a failure. A 503 has Retry-After.",
                                          HOP_PROBLEM_TYPE, refer_to_problem()));
    return responses;
}

static json_t *describe_key(void) {
    return json_pack("{s:s, s:s, s:s, s:{s:s, s:i}}", "name", "Idempotency-Key", "in", "header",
                     "description", "Makes the request take effect once, for 24 hours.", "schema",
                     "type", "string", "maxLength", HOP_MAX_KEY_LENGTH);
}

static void add_export(hop_openapi_types *types, const hop_destination_model *export, json_t *paths,
                       hop_arena *arena) {
    for (size_t index = 0; export->http_path != NULL && index < export->operation_count; index++) {
        const hop_operation_type *operation = export->operations[index];
        json_t *post = json_pack(
            "{s:s++, s:[s], s:[o], s:{s:b, s:o}, s:o}", "operationId", export->short_name, "_",
            operation->name, "tags", export->short_name, "parameters", describe_key(),
            "requestBody", "required", true, "content", describe_content(types, operation->input),
            "responses", describe_responses(types, operation));
        json_object_set_new(paths,
                            hop_arena_printf(arena, "%s/%s", export->http_path, operation->name),
                            json_pack("{s:o}", "post", post));
    }
}

static json_t *describe_problem(void) {
    return json_pack("{s:s, s:{s:{s:s}, s:{s:s}, s:{s:s}, s:{s:s}}}", "type", "object",
                     "properties", "title", "type", "string", "status", "type", "integer", "detail",
                     "type", "string", "id", "type", "string");
}

static void require_token(json_t *document) {
    json_object_set_new(json_object_get(document, "components"), "securitySchemes",
                        json_pack("{s:{s:s, s:s}}", "token", "type", "http", "scheme", "bearer"));
    json_object_set_new(document, "security", json_pack("[{s:[]}]", "token"));
}

char *hop_openapi_document(const hop_assembly *assembly, hop_arena *arena) {
    hop_arena scratch = {0};
    hop_openapi_types types = {
        .files = hop_arena_unpack(&scratch, &google__protobuf__file_descriptor_set__descriptor,
                                  assembly->descriptor_set),
        .schemas = json_pack("{s:o}", "twohop-problem", describe_problem())};
    json_t *paths = json_object();
    for (size_t index = assembly->first_export; index < assembly->destination_count; index++)
        add_export(&types, &assembly->destinations[index], paths, &scratch);
    hop_arena_free(&scratch);

    json_t *document = json_pack("{s:s, s:{s:s, s:s}, s:o, s:{s:o}}", "openapi", "3.1.0", "info",
                                 "title", assembly->module, "version", "1", "paths", paths,
                                 "components", "schemas", types.schemas);
    if (assembly->listen.tokens.count > 0)
        require_token(document);
    char *dumped = json_dumps(document, JSON_INDENT(2));
    char *text = hop_arena_printf(arena, "%s\n", dumped);
    free(dumped);
    json_decref(document);
    return text;
}
