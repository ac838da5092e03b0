#include "runtime/assembly/settings.h"

#include <strings.h>

#include "runtime/assembly/environment.h"
#include "runtime/base/bounds.h"
#include "runtime/base/curve.h"
#include "runtime/base/hint.h"
#include "runtime/base/quantity.h"
#include "runtime/base/stream.h"
#include "runtime/base/text.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define MAX_NAME_LENGTH 64

static void check_key(hop_findings *findings, const hop_node *key, const char *what,
                      const char *const *known_keys) {
    hop_hint hint = {.wanted = key->text};
    for (; *known_keys != NULL; known_keys++) {
        if (hop_text_equals(*known_keys, key->text))
            return;
        hop_hint_offer(&hint, *known_keys);
    }
    if (!hop_text_starts_with(key->text, "x-"))
        hop_findings_add(findings, key->place, "unknown key \"%s\" in %s. %s", key->text, what,
                         hop_hint_sentence(&hint));
}

const hop_node *hop_read_map(hop_findings *findings, const hop_node *node, const char *what,
                             const char *const *known_keys) {
    if (node == NULL || node->kind == HOP_NODE_EMPTY)
        return NULL;
    if (node->kind != HOP_NODE_MAP) {
        hop_findings_add(findings, node->place,
                         "%s must be a map. Write it as \"key: value\" lines.", what);
        return NULL;
    }
    for (size_t index = 0; known_keys != NULL && index < node->child_count; index++)
        check_key(findings, node->children[index].key, what, known_keys);
    return node;
}

static void report(hop_findings *findings, const hop_node *node, const char *what,
                   const hop_error *error) {
    hop_findings_add(findings, node->place, "%s: %s.", what, error->text);
}

static const char *read_scalar(hop_findings *findings, const hop_node *node, const char *what,
                               bool is_secret) {
    if (node == NULL)
        return NULL;
    if (node->kind != HOP_NODE_SCALAR) {
        hop_findings_add(findings, node->place, "%s takes one plain value.%s", what,
                         node->kind == HOP_NODE_MAP ? " Quote one that begins with {." : "");
        return NULL;
    }
    hop_error error;
    const char *text =
        hop_environment_expand(node->text, is_secret, findings->path, findings->arena, &error);
    if (text == NULL)
        report(findings, node, what, &error);
    return text;
}

const char *hop_read_text(hop_findings *findings, const hop_node *node, const char *what) {
    return read_scalar(findings, node, what, false);
}

const char *hop_read_secret(hop_findings *findings, const hop_node *node, const char *what) {
    if (node != NULL && node->kind == HOP_NODE_SCALAR && !hop_text_starts_with(node->text, "${")) {
        hop_findings_add(findings, node->place,
                         "%s is a secret, and does not belong in a descriptor. Write \"${NAME}\" "
                         "for a variable, or \"${file:PATH}\".",
                         what);
        return NULL;
    }
    return read_scalar(findings, node, what, true);
}

const char *hop_read_curve_key(hop_findings *findings, const hop_node *node, const char *what,
                               bool is_secret) {
    const char *key = (is_secret ? hop_read_secret : hop_read_text)(findings, node, what);
    if (key == NULL || hop_is_curve_key(key))
        return key;
    hop_findings_add(findings, node->place,
                     "%s is not a key of 40 characters. Make a pair with \"twohop keygen NAME\", "
                     "and write \"${file:NAME.%s}\".",
                     what, is_secret ? "key" : "pub");
    return NULL;
}

const hop_node *hop_require(hop_findings *findings, const hop_node *map, const char *key,
                            const char *example) {
    const hop_node *node = hop_node_get(map, key);
    if (map != NULL && node == NULL)
        hop_findings_add(findings, map->place, "%s is missing here. Add \"%s: %s\".", key, key,
                         example);
    return node;
}

bool hop_name_check(const char *name, hop_error *error) {
    size_t length = strspn(name, NAME_CHARACTERS);
    return (length > 0 && length <= MAX_NAME_LENGTH && name[length] == '\0' && *name != '-') ||
           hop_error_set(error, HOP_INVALID,
                         "\"%.100s\" cannot be a name. Use up to %d letters, digits, _ and -", name,
                         MAX_NAME_LENGTH);
}

bool hop_check_name(hop_findings *findings, hop_place place, const char *name) {
    hop_error error;
    bool is_name = hop_name_check(name, &error);
    if (!is_name)
        hop_findings_add(findings, place, "%s.", error.text);
    return is_name;
}

size_t hop_item_count(const hop_node *node) {
    if (node == NULL || node->kind == HOP_NODE_EMPTY)
        return 0;
    return node->kind == HOP_NODE_LIST ? node->child_count : 1;
}

const hop_node *hop_item_at(const hop_node *node, size_t index) {
    return node->kind == HOP_NODE_LIST ? node->children[index].value : node;
}

void hop_setting_text(hop_findings *findings, const hop_node *map, const char *key,
                      const char **text) {
    const char *value = hop_read_text(findings, hop_node_get(map, key), key);
    if (value != NULL)
        *text = value;
}

void hop_setting_count(hop_findings *findings, const hop_node *map, const char *key, uint64_t low,
                       uint64_t high, uint64_t *count) {
    const hop_node *node = hop_node_get(map, key);
    const char *text = hop_read_text(findings, node, key);
    hop_error error;
    if (text != NULL && !hop_parse_count(text, low, high, count, &error))
        report(findings, node, key, &error);
}

void hop_setting_number(hop_findings *findings, const hop_node *map, const char *key, double low,
                        double high, double *number) {
    const hop_node *node = hop_node_get(map, key);
    const char *text = hop_read_text(findings, node, key);
    hop_error error;
    if (text != NULL && !hop_parse_number(text, low, high, number, &error))
        report(findings, node, key, &error);
}

void hop_setting_duration(hop_findings *findings, const hop_node *map, const char *key,
                          uint64_t low_ms, uint64_t *duration_ms) {
    const hop_node *node = hop_node_get(map, key);
    const char *text = hop_read_text(findings, node, key);
    if (text == NULL)
        return;
    hop_error error;
    if (!hop_parse_duration(text, duration_ms, &error))
        report(findings, node, key, &error);
    else if (*duration_ms < low_ms)
        hop_findings_add(findings, node->place, "%s: make it at least %s.", key,
                         hop_format_duration(low_ms).text);
}

void hop_setting_size(hop_findings *findings, const hop_node *map, const char *key, uint64_t low,
                      uint64_t high, uint64_t *size) {
    const hop_node *node = hop_node_get(map, key);
    const char *text = hop_read_text(findings, node, key);
    if (text == NULL)
        return;
    hop_error error;
    if (!hop_parse_size(text, size, &error))
        report(findings, node, key, &error);
    else if (*size < low || *size > high)
        hop_findings_add(findings, node->place, "%s: make it from %s to %s.", key,
                         hop_format_size(low).text, hop_format_size(high).text);
}

void hop_setting_rate(hop_findings *findings, const hop_node *map, const char *key,
                      uint64_t *interval_ns) {
    const hop_node *node = hop_node_get(map, key);
    const char *text = hop_read_text(findings, node, key);
    hop_error error;
    if (text != NULL && !hop_parse_rate(text, interval_ns, &error))
        report(findings, node, key, &error);
}

size_t hop_setting_choice(hop_findings *findings, const hop_node *map, const char *key,
                          const char *const *choices) {
    const hop_node *node = hop_node_get(map, key);
    hop_hint hint = {.wanted = hop_read_text(findings, node, key)};
    if (hint.wanted == NULL)
        return 0;
    for (size_t index = 0; choices[index] != NULL; index++) {
        if (strcasecmp(choices[index], hint.wanted) == 0)
            return index;
        hop_hint_offer(&hint, choices[index]);
    }
    hop_findings_add(findings, node->place, "%s cannot be \"%s\". %s", key, hint.wanted,
                     hop_hint_sentence(&hint));
    return 0;
}

char *hop_setting_file(hop_findings *findings, const hop_node *map, const char *key) {
    const hop_node *node = hop_node_get(map, key);
    const char *path = hop_read_text(findings, node, key);
    if (path == NULL)
        return "";
    path = hop_path_beside(findings->path, path, findings->arena);
    hop_error error;
    if (hop_read_text_file(path, findings->arena, &error) == NULL)
        report(findings, node, key, &error);
    return (char *)path;
}
