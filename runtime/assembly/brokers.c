/* How an export or an import reaches its AMQP broker. No finding quotes a URL, which may hold a
 * password. */
#include "runtime/assembly/reader.h"
#include "runtime/base/text.h"

#include <amqp.h>

typedef Twohop__Worker__Broker__Address broker_address;

static broker_address *read_address(hop_findings *findings, const hop_node *node) {
    const char *url = hop_read_text(findings, node, "url");
    if (url == NULL)
        return NULL;
    struct amqp_connection_info parts;
    amqp_default_connection_info(&parts);
    if (amqp_parse_url(hop_arena_text(findings->arena, hop_bytes_of_text(url)), &parts) != 0) {
        hop_findings_add(findings, node->place,
                         "url is not of the form amqp://USER:PASSWORD@HOST:PORT/VHOST, or amqps:// "
                         "for TLS. It takes no query, and a mark such as @ or / in a part is "
                         "written %%40 or %%2F.");
        return NULL;
    }
    broker_address *address =
        hop_arena_message(findings->arena, &twohop__worker__broker__address__descriptor);
    address->host = parts.host;
    address->port = (uint32_t)parts.port;
    /* Few who end a URL with a slash mean the virtual host that has no name. */
    address->virtual_host = *parts.vhost == '\0' ? "/" : parts.vhost;
    address->user = parts.user;
    address->password = parts.password;
    address->has_tls = parts.ssl;
    return address;
}

static void check_tls(hop_findings *findings, const hop_node *map,
                      const Twohop__Worker__Broker *broker) {
    if ((*broker->certificate_file == '\0') != (*broker->key_file == '\0'))
        hop_findings_add(findings, map->place,
                         "certificate_file and key_file go together. Give both, or neither.");
    bool has_files = *broker->ca_file != '\0' || *broker->certificate_file != '\0';
    for (size_t index = 0; has_files && index < broker->n_addresses; index++)
        if (!broker->addresses[index]->has_tls)
            hop_findings_add(findings, hop_node_get(map, "url")->place,
                             "url has no TLS, so no certificate would be used. Write amqps://.");
}

Twohop__Worker__Broker *hop_read_broker(hop_findings *findings, const hop_node *map) {
    Twohop__Worker__Broker *broker =
        hop_arena_message(findings->arena, &twohop__worker__broker__descriptor);
    const hop_node *urls = hop_require(findings, map, "url", "\"${AMQP_URL}\"");
    if (urls != NULL && hop_item_count(urls) == 0)
        hop_findings_add(findings, urls->place, "url is empty. Give at least one.");
    for (size_t index = 0; index < hop_item_count(urls); index++) {
        broker_address *address = read_address(findings, hop_item_at(urls, index));
        if (address != NULL)
            HOP_PUSH(findings->arena, broker->addresses, broker->n_addresses, address);
    }
    broker->ca_file = hop_setting_file(findings, map, "ca_file");
    broker->certificate_file = hop_setting_file(findings, map, "certificate_file");
    broker->key_file = hop_setting_file(findings, map, "key_file");
    if (map != NULL)
        check_tls(findings, map, broker);
    return broker;
}
