/* The headers of a message, packed: each name in lower case and then its value, both ending with a
 * NUL. No bytes are no headers. Whatever passes the checks here can stand in an HTTP request. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/error.h"

/* The idempotency key of a request to an import. It neither enters nor leaves a module. */
#define HOP_REQUEST_KEY_HEADER "twohop-request-key"

/* On all that follows from telling the failure handler of an event, in other modules too. */
#define HOP_NOTICE_HEADER "twohop-failed-event"

/* What ties a reply to its request; and what a reply is: answer, fault, error or report. */
#define HOP_CORRELATION_HEADER "twohop-correlation-id"
#define HOP_REPLY_HEADER "twohop-reply"

/* Where and why a message could not be delivered. All their names begin with the first. */
#define HOP_ORIGIN_HEADER "twohop-origin"
#define HOP_ORIGIN_MODULE_HEADER "twohop-origin-module"
#define HOP_ORIGIN_ID_HEADER "twohop-origin-id" /* Only in a backout queue. */
#define HOP_ORIGIN_REASON_HEADER "twohop-origin-reason"
#define HOP_ORIGIN_TIME_HEADER "twohop-origin-time"
#define HOP_ORIGIN_COUNT_HEADER "twohop-origin-count"
#define HOP_ORIGIN_ERROR_HEADER "twohop-origin-error"

/* Two properties of a message from an AMQP broker. */
#define HOP_AMQP_ID_HEADER "twohop-amqp-message-id"
#define HOP_AMQP_CORRELATION_HEADER "twohop-amqp-correlation-id"

/* How the reply to such a message gets back. All their names begin with the first, and pass from a
 * request to its reply. */
#define HOP_RETURN_HEADER "twohop-return-"
#define HOP_RETURN_TO_HEADER HOP_RETURN_HEADER "to"
#define HOP_RETURN_CORRELATION_HEADER HOP_RETURN_HEADER "correlation" /* In hexadecimal. */
#define HOP_RETURN_FORMAT_HEADER HOP_RETURN_HEADER "format"
#define HOP_RETURN_TYPE_HEADER HOP_RETURN_HEADER "type"

typedef struct {
    const char *name;
    const char *value;
} hop_header_field;

/* Moves the first header out of `rest`. Returns false if there is no whole one. */
bool hop_headers_next(hop_bytes *rest, hop_header_field *header);

/* The value of the first header called `name`, in any letter case, or NULL. */
const char *hop_headers_find(hop_bytes headers, const char *name);

/* A name is an HTTP token, and a value is one line of UTF-8. The error quotes no value. */
HOP_MUST_USE bool hop_header_check(hop_header_field header, hop_error *error);

/* Sets HOP_INVALID for a header that fails that check, or passes the limits. */
HOP_MUST_USE bool hop_headers_add(hop_bytes *headers, hop_header_field header, hop_arena *arena,
                                  hop_error *error);

/* The same for names and values in turn, which end with NULL. `list` may be NULL. */
HOP_MUST_USE bool hop_headers_add_list(hop_bytes *headers, const char *const *list,
                                       hop_arena *arena, hop_error *error);

hop_bytes hop_headers_without(hop_bytes headers, const char *name, hop_arena *arena);

/* Sets one of twohop's own, whose name is in lower case and whose value is one line. It never
 * fails, so the result may pass the limits by that much. */
hop_bytes hop_headers_with(hop_bytes headers, hop_header_field header, hop_arena *arena);

/* The same for HOP_ORIGIN_ERROR_HEADER, which gets the start of any text. */
hop_bytes hop_headers_with_error(hop_bytes headers, const char *error, hop_arena *arena);

/* Whether hop_headers_add could have made these bytes. */
bool hop_headers_are_sound(hop_bytes headers);

/* Whether they are those of a reply, a report or an exception, which a queue of any service takes.
 */
static inline bool hop_headers_are_of_guest(hop_bytes headers) {
    return hop_headers_find(headers, HOP_REPLY_HEADER) != NULL ||
           hop_headers_find(headers, HOP_ORIGIN_HEADER) != NULL;
}

/* A credential is never taken in from outside, so that none is stored or shown. */
bool hop_header_is_credential(const char *name);

/* Whether the header describes one HTTP exchange, and not the message in it. */
bool hop_header_is_of_transport(const char *name);
