/* Typed values out of a descriptor's maps. Each function reads the setting `key` of `map`, which
 * may be NULL, into a result that holds the default. A wrong value is a finding and leaves the
 * default, so that reading can go on and find the other mistakes. */
#pragma once

#include "runtime/assembly/yaml_tree.h"

/* A list of keys or choices. */
#define HOP_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Returns `node` if it is a map, else NULL. `what` names it in a finding. Keys that are not in
 * `known_keys` are findings, unless that is NULL. Keys that start with "x-" are left for anchors.
 */
const hop_node *hop_read_map(hop_findings *findings, const hop_node *node, const char *what,
                             const char *const *known_keys);

/* Returns a scalar's text with the environment's variables put in, or NULL. */
const char *hop_read_text(hop_findings *findings, const hop_node *node, const char *what);

/* The same for a secret, which has to come from a variable or a file. No finding quotes it. */
const char *hop_read_secret(hop_findings *findings, const hop_node *node, const char *what);

/* The same for a key of CURVE, or NULL. */
const char *hop_read_curve_key(hop_findings *findings, const hop_node *node, const char *what,
                               bool is_secret);

/* The setting `key` of `map`. Unless `map` is NULL, its absence is a finding that shows `example`.
 */
const hop_node *hop_require(hop_findings *findings, const hop_node *map, const char *key,
                            const char *example);

/* Whether `name`, found at `place`, may be the name of a module, a component or an export. */
bool hop_check_name(hop_findings *findings, hop_place place, const char *name);

/* Lets one value stand for a list of one. `node` may be NULL. */
size_t hop_item_count(const hop_node *node);
const hop_node *hop_item_at(const hop_node *node, size_t index);

void hop_setting_text(hop_findings *findings, const hop_node *map, const char *key,
                      const char **text);
void hop_setting_count(hop_findings *findings, const hop_node *map, const char *key, uint64_t low,
                       uint64_t high, uint64_t *count);
void hop_setting_number(hop_findings *findings, const hop_node *map, const char *key, double low,
                        double high, double *number);
void hop_setting_duration(hop_findings *findings, const hop_node *map, const char *key,
                          uint64_t low_ms, uint64_t *duration_ms);
void hop_setting_size(hop_findings *findings, const hop_node *map, const char *key, uint64_t low,
                      uint64_t high, uint64_t *size);
void hop_setting_rate(hop_findings *findings, const hop_node *map, const char *key,
                      uint64_t *interval_ns);

/* Returns the index of the setting among `choices`, in any letter case. The default is 0. */
size_t hop_setting_choice(hop_findings *findings, const hop_node *map, const char *key,
                          const char *const *choices);

/* Returns the path of a text file that can be read, or "" without the setting. */
char *hop_setting_file(hop_findings *findings, const hop_node *map, const char *key);
