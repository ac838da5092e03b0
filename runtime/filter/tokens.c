#include "runtime/filter/tokens.h"

#include "runtime/base/buffer.h"
#include "runtime/base/text.h"
#include "runtime/filter/filter.h"

#include <ctype.h>

bool hop_blame_column(size_t column, hop_error *error) {
    return hop_error_prefix(error, "column %zu of the filter", column);
}

static bool is_letter(char character) {
    return isalpha((unsigned char)character) || character == '_';
}

static bool is_digit(char character) {
    return isdigit((unsigned char)character);
}

/* A name goes on through dots and subscripts, and after a dot through a hyphen, as headers have. */
static size_t measure_word(const char *text) {
    const char *at = text;
    for (bool has_dot = false;; at++) {
        has_dot |= *at == '.';
        if (*at == '[' && strchr(at, ']') != NULL)
            at = strchr(at, ']');
        else if (!is_letter(*at) && !is_digit(*at) && *at != '.' &&
                 !(has_dot && *at == '-' && isalnum((unsigned char)at[1])))
            return (size_t)(at - text);
    }
}

/* Letters that cling to it are taken along, so that 5m is one mistake. */
static size_t measure_number(const char *text) {
    size_t size = 1;
    while (
        is_digit(text[size]) || is_letter(text[size]) || text[size] == '.' ||
        ((text[size] == '-' || text[size] == '+') && tolower((unsigned char)text[size - 1]) == 'e'))
        size++;
    return size;
}

static size_t measure_sign(const char *text) {
    if (hop_text_starts_with(text, "--")) /* It may be meant as a comment. */
        return 0;
    static const char *const signs[] = {"<>", "<=", ">=", "!=", "==", "<", ">", "=",
                                        "(",  ")",  ",",  "+",  "-",  "*", "/"};
    for (size_t index = 0; index < HOP_COUNT(signs); index++)
        if (hop_text_starts_with(text, signs[index]))
            return strlen(signs[index]);
    return 0;
}

/* A quote that is doubled stands for one. Returns the size with the quotes, or 0. */
static size_t read_quoted(const char *text, hop_token *token, hop_arena *arena, hop_error *error) {
    char quote = *text;
    char *content = HOP_NEW_ARRAY(arena, char, strlen(text));
    token->kind = quote == '"' ? HOP_TOKEN_QUOTED_NAME : HOP_TOKEN_TEXT;
    token->text = content;
    for (size_t at = 1; text[at] != '\0'; at++) {
        if (text[at] == quote && text[at + 1] != quote)
            return at + 1;
        at += text[at] == quote;
        *content++ = text[at];
    }
    hop_error_set(error, HOP_INVALID,
                  "this %c is never closed. To have one in a text, write it twice", quote);
    return 0;
}

/* Returns how much of `text` the token takes, or 0. */
static size_t read_token(const char *text, hop_token *token, hop_arena *arena, hop_error *error) {
    if (*text == '\'' || *text == '"')
        return read_quoted(text, token, arena, error);
    size_t size = measure_sign(text);
    token->kind = HOP_TOKEN_SIGN;
    if (is_letter(*text)) {
        token->kind = HOP_TOKEN_WORD;
        size = measure_word(text);
    } else if (is_digit(*text) || (*text == '.' && is_digit(text[1]))) {
        token->kind = HOP_TOKEN_NUMBER;
        size = measure_number(text);
    }
    token->text = hop_arena_text(arena, hop_bytes_at(text, size));
    if (size == 0)
        hop_error_set(error, HOP_INVALID,
                      "\"%.16s\" is no part of a filter. Write AND, OR and NOT, and put text in "
                      "plain ' quotes",
                      text);
    return size;
}

static size_t count_characters(const char *text, size_t size) {
    size_t count = 0;
    for (size_t index = 0; index < size; index++)
        count += ((unsigned char)text[index] & 0xC0) != 0x80;
    return count;
}

const hop_token *hop_tokens_read(const char *text, hop_arena *arena, hop_error *error) {
    hop_token *tokens = NULL;
    size_t count = 0;
    size_t column = 1;
    while (*text != '\0') {
        size_t size = strspn(text, " \t\r\n");
        if (size == 0) {
            hop_token token = {.column = column};
            size = read_token(text, &token, arena, error);
            HOP_PUSH(arena, tokens, count, token);
        }
        if (size == 0) {
            hop_blame_column(column, error);
            return NULL;
        }
        column += count_characters(text, size);
        text += size;
    }
    hop_token end = {.kind = HOP_TOKEN_END, .text = "", .column = column};
    HOP_PUSH(arena, tokens, count, end);
    return tokens;
}

char *hop_filter_mask(const char *text, hop_arena *arena) {
    hop_buffer masked = {0};
    hop_error ignored;
    for (const hop_token *token = hop_tokens_read(text, arena, &ignored);
         token != NULL && token->kind != HOP_TOKEN_END; token++) {
        bool is_value = token->kind == HOP_TOKEN_TEXT || token->kind == HOP_TOKEN_NUMBER;
        hop_buffer_printf(&masked, "%s%s", hop_buffer_size(&masked) == 0 ? "" : " ",
                          is_value ? HOP_MASK : token->text);
    }
    return hop_buffer_move_text(&masked, arena);
}
