/* What a handler's or a client's hop_send_options put into a message. */
#pragma once

#include "runtime/base/headers.h"
#include "runtime/schema/terms.h"

#include <twohop/common.h>

static inline bool hop_send_options_have_terms(const hop_send_options *options) {
    return options->expires_ms != 0 || options->best_effort || options->report ||
           options->discard || options->reply_to != NULL;
}

/* Returns NULL if they have none. The result borrows from `options`. */
static inline hop_terms *hop_terms_of_send_options(const hop_send_options *options,
                                                   hop_arena *arena) {
    if (!hop_send_options_have_terms(options))
        return NULL;
    hop_terms *terms = hop_terms_copy(NULL, arena);
    terms->expires_ms = options->expires_ms;
    terms->best_effort = options->best_effort;
    terms->report = options->report;
    terms->discard = options->discard;
    if (options->reply_to != NULL)
        terms->reply_to = (char *)options->reply_to;
    return terms;
}

/* `options` are whole, as hop_read_sized leaves them. Sets HOP_INVALID for wrong ones. */
HOP_MUST_USE static inline bool hop_read_send_options(const hop_send_options *options,
                                                      hop_arena *arena, hop_bytes *headers,
                                                      hop_terms **terms, hop_error *error) {
    hop_header_field correlation = {HOP_CORRELATION_HEADER, options->correlation_id};
    *headers = (hop_bytes){0};
    *terms = hop_terms_of_send_options(options, arena);
    return hop_terms_check(*terms, options->delay_ms, error) &&
           (correlation.value == NULL || hop_headers_add(headers, correlation, arena, error)) &&
           hop_headers_add_list(headers, options->headers, arena, error);
}
