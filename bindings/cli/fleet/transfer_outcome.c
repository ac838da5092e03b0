/* What came of a transfer, in words that say what to do. */
#include "bindings/cli/fleet/remote_response.h"
#include "bindings/cli/fleet/transfer.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"

#define LONGEST_QUOTE 512

enum {
    HTTP_OK = 200,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FIRST_SERVER_ERROR = 500,
    HTTP_BAD_GATEWAY = 502,
    HTTP_GATEWAY_TIMEOUT = 504,
};

/* For a failure that does not show whether the engine has served the request. Of its text the first
 * sentence is kept, which says what has happened. */
static bool doubt(const hop_transfer *transfer, hop_error *error) {
    if (transfer->exchange->changes_nothing || !transfer->has_connected)
        return false;
    hop_error cause = *error;
    char *advice = strstr(cause.text, ". ");
    if (advice != NULL)
        *advice = '\0';
    return hop_error_set(error, HOP_OUTCOME_UNKNOWN,
                         "outcome unknown: %s. Look with \"twohop audit\" before you try again",
                         cause.text);
}

static const char *detail_of(const hop_transfer *transfer) {
    long cause = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_OS_ERRNO, &cause);
    if (transfer->result == CURLE_COULDNT_CONNECT && cause != 0)
        return strerror((int)cause);
    return *transfer->detail != '\0' ? transfer->detail : curl_easy_strerror(transfer->result);
}

static bool explain_breakdown(const hop_transfer *transfer, hop_error *error) {
    const hop_exchange *exchange = transfer->exchange;
    const char *detail = detail_of(transfer);
    if (transfer->is_too_large)
        return hop_error_set(error, HOP_CONFLICT,
                             "its answer is past the limit of %s. See that this is the address of "
                             "listen.console",
                             hop_format_size(hop_remote_response_limit(exchange->request)).text);
    switch (transfer->result) {
    case CURLE_OPERATION_TIMEDOUT:
        return hop_error_set(error, HOP_UNREACHABLE,
                             "it did not answer within %s. See its log, or raise --timeout",
                             hop_format_duration(exchange->route->timeout_ms).text);
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return hop_error_set(error, HOP_CONFLICT,
                             "its certificate is not trusted (%s). Give its authority with "
                             "--ca-file, and use a name that it holds",
                             detail);
    case CURLE_SSL_CONNECT_ERROR:
        return hop_error_set(error, HOP_UNREACHABLE,
                             "it does not speak TLS (%s). See that it runs, and has listen.tls",
                             detail);
    default:
        break;
    }
    if (transfer->has_connected)
        return hop_error_set(error, HOP_UNREACHABLE, "it broke off (%s). See its log%s", detail,
                             exchange->route->address.has_tls ? ""
                                                              : ", and whether it wants https");
    return hop_error_set(error, HOP_UNREACHABLE,
                         "it does not answer (%s). See that it runs, with listen.console at this "
                         "address",
                         detail);
}

/* Its body is not quoted, since a stranger may say the token back. */
static bool explain_stranger(long status, hop_error *error) {
    if (status >= HTTP_BAD_GATEWAY && status <= HTTP_GATEWAY_TIMEOUT)
        return hop_error_set(error, HOP_UNREACHABLE,
                             "a proxy answers for it, with status %ld. See that it runs", status);
    return hop_error_set(error, HOP_CONFLICT,
                         "what answers with status %ld is no console of this release. Give the "
                         "address of its listen.console",
                         status);
}

static bool explain_rejection(hop_transfer *transfer, long status, hop_error *error) {
    if (status == HTTP_UNAUTHORIZED)
        return hop_error_set(error, HOP_CONFLICT,
                             "it refuses the token. Give the one that \"twohop console\" prints on "
                             "its machine");
    const char *text = hop_buffer_text(&transfer->body);
    return hop_error_set(error, HOP_CONFLICT, "%s",
                         hop_text_shorten(transfer->exchange->arena,
                                          hop_bytes_at(text, strcspn(text, "\n")), LONGEST_QUOTE));
}

/* Returns NULL unless it is a console that has answered. */
static const char *mark_of(CURL *handle) {
    struct curl_header *header = NULL;
    bool has_mark = curl_easy_header(handle, HOP_ENGINE_MARK_HEADER, 0, CURLH_HEADER, -1,
                                     &header) == CURLHE_OK &&
                    strlen(header->value) == HOP_ENGINE_MARK_LENGTH;
    return has_mark ? header->value : NULL;
}

static bool take_response(hop_transfer *transfer, hop_error *error) {
    hop_exchange *exchange = transfer->exchange;
    const Twohop__Admin__Response *response = hop_remote_response_read(
        exchange->request, hop_buffer_bytes(&transfer->body), exchange->arena);
    if (response == NULL)
        return hop_error_set(error, HOP_CONFLICT,
                             "its answer is of another release of twohop. Use the command of the "
                             "release that it runs") ||
               doubt(transfer, error);
    if (response->kind_case == TWOHOP__ADMIN__RESPONSE__KIND_REFUSAL)
        return hop_error_set(error, HOP_INVALID, "%s", response->refusal);
    exchange->response = response;
    return true;
}

static bool conclude(hop_transfer *transfer, hop_error *error) {
    if (transfer->result != CURLE_OK)
        return explain_breakdown(transfer, error) || doubt(transfer, error);
    long status = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
    const char *mark = mark_of(transfer->handle);
    if (mark == NULL) {
        bool may_be_served = status == HTTP_OK || status >= HTTP_FIRST_SERVER_ERROR;
        return explain_stranger(status, error) || (may_be_served && doubt(transfer, error));
    }
    if (status != HTTP_OK)
        return explain_rejection(transfer, status, error);
    memcpy(transfer->exchange->route->mark, mark, HOP_ENGINE_MARK_LENGTH + 1);
    return take_response(transfer, error);
}

void hop_transfer_conclude(hop_transfer *transfer) {
    transfer->exchange->response = NULL;
    conclude(transfer, &transfer->exchange->error);
}
