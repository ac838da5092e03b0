#include "bindings/cli/fleet/token_list.h"

#include "bindings/console/tokens.h"
#include "runtime/base/text.h"

#define BLANKS " \t\r"
#define TOKEN_FRAGMENT "#token="

typedef struct {
    const char *address; /* NULL for any. */
    const char *token;
} entry;

/* It is strict, so that no other secret is sent when the wrong file is named. */
static bool read_entry(char *line, hop_arena *arena, entry *found, hop_error *error) {
    char *fragment = strstr(line, TOKEN_FRAGMENT);
    if (fragment != NULL)
        memset(fragment, ' ', strlen(TOKEN_FRAGMENT));
    char *rest = NULL;
    const char *first = strtok_r(line, BLANKS, &rest);
    const char *second = strtok_r(NULL, BLANKS, &rest);
    *found = (entry){.token = second != NULL ? second : first};
    if (!hop_is_token(found->token) || strtok_r(NULL, BLANKS, &rest) != NULL)
        return hop_error_set(error, HOP_USAGE,
                             "write a token of %d hexadecimal digits, with or without a URL before "
                             "it. \"twohop console\" prints both, on the engine's machine",
                             HOP_TOKEN_LENGTH);
    hop_engine_address address = {0};
    if (second != NULL && !hop_engine_address_parse(first, arena, &address, error))
        return false;
    found->address = address.text;
    return true;
}

const char *hop_token_list_find(const char *list, const hop_engine_address *address,
                                hop_arena *arena, hop_error *error) {
    const char *own = NULL;
    const char *common = NULL;
    char *rest = hop_arena_text(arena, hop_bytes_of_text(list));
    for (size_t number = 1; rest != NULL; number++) {
        char *line = strsep(&rest, "\n");
        line += strspn(line, BLANKS);
        if (*line == '\0' || *line == '#')
            continue;
        entry found;
        if (!read_entry(line, arena, &found, error)) {
            hop_error_prefix(error, "line %zu", number);
            return NULL;
        }
        if (found.address == NULL && common != NULL) {
            hop_error_set(error, HOP_USAGE,
                          "line %zu: a second token with no URL. Put each engine's URL before its "
                          "token",
                          number);
            return NULL;
        }
        if (found.address == NULL)
            common = found.token;
        else if (hop_text_equals(found.address, address->text))
            own = found.token;
    }
    if (own == NULL && common == NULL)
        hop_error_set(error, HOP_USAGE, "there is no token for %s. Add a line with both",
                      address->text);
    return own != NULL ? own : common;
}
