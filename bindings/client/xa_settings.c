#include "bindings/client/xa_settings.h"

#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"

#include <ctype.h>
#include <strings.h>

#define DEFAULT_BRANCH_TIMEOUT_MS 60000

static char *trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]); end--)
        end[-1] = '\0';
    return text;
}

static bool read_duration(const char *value, uint64_t *duration_ms, hop_error *error) {
    return hop_parse_duration(value, duration_ms, error) &&
           (*duration_ms > 0 || hop_error_set(error, HOP_INVALID, "it has to be above 0"));
}

static bool read_value(const char *name, const char *value, hop_xa_settings *settings,
                       hop_error *error) {
    uint64_t number = 0;
    bool is_read = true;
    if (strcasecmp(name, "address") == 0) {
        settings->address = value;
    } else if (strcasecmp(name, "server_key") == 0) {
        settings->session.server_key = value;
    } else if (strcasecmp(name, "secret_key") == 0) {
        settings->session.secret_key = value;
    } else if (strcasecmp(name, "branch_timeout") == 0) {
        is_read = read_duration(value, &settings->branch_timeout_ms, error);
    } else if (strcasecmp(name, "timeout") == 0) {
        is_read = read_duration(value, &number, error);
        settings->session.timeout_ms = (uint32_t)hop_min(number, UINT32_MAX);
    } else if (strcasecmp(name, "prefetch") == 0) {
        is_read = hop_parse_count(value, 1, HOP_MAX_UNACKNOWLEDGED, &number, error);
        settings->session.prefetch = (uint32_t)number;
    } else {
        return hop_error_set(error, HOP_INVALID,
                             "it is not NAME=VALUE with one of the names address, branch_timeout, "
                             "timeout, prefetch, server_key and secret_key");
    }
    return is_read || hop_error_prefix(error, "%s", name);
}

bool hop_xa_settings_read(const char *text, hop_xa_settings *settings, hop_arena *arena,
                          hop_error *error) {
    *settings = (hop_xa_settings){.session = *HOP_SESSION(.mode = HOP_TRANSACTED),
                                  .branch_timeout_ms = DEFAULT_BRANCH_TIMEOUT_MS};
    char *rest = hop_arena_text(arena, hop_bytes_of_text(text == NULL ? "" : text));
    for (size_t place = 1; rest != NULL; place++) {
        char *value = trim(strsep(&rest, ";"));
        if (*value == '\0')
            continue;
        char *name = strsep(&value, "=");
        bool is_read = value == NULL ? read_value("", "", settings, error)
                                     : read_value(trim(name), trim(value), settings, error);
        if (!is_read)
            return hop_error_prefix(error, "setting %zu of xa_open", place);
    }
    return true;
}
