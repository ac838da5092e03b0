/* Who may ask. The token travels in a header that no other site can have a browser send, and never
 * in a cookie. The other two checks stand behind that. */
#include "bindings/console/visit.h"
#include "bindings/http/daemon.h"
#include "runtime/base/text.h"

#include <arpa/inet.h>
#include <strings.h>

/* Any port will do, as a tunnel may have another. */
static const char *host_without_port(const char *header, hop_arena *arena) {
    bool is_bracketed = *header == '[';
    const char *start = header + is_bracketed;
    return hop_arena_text(arena, hop_bytes_at(start, strcspn(start, is_bracketed ? "]" : ":")));
}

static bool is_own_address(const hop_address *own, const char *host) {
    struct in6_addr parsed;
    bool is_ipv4 = inet_pton(AF_INET, host, &parsed) == 1;
    if (!own->is_loopback)
        return is_ipv4 || inet_pton(AF_INET6, host, &parsed) == 1;
    return (is_ipv4 && hop_text_starts_with(host, "127.")) || hop_text_equals(host, "::1");
}

/* A name of an attacker's can be made to lead here, and a browser would then call it one site. */
bool hop_console_check_host(hop_console_visit *visit) {
    const hop_listen_model *listen = &visit->console->assembly->listen;
    const char *host = host_without_port(visit->host, &visit->arena);
    bool is_known = strcasecmp(host, "localhost") == 0 || is_own_address(&listen->console, host);
    for (size_t index = 0; index < listen->console_hosts.count; index++)
        is_known |= strcasecmp(host, listen->console_hosts.items[index]) == 0;
    return is_known ||
           hop_console_say(visit, MHD_HTTP_FORBIDDEN,
                           "the console does not answer to this host name. Use its address, or "
                           "add the name to listen.console_hosts");
}

static bool check_origin(hop_console_visit *visit) {
    const char *authority = strstr(visit->origin, "://");
    bool is_same_origin =
        *visit->fetch_site != '\0'
            ? hop_text_equals(visit->fetch_site, "same-origin")
            : *visit->origin == '\0' ||
                  (authority != NULL && strcasecmp(authority + strlen("://"), visit->host) == 0);
    return is_same_origin || hop_console_say(visit, MHD_HTTP_FORBIDDEN,
                                             "the console takes no request of another site");
}

bool hop_console_check_token(hop_console_visit *visit) {
    const hop_console_token *tokens = visit->console->tokens;
    visit->is_read_only = !hop_http_bears(visit->authorization, tokens[HOP_TOKEN_OF_OPERATOR].text);
    return !visit->is_read_only ||
           hop_http_bears(visit->authorization, tokens[HOP_TOKEN_OF_READER].text) ||
           hop_console_say(visit, MHD_HTTP_UNAUTHORIZED,
                           "the token is missing or wrong. Open the address that \"twohop "
                           "console\" prints");
}

bool hop_console_admit(hop_console_visit *visit) {
    return hop_console_check_host(visit) && check_origin(visit) && hop_console_check_token(visit);
}
