/* twohop console */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/output.h"
#include "bindings/console/tokens.h"

bool hop_command_console(const hop_command_line *line, hop_error *error) {
    const char *data_path = hop_data_path(line);
    const Twohop__Admin__Status *status =
        hop_admin_ask_status(data_path, HOP_DEFAULT_TIMEOUT_MS, line->arena, error);
    if (status == NULL)
        return false;
    if (!status->running)
        return hop_error_set(error, HOP_UNREACHABLE, "module %s is not running. Start it first",
                             status->module);
    if (*status->console == '\0')
        return hop_error_set(error, HOP_CONFLICT,
                             "module %s has no console. Add \"console: 127.0.0.1:7480\" under "
                             "listen, and start it again",
                             status->module);
    hop_console_token token;
    hop_token_role role =
        hop_has_option(line, HOP_OPTION_READ_ONLY) ? HOP_TOKEN_OF_READER : HOP_TOKEN_OF_OPERATOR;
    if (!hop_token_read(data_path, role, &token, error))
        return false;

    /* A browser sends no part of the fragment, so the token is in no server's log. */
    const char *url = hop_arena_printf(line->arena, "%s#token=%s", status->console, token.text);
    if (hop_has_option(line, HOP_OPTION_JSON))
        hop_print_json(
            json_pack("{ssssss}", "url", url, "address", status->console, "token", token.text));
    else
        puts(url);
    return true;
}
