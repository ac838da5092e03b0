/* Reading the command line. */
#include "bindings/cli/command.h"
#include "runtime/base/hint.h"
#include "runtime/base/local_socket.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"

#include <strings.h>

static const struct {
    const char *name;
    bool takes_value;
} known_options[HOP_OPTION_COUNT] = {
    [HOP_OPTION_DATA] = {"--data", true},
    [HOP_OPTION_HELP] = {"--help", false},
    [HOP_OPTION_VERSION] = {"--version", false},
    [HOP_OPTION_JSON] = {"--json", false},
    [HOP_OPTION_ENGINE] = {"--engine", true},
    [HOP_OPTION_TOKEN_FILE] = {"--token-file", true},
    [HOP_OPTION_CA_FILE] = {"--ca-file", true},
    [HOP_OPTION_LOG] = {"--log", true},
    [HOP_OPTION_FILE] = {"--file", true},
    [HOP_OPTION_RAW] = {"--raw", true},
    [HOP_OPTION_REPEAT] = {"--repeat", true},
    [HOP_OPTION_WINDOW] = {"--window", true},
    [HOP_OPTION_CONNECT] = {"--connect", true},
    [HOP_OPTION_TIMEOUT] = {"--timeout", true},
    [HOP_OPTION_READY] = {"--ready", false},
    [HOP_OPTION_IDLE] = {"--idle", false},
    [HOP_OPTION_SET] = {"--set", true},
    [HOP_OPTION_PAYLOAD] = {"--payload", true},
    [HOP_OPTION_ALL] = {"--all", false},
    [HOP_OPTION_SALVAGE] = {"--salvage", false},
    [HOP_OPTION_HEADER] = {"--header", true},
    [HOP_OPTION_IDEMPOTENCY_KEY] = {"--idempotency-key", true},
    [HOP_OPTION_SERVER_KEY] = {"--server-key", true},
    [HOP_OPTION_SECRET_KEY] = {"--secret-key", true},
    [HOP_OPTION_FORCE] = {"--force", false},
    [HOP_OPTION_WHERE] = {"--where", true},
    [HOP_OPTION_LIMIT] = {"--limit", true},
    [HOP_OPTION_DRY_RUN] = {"--dry-run", false},
    [HOP_OPTION_GROUP] = {"--group", true},
    [HOP_OPTION_STATE] = {"--state", true},
    [HOP_OPTION_TO] = {"--to", true},
    [HOP_OPTION_OPERATION] = {"--operation", true},
    [HOP_OPTION_RATE] = {"--rate", true},
    [HOP_OPTION_DETACH] = {"--detach", false},
    [HOP_OPTION_REVISION] = {"--revision", true},
    [HOP_OPTION_REVEAL] = {"--reveal", false},
    [HOP_OPTION_PAUSED] = {"--paused", false},
    [HOP_OPTION_READ_ONLY] = {"--read-only", false},
    [HOP_OPTION_ENTRY] = {"--entry", true},
    [HOP_OPTION_EXIT] = {"--exit", true},
    [HOP_OPTION_FAILURE] = {"--failure", true},
    [HOP_OPTION_RESET] = {"--reset", false},
    [HOP_OPTION_DELAY] = {"--delay", true},
    [HOP_OPTION_EXPIRES] = {"--expires", true},
    [HOP_OPTION_BEST_EFFORT] = {"--best-effort", false},
    [HOP_OPTION_REPORT] = {"--report", false},
    [HOP_OPTION_DISCARD] = {"--discard", false},
    [HOP_OPTION_REPLY_TO] = {"--reply-to", true},
    [HOP_OPTION_CORRELATION_ID] = {"--correlation-id", true},
    [HOP_OPTION_TYPE] = {"--type", true},
    [HOP_OPTION_DURABLE] = {"--durable", true},
    [HOP_OPTION_SYMMETRIC] = {"--symmetric", false},
    [HOP_OPTION_KEY] = {"--key", true},
    [HOP_OPTION_ID] = {"--id", true},
    [HOP_OPTION_BREAK] = {"--break", false},
    [HOP_OPTION_CLEAR] = {"--clear", false},
    [HOP_OPTION_DESCRIPTOR] = {"--descriptor", true},
    [HOP_OPTION_TOOL] = {"--tool", true},
    [HOP_OPTION_ANSWER] = {"--answer", true},
    [HOP_OPTION_DATABASES] = {"--databases", false},
};

static hop_option find_option(const char *name, hop_error *error) {
    hop_hint hint = {.wanted = hop_text_equals(name, "-h") ? "--help" : name};
    for (hop_option option = 0; option < HOP_OPTION_COUNT; option++) {
        if (hop_text_equals(known_options[option].name, hint.wanted))
            return option;
        hop_hint_offer(&hint, known_options[option].name);
    }
    hop_error_set(error, HOP_USAGE, "there is no option %.64s. %s", name,
                  hint.nearest != NULL ? hop_hint_sentence(&hint)
                                       : "Try --help, or put it after -- if it is no option.");
    return HOP_OPTION_COUNT;
}

/* Moves `*rest` past the option and its value. */
static bool read_option(hop_command_line *line, char ***rest, hop_error *error) {
    const char *word = *(*rest)++;
    size_t name_length = strcspn(word, "=");
    const char *name = hop_arena_text(line->arena, hop_bytes_at(word, name_length));
    hop_option option = find_option(name, error);
    if (option == HOP_OPTION_COUNT)
        return false;

    const char *value = word[name_length] == '=' ? word + name_length + 1 : NULL;
    if (!known_options[option].takes_value && value != NULL)
        return hop_error_set(error, HOP_USAGE, "%s takes no value", name);
    if (known_options[option].takes_value && value == NULL && **rest != NULL)
        value = *(*rest)++;
    if (known_options[option].takes_value && (value == NULL || *value == '\0'))
        return hop_error_set(error, HOP_USAGE, "%s needs a value", name);
    hop_words *values = &line->options[option];
    HOP_PUSH(line->arena, values->items, values->count, value == NULL ? "" : value);
    return true;
}

bool hop_command_line_parse(hop_command_line *line, char **words, hop_error *error) {
    bool has_options = true;
    while (*words != NULL) {
        const char *word = *words;
        if (!has_options || word[0] != '-' || word[1] == '\0') {
            HOP_PUSH(line->arena, line->operands.items, line->operands.count, word);
            words++;
        } else if (hop_text_equals(word, "--")) {
            has_options = false;
            words++;
        } else if (!read_option(line, &words, error)) {
            return false;
        }
    }
    return true;
}

const char *hop_option_name(hop_option option) {
    return known_options[option].name;
}

bool hop_option_takes_value(hop_option option) {
    return known_options[option].takes_value;
}

const char *hop_option_value(const hop_command_line *line, hop_option option) {
    const hop_words *values = &line->options[option];
    return values->count == 0 ? NULL : values->items[values->count - 1];
}

char *hop_option_text(const hop_command_line *line, hop_option option) {
    return hop_has_option(line, option) ? (char *)hop_option_value(line, option) : "";
}

const char *hop_data_path(const hop_command_line *line) {
    const char *path = hop_option_value(line, HOP_OPTION_DATA);
    return path != NULL ? path : hop_default_data_path();
}

static bool blame_option(hop_option option, hop_error *error) {
    error->code = HOP_USAGE;
    return hop_error_prefix(error, "%s", hop_option_name(option));
}

bool hop_option_count(const hop_command_line *line, hop_option option, uint64_t high,
                      uint64_t *count, hop_error *error) {
    const char *text = hop_option_value(line, option);
    return text == NULL || hop_parse_count(text, 1, high, count, error) ||
           blame_option(option, error);
}

bool hop_option_duration(const hop_command_line *line, hop_option option, uint64_t *duration_ms,
                         hop_error *error) {
    const char *text = hop_option_value(line, option);
    return text == NULL || hop_parse_duration(text, duration_ms, error) ||
           blame_option(option, error);
}

bool hop_option_timeout(const hop_command_line *line, uint64_t *timeout_ms, hop_error *error) {
    return hop_option_duration(line, HOP_OPTION_TIMEOUT, timeout_ms, error);
}

bool hop_option_choice(const hop_command_line *line, hop_option option, const char *const *choices,
                       unsigned *choice, hop_error *error) {
    hop_hint hint = {.wanted = hop_option_value(line, option)};
    if (hint.wanted == NULL)
        return true;
    for (unsigned index = 0; choices[index] != NULL; index++) {
        if (strcasecmp(choices[index], hint.wanted) == 0) {
            *choice = index;
            return true;
        }
        hop_hint_offer(&hint, choices[index]);
    }
    return hop_error_set(error, HOP_USAGE, "%s is one of %s, not \"%.64s\"",
                         hop_option_name(option), hop_hint_names(&hint), hint.wanted);
}

bool hop_option_rate(const hop_command_line *line, uint64_t *interval_ns, hop_error *error) {
    const char *text = hop_option_value(line, HOP_OPTION_RATE);
    if (text != NULL && strspn(text, "0123456789.") == strlen(text))
        text = hop_arena_printf(line->arena, "%s/s", text);
    return text == NULL || hop_parse_rate(text, interval_ns, error) ||
           blame_option(HOP_OPTION_RATE, error);
}
