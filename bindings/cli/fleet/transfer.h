/* One exchange as libcurl carries it. */
#pragma once

#include "bindings/cli/fleet/route.h"
#include "runtime/base/buffer.h"

#include <curl/curl.h>

typedef struct {
    hop_exchange *exchange;
    CURL *handle;
    struct curl_slist *headers;
    hop_buffer request;
    hop_buffer body;

    bool has_connected; /* From then on the request may have arrived. */
    bool is_too_large;
    CURLcode result;
    char detail[CURL_ERROR_SIZE];
} hop_transfer;

/* transfer_outcome.c: gives the exchange of an ended transfer its response, or its error. */
void hop_transfer_conclude(hop_transfer *transfer);
