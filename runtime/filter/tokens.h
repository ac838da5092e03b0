/* The words of a filter. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/error.h"

typedef enum {
    HOP_TOKEN_END,
    HOP_TOKEN_WORD, /* A keyword or a name. */
    HOP_TOKEN_QUOTED_NAME,
    HOP_TOKEN_TEXT,
    HOP_TOKEN_NUMBER,
    HOP_TOKEN_SIGN,
} hop_token_kind;

typedef struct {
    hop_token_kind kind;
    const char *text; /* Without its quotes. */
    size_t column;    /* In characters, from 1. */
} hop_token;

/* Returns them in `arena`, ending with HOP_TOKEN_END; or NULL with HOP_INVALID. */
HOP_MUST_USE const hop_token *hop_tokens_read(const char *text, hop_arena *arena, hop_error *error);

/* Puts the column in front of an error that is set. Returns false. */
bool hop_blame_column(size_t column, hop_error *error);
