#include "bindings/cli/fleet/route.h"

#include "bindings/cli/fleet/remote_response.h"
#include "bindings/cli/fleet/transfer.h"
#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"

#include <limits.h>
#include <stdlib.h>

#define LONGEST_POLL_MS 1000

struct hop_connector {
    CURLM *transfers;
};

hop_connector *hop_connector_open(hop_error *error) {
    CURLM *transfers = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK ? curl_multi_init() : NULL;
    if (transfers == NULL) {
        hop_error_set(error, HOP_SYSTEM_FAILED, "libcurl does not start");
        return NULL;
    }
    hop_connector *connector = hop_allocate(1, sizeof *connector);
    connector->transfers = transfers;
    return connector;
}

void hop_connector_close(hop_connector *connector) {
    if (connector == NULL)
        return;
    curl_multi_cleanup(connector->transfers);
    curl_global_cleanup();
    free(connector);
}

static size_t take_body(char *part, size_t unit, size_t size, void *argument) {
    (void)unit; /* Always 1. */
    hop_transfer *transfer = argument;
    transfer->is_too_large = hop_buffer_size(&transfer->body) + size >
                             hop_remote_response_limit(transfer->exchange->request);
    if (transfer->is_too_large)
        return 0;
    hop_buffer_append(&transfer->body, hop_bytes_at(part, size));
    return size;
}

static int note_connection(void *argument, char *address, char *own_address, int port,
                           int own_port) {
    (void)address;
    (void)own_address;
    (void)port;
    (void)own_port;
    ((hop_transfer *)argument)->has_connected = true;
    return CURL_PREREQFUNC_OK;
}

/* libcurl verifies the certificate and the name, and follows no redirection, unless it is told. */
static void aim(CURL *handle, const hop_route *route, hop_arena *arena) {
    curl_easy_setopt(handle, CURLOPT_URL,
                     hop_arena_printf(arena, "%s" HOP_ADMIN_PATH, route->address.text));
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS,
                     (long)hop_min(hop_max(route->timeout_ms, 1), INT_MAX));
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    /* A proxy of the environment would get the token in clear, and has another loopback. */
    if (route->address.is_loopback)
        curl_easy_setopt(handle, CURLOPT_PROXY, "");
    if (route->ca_file != NULL) {
        curl_easy_setopt(handle, CURLOPT_CAINFO, route->ca_file);
        curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
    }
}

static struct curl_slist *list_headers(const hop_route *route, hop_arena *arena) {
    struct curl_slist *lines = curl_slist_append(NULL, "Content-Type: " HOP_ADMIN_MEDIA_TYPE);
    lines =
        curl_slist_append(lines, hop_arena_printf(arena, "Authorization: Bearer %s", route->token));
    if (*route->mark != '\0')
        lines = curl_slist_append(
            lines, hop_arena_printf(arena, HOP_ENGINE_MARK_HEADER ": %s", route->mark));
    return lines;
}

static void begin(hop_transfer *transfer, hop_exchange *exchange) {
    CURL *handle = curl_easy_init();
    *transfer = (hop_transfer){.exchange = exchange,
                               .handle = handle,
                               .headers = list_headers(exchange->route, exchange->arena),
                               .result = CURLE_FAILED_INIT};
    hop_buffer_append_message(&transfer->request, &exchange->request->base);
    hop_bytes request = hop_buffer_bytes(&transfer->request);

    aim(handle, exchange->route, exchange->arena);
    /* If a kept connection breaks, libcurl sends its request again, and a change must go once. */
    curl_easy_setopt(handle, CURLOPT_FRESH_CONNECT, (long)!exchange->changes_nothing);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "twohop/" HOP_VERSION);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request.size);
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request.data);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, note_connection);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, transfer);
    curl_multi_add_handle(exchange->route->connector->transfers, handle);
}

static void run_all(CURLM *transfers) {
    int count = 0;
    while (curl_multi_perform(transfers, &count) == CURLM_OK && count > 0)
        if (curl_multi_poll(transfers, NULL, 0, LONGEST_POLL_MS, NULL) != CURLM_OK)
            break;
    for (const CURLMsg *news; (news = curl_multi_info_read(transfers, &count)) != NULL;) {
        char *transfer = NULL;
        curl_easy_getinfo(news->easy_handle, CURLINFO_PRIVATE, &transfer);
        ((hop_transfer *)transfer)->result = news->data.result;
    }
}

static void end(hop_transfer *transfer) {
    hop_transfer_conclude(transfer);
    curl_multi_remove_handle(transfer->exchange->route->connector->transfers, transfer->handle);
    curl_easy_cleanup(transfer->handle);
    curl_slist_free_all(transfer->headers);
    hop_buffer_free(&transfer->request);
    hop_buffer_free(&transfer->body);
}

void hop_exchanges_run(hop_exchange *exchanges, size_t count) {
    if (count == 0)
        return;
    hop_transfer *transfers = hop_allocate(count, sizeof *transfers);
    for (size_t index = 0; index < count; index++)
        begin(&transfers[index], &exchanges[index]);
    run_all(exchanges[0].route->connector->transfers);
    for (size_t index = 0; index < count; index++)
        end(&transfers[index]);
    free(transfers);
}
