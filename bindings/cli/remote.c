#include "bindings/cli/remote.h"

#include "runtime/base/headers.h"
#include "runtime/base/stream.h"
#include "runtime/base/text.h"
#include "runtime/schema/service.h"

static bool read_key(const hop_command_line *line, hop_option option, const char **key,
                     hop_error *error) {
    const char *path = hop_option_value(line, option);
    if (path == NULL)
        return true;
    /* The path is not quoted, as somebody may have put the key itself there. */
    *key = hop_read_text_file(path, line->arena, error);
    return *key != NULL ||
           hop_error_set(error, HOP_USAGE,
                         "%s names no file that can be read. Name one that \"twohop "
                         "keygen\" has written",
                         hop_option_name(option));
}

static bool read_headers(hop_remote *remote, const hop_words *given, hop_error *error) {
    remote->headers = HOP_NEW_ARRAY(remote->arena, const char *, 2 * given->count + 1);
    for (size_t index = 0; index < given->count; index++) {
        char *value = hop_arena_printf(remote->arena, "%s", given->items[index]);
        remote->headers[2 * index] = strsep(&value, ":=");
        if (value == NULL)
            return hop_error_set(error, HOP_USAGE, "--header takes 'NAME: VALUE'");
        remote->headers[2 * index + 1] = value + strspn(value, " ");
    }
    if (hop_headers_add_list(&remote->packed_headers, remote->headers, remote->arena, error))
        return true;
    error->code = HOP_USAGE;
    return false;
}

bool hop_remote_read(hop_remote *remote, const hop_command_line *line, hop_error *error) {
    const char *endpoint = hop_option_value(line, HOP_OPTION_CONNECT);
    *remote = (hop_remote){.address = endpoint != NULL ? endpoint : hop_data_path(line),
                           .timeout_ms = HOP_DEFAULT_TIMEOUT_MS,
                           .export_name = line->operands.items[0],
                           .operation = line->operands.count > 1 ? line->operands.items[1] : "",
                           .arena = line->arena};
    if (endpoint != NULL && strstr(endpoint, "://") == NULL)
        return hop_error_set(error, HOP_USAGE,
                             "--connect takes an endpoint like tcp://127.0.0.1:7400");
    return hop_option_timeout(line, &remote->timeout_ms, error) &&
           read_key(line, HOP_OPTION_SERVER_KEY, &remote->keys.server_key, error) &&
           read_key(line, HOP_OPTION_SECRET_KEY, &remote->keys.secret_key, error) &&
           read_headers(remote, &line->options[HOP_OPTION_HEADER], error);
}

bool hop_remote_describe(hop_remote *remote, hop_error *error) {
    Twohop__Wire__Describe describe = TWOHOP__WIRE__DESCRIBE__INIT;
    describe.export_name = hop_text_keep(remote->arena, remote->export_name);
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_DESCRIBE;
    request.describe = &describe;

    remote->connection = hop_connection_open(remote->address, remote->keys, error);
    const Twohop__Wire__Reply *reply =
        remote->connection == NULL ? NULL
                                   : hop_connection_ask(remote->connection, &request,
                                                        remote->timeout_ms, remote->arena, error);
    if (reply != NULL && reply->kind_case == TWOHOP__WIRE__REPLY__KIND_DESCRIPTION)
        remote->description = reply->description;
    else if (reply != NULL)
        hop_error_set(error, HOP_UNREACHABLE, "what answers there is not a twohop engine");
    return remote->description != NULL;
}

hop_schema *hop_remote_schema(hop_remote *remote, hop_error *error) {
    if (remote->schema == NULL)
        remote->schema = hop_schema_load(hop_bytes_of_field(remote->description->schema), error);
    return remote->schema;
}

const hop_operation_type *hop_remote_operation(hop_remote *remote, hop_error *error) {
    if (hop_remote_schema(remote, error) == NULL)
        return NULL;
    const hop_service_type *service =
        hop_schema_service(remote->schema, remote->description->service);
    if (service == NULL) {
        hop_error_set(error, HOP_INVALID, "%s has no service", remote->export_name);
        return NULL;
    }
    return hop_service_find(service, remote->operation, error);
}

void hop_remote_close(hop_remote *remote) {
    hop_connection_close(remote->connection);
    hop_schema_free(remote->schema);
}
