#include "runtime/base/headers.h"

#include <ctype.h>
#include <strings.h>

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"

#define TOKEN_CHARACTERS                                                                           \
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!#$%&'*+-.^_`|~"

static const char *next_text(hop_bytes *rest) {
    const char *text = (const char *)rest->data;
    if (rest->size == 0 || memchr(text, '\0', rest->size) == NULL)
        return NULL;
    *rest = hop_bytes_after(*rest, strlen(text) + 1);
    return text;
}

bool hop_headers_next(hop_bytes *rest, hop_header_field *header) {
    header->name = next_text(rest);
    header->value = next_text(rest);
    return header->name != NULL && header->value != NULL;
}

const char *hop_headers_find(hop_bytes headers, const char *name) {
    for (hop_header_field header; hop_headers_next(&headers, &header);)
        if (strcasecmp(header.name, name) == 0)
            return header.value;
    return NULL;
}

static bool is_one_line(const char *value) {
    for (const char *at = value; *at != '\0'; at++)
        if (iscntrl((unsigned char)*at) && *at != '\t')
            return false;
    return hop_is_text(hop_bytes_of_text(value));
}

bool hop_header_check(hop_header_field header, hop_error *error) {
    size_t length = strspn(header.name, TOKEN_CHARACTERS);
    if (length == 0 || length > HOP_MAX_NAME_LENGTH || header.name[length] != '\0')
        return hop_error_set(error, HOP_INVALID,
                             "\"%.128s\" cannot be a header's name. Use up to %d letters, digits "
                             "and marks such as - and _",
                             header.name, HOP_MAX_NAME_LENGTH);
    return is_one_line(header.value) ||
           hop_error_set(error, HOP_INVALID, "header \"%s\" must be one line of UTF-8",
                         header.name);
}

static size_t count_headers(hop_bytes headers) {
    size_t count = 0;
    for (hop_header_field header; hop_headers_next(&headers, &header);)
        count++;
    return count;
}

bool hop_headers_add(hop_bytes *headers, hop_header_field header, hop_arena *arena,
                     hop_error *error) {
    if (!hop_header_check(header, error))
        return false;
    size_t size = headers->size + strlen(header.name) + strlen(header.value) + 2;
    if (size > HOP_MAX_HEADERS_SIZE || count_headers(*headers) == HOP_MAX_HEADER_COUNT)
        return hop_error_set(error, HOP_INVALID,
                             "header \"%s\" is past the limit of %d headers or %zuKiB", header.name,
                             HOP_MAX_HEADER_COUNT, HOP_MAX_HEADERS_SIZE / HOP_KIB);

    uint8_t *longer = hop_arena_take(arena, size);
    uint8_t *next = hop_bytes_write(longer, *headers);
    for (const char *at = header.name; *at != '\0'; at++)
        *next++ = (uint8_t)tolower((unsigned char)*at);
    *next++ = '\0';
    memcpy(next, header.value, strlen(header.value) + 1);
    *headers = hop_bytes_at(longer, size);
    return true;
}

bool hop_headers_add_list(hop_bytes *headers, const char *const *list, hop_arena *arena,
                          hop_error *error) {
    for (; list != NULL && list[0] != NULL; list += 2) {
        if (list[1] == NULL)
            return hop_error_set(error, HOP_INVALID, "header \"%.128s\" has no value", list[0]);
        if (!hop_headers_add(headers, (hop_header_field){list[0], list[1]}, arena, error))
            return false;
    }
    return true;
}

hop_bytes hop_headers_without(hop_bytes headers, const char *name, hop_arena *arena) {
    char *kept = hop_arena_take(arena, headers.size + 1);
    char *end = kept;
    for (hop_header_field header; hop_headers_next(&headers, &header);)
        if (strcasecmp(header.name, name) != 0)
            end = stpcpy(stpcpy(end, header.name) + 1, header.value) + 1;
    return hop_bytes_at(kept, (size_t)(end - kept));
}

hop_bytes hop_headers_with(hop_bytes headers, hop_header_field header, hop_arena *arena) {
    hop_bytes others = hop_headers_without(headers, header.name, arena);
    size_t size = others.size + strlen(header.name) + strlen(header.value) + 2;
    uint8_t *longer = hop_arena_take(arena, size);
    stpcpy(stpcpy((char *)hop_bytes_write(longer, others), header.name) + 1, header.value);
    return hop_bytes_at(longer, size);
}

hop_bytes hop_headers_with_error(hop_bytes headers, const char *error, hop_arena *arena) {
    const size_t longest_size = 512;
    const char *line =
        hop_text_shorten(arena, hop_bytes_of_text(hop_text_printable(arena, error)), longest_size);
    return hop_headers_with(headers, (hop_header_field){HOP_ORIGIN_ERROR_HEADER, line}, arena);
}

bool hop_headers_are_sound(hop_bytes headers) {
    if (headers.size > HOP_MAX_HEADERS_SIZE)
        return false;
    hop_header_field header;
    hop_error ignored;
    for (size_t count = 0; headers.size > 0; count++)
        if (count == HOP_MAX_HEADER_COUNT || !hop_headers_next(&headers, &header) ||
            !hop_header_check(header, &ignored))
            return false;
    return true;
}

static bool is_among(const char *name, const char *const *names, size_t count) {
    for (size_t index = 0; index < count; index++)
        if (strcasecmp(name, names[index]) == 0)
            return true;
    return false;
}

bool hop_header_is_credential(const char *name) {
    static const char *const names[] = {
        "authorization", "proxy-authorization", "cookie", "x-api-key", "api-key", "x-auth-token"};
    return is_among(name, names, HOP_COUNT(names));
}

bool hop_header_is_of_transport(const char *name) {
    static const char *const names[] = {"accept",         "accept-encoding",
                                        "connection",     "content-encoding",
                                        "content-length", "content-type",
                                        "expect",         "host",
                                        "keep-alive",     "te",
                                        "trailer",        "transfer-encoding",
                                        "upgrade"};
    return is_among(name, names, HOP_COUNT(names));
}
