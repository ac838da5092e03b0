#include "runtime/schema/wire_headers.h"
#include "runtime/base/buffer.h"

#include <strings.h>

#define OWN_PREFIX "twohop-"

static bool is_taken_in(const char *name) {
    return !hop_header_is_credential(name) && strcasecmp(name, HOP_REQUEST_KEY_HEADER) != 0;
}

/* twohop adds its own headers whatever the limits, so they are counted apart from the others. */
bool hop_headers_of_wire(const Twohop__Wire__Message *message, hop_arena *arena, hop_bytes *headers,
                         hop_error *error) {
    *headers = (hop_bytes){0};
    if (message->n_headers == 0)
        return true;
    hop_bytes own = {0};
    hop_bytes others = {0};
    hop_buffer all = {0};
    bool is_sound = true;
    for (size_t index = 0; is_sound && index < message->n_headers; index++) {
        hop_header_field header = {message->headers[index]->name, message->headers[index]->value};
        hop_bytes *kind =
            strncasecmp(header.name, OWN_PREFIX, strlen(OWN_PREFIX)) == 0 ? &own : &others;
        size_t former_size = kind->size;
        is_sound = !is_taken_in(header.name) || hop_headers_add(kind, header, arena, error);
        hop_buffer_append(&all, hop_bytes_after(*kind, former_size));
    }
    *headers = hop_arena_copy(arena, hop_buffer_bytes(&all));
    hop_buffer_free(&all);
    return is_sound;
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
