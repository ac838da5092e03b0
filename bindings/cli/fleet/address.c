#include "bindings/cli/fleet/address.h"

#include "runtime/base/text.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <curl/curl.h>

/* Returns NULL if the URL has no such part. */
static char *part_of(CURLU *url, CURLUPart which, unsigned flags, hop_arena *arena) {
    char *part = NULL;
    if (curl_url_get(url, which, &part, flags) != CURLUE_OK)
        return NULL;
    char *copy = hop_arena_text(arena, hop_bytes_of_text(part));
    curl_free(part);
    return copy;
}

/* No other name will do, since it could lead elsewhere tomorrow. libcurl never looks this one up.
 */
static bool is_loopback(const char *host) {
    struct in_addr ipv4;
    if (inet_pton(AF_INET, host, &ipv4) == 1)
        return ntohl(ipv4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return hop_text_equals(host, "localhost") || hop_text_equals(host, "[::1]");
}

static void describe(CURLU *url, hop_arena *arena, hop_engine_address *address) {
    char *host = part_of(url, CURLUPART_HOST, 0, arena);
    for (char *at = host; *at != '\0'; at++)
        *at = (char)tolower((unsigned char)*at);
    curl_url_set(url, CURLUPART_HOST, host, 0);

    char *text = part_of(url, CURLUPART_URL, CURLU_NO_DEFAULT_PORT, arena);
    for (size_t length = strlen(text); text[length - 1] == '/'; length--)
        text[length - 1] = '\0';
    *address = (hop_engine_address){.text = text,
                                    .is_loopback = is_loopback(host),
                                    .has_tls = hop_text_starts_with(text, "https:")};
}

static bool is_of_http(CURLU *url, hop_arena *arena) {
    const char *scheme = part_of(url, CURLUPART_SCHEME, 0, arena);
    return hop_text_equals(scheme, "http") || hop_text_equals(scheme, "https");
}

bool hop_engine_address_parse(const char *text, hop_arena *arena, hop_engine_address *address,
                              hop_error *error) {
    if (strpbrk(text, "@?#") != NULL)
        return hop_error_set(error, HOP_USAGE,
                             "it may hold no user, token or query. Give the address alone, and the "
                             "token with --token-file or in TWOHOP_TOKEN");
    CURLU *url = curl_url();
    bool is_valid = url != NULL && hop_is_text(hop_bytes_of_text(text)) &&
                    curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK &&
                    is_of_http(url, arena);
    if (is_valid)
        describe(url, arena, address);
    curl_url_cleanup(url);
    return is_valid || hop_error_set(error, HOP_USAGE,
                                     "it is no URL of a console. Write one like "
                                     "https://credit-1.example:7480");
}

bool hop_engine_address_check_private(const hop_engine_address *address, hop_error *error) {
    return address->has_tls || address->is_loopback ||
           hop_error_set(error, HOP_USAGE,
                         "anyone on the way to %s could read the token, so it is not sent. Use "
                         "https, or a tunnel such as ssh -L to a loopback address",
                         address->text);
}
