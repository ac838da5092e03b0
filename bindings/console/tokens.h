/* The console's two tokens. Each is a private file in the data directory, so whoever may use the
 * command may read it. It lasts until that is deleted, and the module is started again. */
#pragma once

#include "runtime/base/error.h"

#define HOP_TOKEN_LENGTH 32

typedef struct {
    char text[HOP_TOKEN_LENGTH + 1];
} hop_console_token;

typedef enum { HOP_TOKEN_OF_OPERATOR, HOP_TOKEN_OF_READER } hop_token_role;

/* Whether `text` has the form of a token. */
bool hop_is_token(const char *text);

HOP_MUST_USE bool hop_token_read(const char *data_path, hop_token_role role,
                                 hop_console_token *token, hop_error *error);

/* The same, but it draws a new one if there is none that is whole. */
HOP_MUST_USE bool hop_token_provide(const char *data_path, hop_token_role role,
                                    hop_console_token *token, hop_error *error);
