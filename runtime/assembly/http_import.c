/* How an import's operations map to the requests of an HTTP API. A URL or a header may hold a
 * secret, so no finding quotes one. */
#include "runtime/assembly/reader.h"
#include "runtime/base/hint.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
#include "runtime/schema/service.h"
#include "runtime/schema/template.h"
#include "runtime/schema/wire_headers.h"

#include <ctype.h>

typedef Twohop__Worker__Import__Http__Operation mapping;

static bool fits_in_url(const char *text) {
    while (isgraph((unsigned char)*text) && *text != '#')
        text++;
    return *text == '\0';
}

static char *read_url(hop_findings *findings, const hop_node *node) {
    const char *url = hop_read_text(findings, node, "http");
    if (url == NULL)
        return NULL;
    bool has_scheme = hop_text_starts_with(url, "http://") || hop_text_starts_with(url, "https://");
    if (!has_scheme || strchr("/:", strstr(url, "//")[2]) != NULL || !fits_in_url(url) ||
        strchr(url, '?') != NULL) {
        hop_findings_add(findings, node->place,
                         "http takes a URL with no query. Write one like https://pay.example/api.");
        return NULL;
    }
    size_t length = strlen(url);
    return hop_arena_text(findings->arena, hop_bytes_at(url, length - (url[length - 1] == '/')));
}

static void read_headers(hop_findings *findings, const hop_node *node, mapping *operation) {
    const hop_node *map = hop_read_map(findings, node, "headers", NULL);
    for (size_t index = 0; map != NULL && index < map->child_count; index++) {
        hop_pair entry = map->children[index];
        hop_header_field header = {entry.key->text,
                                   hop_read_text(findings, entry.value, "a header")};
        hop_error error;
        if (header.value != NULL && !hop_header_check(header, &error))
            hop_findings_add(findings, entry.key->place, "%s.", error.text);
        HOP_PUSH(findings->arena, operation->headers, operation->n_headers,
                 hop_header_to_wire(header, findings->arena));
    }
}

static char *read_template(hop_findings *findings, const hop_node *node, const char *what,
                           const hop_type *input) {
    const char *text = hop_read_text(findings, node, what);
    hop_error error;
    if (text != NULL && !hop_template_check(text, input, findings->arena, &error))
        hop_findings_add(findings, node->place, "%s: %s", what, error.text);
    return (char *)text;
}

static void read_path(hop_findings *findings, const hop_node *node, const hop_type *input,
                      mapping *operation) {
    operation->path = node == NULL ? hop_arena_printf(findings->arena, "/%s", operation->name)
                                   : read_template(findings, node, "path", input);
    if (node != NULL && operation->path != NULL &&
        (operation->path[0] != '/' || !fits_in_url(operation->path)))
        hop_findings_add(findings, node->place,
                         "path: begin it with /, and write a space or a # as %%20 or %%23.");
}

static void read_query(hop_findings *findings, const hop_node *node, const hop_type *input,
                       mapping *operation) {
    const hop_node *map = hop_read_map(findings, node, "query", NULL);
    for (size_t index = 0; map != NULL && index < map->child_count; index++) {
        hop_pair entry = map->children[index];
        const char *what = hop_arena_printf(findings->arena, "parameter \"%s\"", entry.key->text);
        hop_header_field parameter = {entry.key->text,
                                      read_template(findings, entry.value, what, input)};
        HOP_PUSH(findings->arena, operation->query, operation->n_query,
                 hop_header_to_wire(parameter, findings->arena));
    }
}

static void check_declared(hop_findings *findings, const hop_node *node, const char *fault,
                           const hop_operation_type *type) {
    hop_hint hint = {.wanted = fault};
    for (size_t index = 0; index < type->fault_count; index++)
        hop_hint_offer(&hint, hop_type_layout(type->faults[index])->name);
    if (type->is_one_way)
        hop_findings_add(findings, node->place,
                         "%s is one-way, so nobody could be told of a fault. Remove it.",
                         type->name);
    else if (hop_operation_fault(type, fault) == NULL)
        hop_findings_add(
            findings, node->place,
            "%s does not declare the fault \"%s\". Its (twohop.fault) options name: %s.",
            type->name, fault, hop_hint_names(&hint));
}

static void read_faults(hop_findings *findings, const hop_node *node,
                        const hop_operation_type *type, mapping *operation) {
    const hop_node *map = hop_read_map(findings, node, "faults", NULL);
    for (size_t index = 0; map != NULL && index < map->child_count; index++) {
        hop_pair entry = map->children[index];
        uint64_t status = 0;
        hop_error error;
        if (!hop_parse_count(entry.key->text, 300, 599, &status, &error))
            hop_findings_add(findings, entry.key->place, "a fault's status: %s.", error.text);
        Twohop__Worker__Import__Http__Fault *fault =
            hop_arena_message(findings->arena, &twohop__worker__import__http__fault__descriptor);
        fault->status = (uint32_t)status;
        fault->type = (char *)hop_read_text(findings, entry.value, "a fault");
        if (fault->type != NULL)
            check_declared(findings, entry.value, fault->type, type);
        HOP_PUSH(findings->arena, operation->faults, operation->n_faults, fault);
    }
}

static mapping *read_operation(hop_findings *findings, const hop_node *import,
                               const hop_operation_type *type) {
    const hop_node *map =
        hop_read_map(findings, hop_node_get(hop_node_get(import, "operations"), type->name),
                     type->name, HOP_WORDS("method", "path", "query", "headers", "faults"));
    mapping *operation =
        hop_arena_message(findings->arena, &twohop__worker__import__http__operation__descriptor);
    operation->name = (char *)type->name;
    const char *const *methods = HOP_WORDS("POST", "GET", "PUT", "PATCH", "DELETE");
    operation->method = (char *)methods[hop_setting_choice(findings, map, "method", methods)];
    read_path(findings, hop_node_get(map, "path"), type->input, operation);
    read_query(findings, hop_node_get(map, "query"), type->input, operation);
    /* The first header of a name is the one that is sent. */
    read_headers(findings, hop_node_get(map, "headers"), operation);
    read_headers(findings, hop_node_get(import, "headers"), operation);
    read_faults(findings, hop_node_get(map, "faults"), type, operation);
    return operation;
}

Twohop__Worker__Import__Http *hop_read_http_import(hop_findings *findings, const hop_node *map,
                                                   const hop_service_type *service) {
    Twohop__Worker__Import__Http *http =
        hop_arena_message(findings->arena, &twohop__worker__import__http__descriptor);
    http->url = read_url(findings, hop_node_get(map, "http"));
    http->ca_file = hop_setting_file(findings, map, "ca_file");
    if (service == NULL)
        return http;

    const hop_node *listed =
        hop_read_map(findings, hop_node_get(map, "operations"), "operations", NULL);
    for (size_t index = 0; listed != NULL && index < listed->child_count; index++) {
        const hop_node *name = listed->children[index].key;
        hop_error error;
        if (hop_service_find(service, name->text, &error) == NULL)
            hop_findings_add(findings, name->place, "%s", error.text);
    }
    for (size_t index = 0; index < service->operation_count; index++)
        HOP_PUSH(findings->arena, http->operations, http->n_operations,
                 read_operation(findings, map, &service->operations[index]));
    return http;
}
