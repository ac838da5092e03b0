/* What of a descriptor a running module cannot take up: its name, its store and its sockets. */
#include "runtime/assembly/assembly.h"
#include "runtime/base/text.h"

static bool are_same(const char *left, const char *right) {
    return left == NULL || right == NULL ? left == right : hop_text_equals(left, right);
}

static bool are_same_lists(hop_texts left, hop_texts right) {
    for (size_t index = 0; index < left.count && index < right.count; index++)
        if (!are_same(left.items[index], right.items[index]))
            return false;
    return left.count == right.count;
}

static const char *store_of(const hop_assembly *assembly) {
    return assembly->store_url == NULL ? NULL : assembly->store_url->text;
}

hop_texts hop_assembly_restart_keys(const hop_assembly *running, const hop_assembly *next,
                                    hop_arena *arena) {
    const hop_listen_model *former = &running->listen;
    const hop_listen_model *later = &next->listen;
    const struct {
        const char *key;
        bool is_same;
    } settings[] = {
        {"module", are_same(running->module, next->module)},
        {"store.postgres", are_same(store_of(running), store_of(next))},
        {"max_message_size", running->max_message_size == next->max_message_size},
        {"listen.zmq", are_same(former->zmq_endpoint, later->zmq_endpoint)},
        {"listen.curve", are_same(former->curve_secret_key, later->curve_secret_key) &&
                             are_same_lists(former->allowed_keys, later->allowed_keys)},
        {"listen.http", are_same(former->http.text, later->http.text)},
        {"listen.console", are_same(former->console.text, later->console.text)},
        {"listen.tls", are_same(former->tls_certificate, later->tls_certificate) &&
                           are_same(former->tls_key, later->tls_key)},
    };
    hop_texts keys = {0};
    for (size_t index = 0; index < HOP_COUNT(settings); index++)
        if (!settings[index].is_same)
            HOP_PUSH(arena, keys.items, keys.count, settings[index].key);
    return keys;
}
