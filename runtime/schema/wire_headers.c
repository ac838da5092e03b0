#include "runtime/schema/wire_headers.h"

#include <strings.h>

bool hop_headers_of_wire(const Twohop__Wire__Message *message, hop_arena *arena, hop_bytes *headers,
                         hop_error *error) {
    *headers = (hop_bytes){0};
    for (size_t index = 0; index < message->n_headers; index++) {
        hop_header_field header = {message->headers[index]->name, message->headers[index]->value};
        if (!hop_header_is_credential(header.name) &&
            strcasecmp(header.name, HOP_REQUEST_KEY_HEADER) != 0 &&
            !hop_headers_add(headers, header, arena, error))
            return false;
    }
    return true;
}

Twohop__Wire__Header *hop_header_to_wire(hop_header_field header, hop_arena *arena) {
    Twohop__Wire__Header *result = hop_arena_message(arena, &twohop__wire__header__descriptor);
    result->name = (char *)header.name;
    result->value = (char *)header.value;
    return result;
}

Twohop__Wire__Header **hop_headers_to_wire(hop_bytes headers, size_t *count, hop_arena *arena) {
    Twohop__Wire__Header **list = NULL;
    *count = 0;
    for (hop_header_field header; hop_headers_next(&headers, &header);)
        HOP_PUSH(arena, list, *count, hop_header_to_wire(header, arena));
    return list;
}
