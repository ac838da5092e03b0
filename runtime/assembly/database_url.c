#include "runtime/assembly/database_url.h"

#include "runtime/base/buffer.h"
#include "runtime/base/text.h"

#include <libpq-fe.h>

static const char *value_of(const PQconninfoOption *options, const char *keyword) {
    for (const PQconninfoOption *option = options; option->keyword != NULL; option++)
        if (option->val != NULL && hop_text_equals(option->keyword, keyword))
            return option->val;
    return "";
}

/* A raw @ or / in a password ends it early. The rest would pass for the host, the port or the
 * database, and those are shown. */
static bool has_stray_password(const char *text, const PQconninfoOption *options) {
    const char *host = value_of(options, "host");
    const char *port = value_of(options, "port");
    return port[strspn(port, "0123456789,")] != '\0' ||
           (*host != '\0' && strchr(host + 1, '@') != NULL) ||
           (strstr(text, "://") != NULL && strchr(value_of(options, "dbname"), '@') != NULL);
}

static void append_pair(hop_buffer *pairs, const PQconninfoOption *option) {
    hop_buffer_printf(pairs, "%s%s='", hop_buffer_size(pairs) == 0 ? "" : " ", option->keyword);
    for (const char *next = option->val; *next != '\0'; next++)
        hop_buffer_printf(pairs, "%s%c", *next == '\'' || *next == '\\' ? "\\" : "", *next);
    hop_buffer_printf(pairs, "'");
}

/* libpq marks a secret with a star, but not the keys of SCRAM. */
static bool is_secret(const PQconninfoOption *option) {
    return *option->dispchar == '*' || hop_text_starts_with(option->keyword, "scram_");
}

static const char *list_public_pairs(const PQconninfoOption *options, hop_arena *arena) {
    hop_buffer pairs = {0};
    for (const PQconninfoOption *option = options; option->keyword != NULL; option++)
        if (option->val != NULL && !is_secret(option))
            append_pair(&pairs, option);
    return hop_buffer_move_text(&pairs, arena);
}

static const char *describe(const PQconninfoOption *options, hop_arena *arena) {
    const char *name = value_of(options, "dbname");
    const char *host = value_of(options, *value_of(options, "host") != '\0' ? "host" : "hostaddr");
    const char *port = value_of(options, "port");
    hop_buffer text = {0};
    if (*name == '\0')
        hop_buffer_printf(&text, "the database");
    else
        hop_buffer_printf(&text, "database \"%.64s\"", name);
    if (*host != '\0')
        hop_buffer_printf(&text, " at %.128s%s%.32s", host, *port == '\0' ? "" : ":", port);
    return hop_buffer_move_text(&text, arena);
}

static bool check(const char *text, const PQconninfoOption *options, hop_arena *arena,
                  hop_error *error) {
    const char *pairs = options == NULL ? "" : list_public_pairs(options, arena);
    if (options == NULL || *text == '\0' || strchr(pairs, '\n') != NULL)
        return hop_error_set(error, HOP_INVALID,
                             "it is not the URL of a database, or has a parameter that libpq does "
                             "not know. Write one like postgresql://user:password@host:5432/name");
    return !has_stray_password(text, options) ||
           hop_error_set(error, HOP_INVALID,
                         "the URL has a port that is no number, or an @ out of place. In a "
                         "password, write %%40 for @ and %%2F for /");
}

const hop_database_url *hop_database_url_parse(const char *text, hop_arena *arena,
                                               hop_error *error) {
    PQconninfoOption *options = PQconninfoParse(text, NULL); /* Its own error would quote. */
    hop_database_url *url = NULL;
    if (check(text, options, arena, error)) {
        url = HOP_NEW(arena, hop_database_url);
        url->text = hop_arena_printf(arena, "%s", text);
        url->public_text = list_public_pairs(options, arena);
        url->description = describe(options, arena);
    }
    PQconninfoFree(options);
    return url;
}
