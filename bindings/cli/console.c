/* twohop console */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/output.h"
#include "bindings/console/tokens.h"
#include "runtime/host/store_pointer.h"

typedef struct {
    const char *module;
    const char *address; /* "" if it has no console. */
} console_site;

static bool is_standby(const char *data_path, hop_data_directory *directory) {
    return hop_data_directory_visit(directory, data_path, &(hop_error){0}) &&
           hop_data_directory_has_standby(directory);
}

static bool read_site(const hop_data_directory *directory, hop_arena *arena, console_site *site,
                      hop_error *error) {
    hop_store_pointer pointer;
    if (!hop_store_pointer_read(directory, arena, &pointer, error))
        return false;
    *site = (console_site){pointer.module, pointer.console_url};
    return true;
}

static bool ask_for_site(const char *data_path, hop_arena *arena, console_site *site,
                         hop_error *error) {
    const Twohop__Admin__Status *status =
        hop_admin_ask_status(data_path, HOP_DEFAULT_TIMEOUT_MS, arena, error);
    if (status == NULL)
        return false;
    *site = (console_site){status->module, status->console};
    return status->running ||
           hop_error_set(error, HOP_UNREACHABLE, "module %s is not running. Start it first",
                         status->module);
}

bool hop_command_console(const hop_command_line *line, hop_error *error) {
    const char *data_path = hop_data_path(line);
    hop_data_directory directory;
    console_site site;
    bool is_found = is_standby(data_path, &directory)
                        ? read_site(&directory, line->arena, &site, error)
                        : ask_for_site(data_path, line->arena, &site, error);
    hop_data_directory_close(&directory);
    if (!is_found)
        return false;
    if (*site.address == '\0')
        return hop_error_set(error, HOP_CONFLICT,
                             "module %s has no console. Add \"console: 127.0.0.1:7480\" under "
                             "listen, and start it again",
                             site.module);
    hop_console_token token;
    hop_token_role role =
        hop_has_option(line, HOP_OPTION_READ_ONLY) ? HOP_TOKEN_OF_READER : HOP_TOKEN_OF_OPERATOR;
    if (!hop_token_read(data_path, role, &token, error))
        return false;

    /* A browser sends no part of the fragment, so the token is in no server's log. */
    const char *url = hop_arena_printf(line->arena, "%s#token=%s", site.address, token.text);
    if (hop_has_option(line, HOP_OPTION_JSON))
        hop_print_json(
            json_pack("{ssssss}", "url", url, "address", site.address, "token", token.text));
    else
        puts(url);
    return true;
}
