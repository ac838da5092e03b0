/* The `listen` of a descriptor: the addresses, and the credentials that they need. */
#include "runtime/assembly/environment.h"
#include "runtime/assembly/reader.h"
#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"
#include "runtime/base/stream.h"
#include "runtime/base/text.h"

#include <arpa/inet.h>
#include <ctype.h>

#define SHORTEST_TOKEN 16

/* Splits HOST:PORT. Returns NULL if there is no port. */
static const char *split_address(const char *address, uint16_t *port, hop_arena *arena) {
    const char *colon = strrchr(address, ':');
    uint64_t number = 0;
    hop_error ignored;
    if (colon == NULL || !hop_parse_count(colon + 1, 1, UINT16_MAX, &number, &ignored))
        return NULL;
    *port = (uint16_t)number;
    size_t bracket_size = address[0] == '[' && colon > address + 1 && colon[-1] == ']';
    const char *host = hop_arena_text(
        arena, hop_bytes_at(address + bracket_size, (size_t)(colon - address) - 2 * bracket_size));
    return hop_text_equals(host, "localhost") ? "127.0.0.1" : host;
}

static bool is_numeric(const char *host, int family) {
    struct in6_addr address;
    return inet_pton(family, host, &address) == 1;
}

static bool is_loopback(const char *host) {
    return (is_numeric(host, AF_INET) && hop_text_starts_with(host, "127.")) ||
           hop_text_equals(host, "::1");
}

/* Returns a TCP endpoint and sets its `host`, or returns NULL. `endpoint` may be NULL. */
static const char *check_endpoint(hop_findings *findings, const hop_node *node,
                                  const char *endpoint, const char **host) {
    if (endpoint == NULL)
        return NULL;
    uint16_t port = 0;
    const char *given = hop_text_starts_with(endpoint, "tcp://")
                            ? split_address(endpoint + strlen("tcp://"), &port, findings->arena)
                            : NULL;
    if (given == NULL || *given == '\0' || strchr(given, ',') != NULL) {
        hop_findings_add(findings, node->place,
                         "zmq: \"%s\" is not an endpoint. Write one like tcp://127.0.0.1:7400.",
                         endpoint);
        return NULL;
    }
    *host = given;
    bool is_ipv6 = is_numeric(*host, AF_INET6);
    return hop_arena_printf(findings->arena, "tcp://%s%s%s:%u", is_ipv6 ? "[" : "", *host,
                            is_ipv6 ? "]" : "", port);
}

/* ZeroMQ refuses any other, but only as the link opens. By then a start has changed the store. */
static bool is_connectable(const char *host) {
    for (const char *next = host; *next != '\0'; next++)
        if (!isalnum((unsigned char)*next) &&
            strchr(next == host ? "[:" : "[]:.-_%;*", *next) == NULL)
            return false;
    return true;
}

const char *hop_read_zmq_address(hop_findings *findings, const hop_node *node) {
    hop_buffer address = {0};
    size_t count = 0;
    for (size_t index = 0; index < hop_item_count(node); index++) {
        const hop_node *item = hop_item_at(node, index);
        char *rest = (char *)hop_read_text(findings, item, "zmq");
        for (const char *given; (given = strsep(&rest, ",")) != NULL;) {
            const char *host = NULL;
            const char *endpoint =
                check_endpoint(findings, item, given + strspn(given, " "), &host);
            if (endpoint != NULL && !is_connectable(host))
                hop_findings_add(findings, item->place,
                                 "zmq: \"%s\" names no host to connect to. Give the name or the "
                                 "address of the other module's machine.",
                                 endpoint);
            if (endpoint != NULL)
                hop_buffer_printf(&address, "%s%s", count++ == 0 ? "" : ",", endpoint);
        }
    }
    if (node != NULL && (hop_item_count(node) == 0 || count > HOP_MAX_ENDPOINTS))
        hop_findings_add(findings, node->place,
                         "zmq takes 1 to %d endpoints: an engine's and those of its standbys.",
                         HOP_MAX_ENDPOINTS);
    return hop_buffer_move_text(&address, findings->arena);
}

static void read_curve(hop_findings *findings, const hop_node *node, hop_listen_model *model) {
    const hop_node *curve = hop_read_map(findings, node, "curve", HOP_WORDS("secret_key", "allow"));
    model->curve_secret_key = hop_read_curve_key(
        findings, hop_require(findings, curve, "secret_key", "${file:server.key}"), "secret_key",
        true);
    const hop_node *allowed = hop_require(findings, curve, "allow", "${file:client.pub}");
    for (size_t index = 0; index < hop_item_count(allowed); index++)
        HOP_PUSH(findings->arena, model->allowed_keys.items, model->allowed_keys.count,
                 hop_read_curve_key(findings, hop_item_at(allowed, index), "allow", false));
}

static void read_zmq(hop_findings *findings, const hop_node *listen, bool is_insecure,
                     hop_listen_model *model) {
    const hop_node *node = hop_node_get(listen, "zmq");
    const hop_node *curve = hop_node_get(listen, "curve");
    const char *host = "";
    model->zmq_endpoint =
        check_endpoint(findings, node, hop_read_text(findings, node, "zmq"), &host);
    read_curve(findings, curve, model);
    if (model->zmq_endpoint != NULL && !is_loopback(host) && curve == NULL && !is_insecure)
        hop_findings_add(findings, node->place,
                         "zmq: anyone who can reach %s could send messages. Listen on 127.0.0.1, "
                         "or add \"curve:\" with keys, or \"insecure: true\", under listen.",
                         model->zmq_endpoint);
}

static const char *read_pem(hop_findings *findings, const hop_node *tls, const char *key,
                            const char *label) {
    const hop_node *node = hop_require(findings, tls, key, "FILE");
    const char *path = hop_read_text(findings, node, key);
    if (path == NULL)
        return NULL;
    if (strchr(path, '\n') != NULL) { /* It may be the key itself, which must not be quoted. */
        hop_findings_add(findings, node->place, "%s takes the path of a file, not its content.",
                         key);
        return NULL;
    }
    hop_error error;
    const char *text = hop_read_text_file(hop_path_beside(findings->path, path, findings->arena),
                                          findings->arena, &error);
    if (text == NULL)
        hop_findings_add(findings, node->place, "%s: %s.", key, error.text);
    else if (strstr(text, hop_arena_printf(findings->arena, "%s-----", label)) == NULL)
        hop_findings_add(findings, node->place,
                         "%s: %s holds no %s in PEM. Name another file, or convert it.", key, path,
                         label);
    return text;
}

static void read_tokens(hop_findings *findings, const hop_node *list, hop_texts *tokens) {
    for (size_t index = 0; index < hop_item_count(list); index++) {
        const hop_node *node = hop_item_at(list, index);
        const char *token = hop_read_secret(findings, node, "token");
        if (token != NULL && (strlen(token) < SHORTEST_TOKEN || strpbrk(token, " \t\r\n") != NULL))
            hop_findings_add(findings, node->place,
                             "token: make it one word of at least %d characters, as by \"openssl "
                             "rand -hex 16\".",
                             SHORTEST_TOKEN);
        HOP_PUSH(findings->arena, tokens->items, tokens->count, token);
    }
}

static bool is_taken(const hop_listen_model *model, const char *address) {
    return (model->zmq_endpoint != NULL &&
            hop_text_equals(model->zmq_endpoint + strlen("tcp://"), address)) ||
           (model->http.text != NULL && hop_text_equals(model->http.text, address));
}

/* Its text is NULL unless it is there, and sound. */
static hop_address read_address(hop_findings *findings, const hop_node *listen, const char *key,
                                const hop_listen_model *model) {
    const hop_node *node = hop_node_get(listen, key);
    hop_address address = {.text = hop_read_text(findings, node, key)};
    if (address.text == NULL)
        return address;
    address.host = split_address(address.text, &address.port, findings->arena);
    if (address.host == NULL ||
        !(is_numeric(address.host, AF_INET) || is_numeric(address.host, AF_INET6))) {
        hop_findings_add(findings, node->place,
                         "%s: \"%s\" is not an address and a port. Write one like 127.0.0.1:8080.",
                         key, address.text);
        return (hop_address){0};
    }
    if (is_taken(model, address.text))
        hop_findings_add(findings, node->place,
                         "%s: %s listens on %s already. Give each its own port.", key,
                         model->http.port == address.port ? "http" : "zmq", address.text);
    address.is_loopback = is_loopback(address.host);
    return address;
}

static void read_http(hop_findings *findings, const hop_node *listen, bool is_insecure,
                      hop_listen_model *model) {
    const hop_node *tls =
        hop_read_map(findings, hop_node_get(listen, "tls"), "tls", HOP_WORDS("certificate", "key"));
    model->tls_certificate = read_pem(findings, tls, "certificate", "CERTIFICATE");
    model->tls_key = read_pem(findings, tls, "key", "PRIVATE KEY");
    read_tokens(findings, hop_node_get(listen, "token"), &model->tokens);

    model->http = read_address(findings, listen, "http", model);
    if (model->http.text != NULL && !model->http.is_loopback &&
        (tls == NULL || model->tokens.count == 0) && !is_insecure)
        hop_findings_add(findings, hop_node_get(listen, "http")->place,
                         "http: anyone who can reach %s could call or listen in. Listen on "
                         "127.0.0.1, or add both \"tls:\" and \"token:\", or \"insecure: true\", "
                         "under listen.",
                         model->http.text);
}

static void read_console(hop_findings *findings, const hop_node *listen, bool is_insecure,
                         hop_listen_model *model) {
    model->console = read_address(findings, listen, "console", model);
    if (model->console.text != NULL && !model->console.is_loopback &&
        hop_node_get(listen, "tls") == NULL && !is_insecure)
        hop_findings_add(findings, hop_node_get(listen, "console")->place,
                         "console: anyone on the way to %s could read its token. Listen on "
                         "127.0.0.1, or add \"tls:\" or \"insecure: true\" under listen.",
                         model->console.text);

    const hop_node *hosts = hop_node_get(listen, "console_hosts");
    for (size_t index = 0; index < hop_item_count(hosts); index++) {
        const hop_node *node = hop_item_at(hosts, index);
        const char *host = hop_read_text(findings, node, "console_hosts");
        if (host != NULL && (*host == '\0' || strpbrk(host, ":/* ") != NULL))
            hop_findings_add(findings, node->place,
                             "console_hosts: \"%s\" is not a host's name. Write one like "
                             "ops.example, with no port.",
                             host);
        HOP_PUSH(findings->arena, model->console_hosts.items, model->console_hosts.count, host);
    }
}

void hop_read_listen(hop_reader *reader, const hop_node *node) {
    hop_findings *findings = reader->findings;
    const hop_node *listen = hop_read_map(
        findings, node, "listen",
        HOP_WORDS("zmq", "curve", "http", "tls", "token", "console", "console_hosts", "insecure"));
    bool is_insecure = hop_setting_choice(findings, listen, "insecure", HOP_WORDS("false", "true"));
    read_zmq(findings, listen, is_insecure, &reader->assembly->listen);
    read_http(findings, listen, is_insecure, &reader->assembly->listen);
    read_console(findings, listen, is_insecure, &reader->assembly->listen);
    reader->listens_for_http = hop_node_get(listen, "http") != NULL;
}

/* An address that stands for all of the machine's is reached through the loopback one too. */
char *hop_console_url(const hop_listen_model *listen, hop_arena *arena) {
    const hop_address *address = &listen->console;
    if (address->text == NULL)
        return "";
    bool has_name = !address->is_loopback && listen->console_hosts.count > 0;
    const char *host = has_name ? listen->console_hosts.items[0] : address->host;
    if (hop_text_equals(host, "0.0.0.0") || hop_text_equals(host, "::"))
        host = strchr(host, ':') == NULL ? "127.0.0.1" : "::1";
    bool is_ipv6 = strchr(host, ':') != NULL;
    return hop_arena_printf(arena, "%s://%s%s%s:%u/", listen->tls_key == NULL ? "http" : "https",
                            is_ipv6 ? "[" : "", host, is_ipv6 ? "]" : "", address->port);
}
