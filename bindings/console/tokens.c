#include "bindings/console/tokens.h"

#include "runtime/base/stream.h"
#include "runtime/host/data_directory.h"

#include <fcntl.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

#define TOKEN_DIGITS "0123456789abcdef"

typedef struct {
    char text[PATH_MAX];
} file_path;

static file_path path_of(const char *data_path, hop_token_role role) {
    file_path path;
    snprintf(path.text, sizeof path.text, "%s/" HOP_TOKEN_FILE_PREFIX "%s", data_path,
             role == HOP_TOKEN_OF_READER ? "-read-only" : "");
    return path;
}

bool hop_is_token(const char *text) {
    return strlen(text) == HOP_TOKEN_LENGTH && strspn(text, TOKEN_DIGITS) == HOP_TOKEN_LENGTH;
}

bool hop_token_read(const char *data_path, hop_token_role role, hop_console_token *token,
                    hop_error *error) {
    file_path path = path_of(data_path, role);
    hop_buffer content = {0};
    bool is_read = hop_stream_read_file(path.text, HOP_TOKEN_LENGTH + 1, &content) &&
                   strspn(hop_buffer_text(&content), TOKEN_DIGITS) == HOP_TOKEN_LENGTH;
    if (is_read)
        snprintf(token->text, sizeof token->text, "%s", hop_buffer_text(&content));
    hop_buffer_free(&content);
    return is_read || hop_error_set(error, HOP_SYSTEM_FAILED,
                                    "cannot read a token from %s. Start the module again, which "
                                    "makes a new one",
                                    path.text);
}

bool hop_token_provide(const char *data_path, hop_token_role role, hop_console_token *token,
                       hop_error *error) {
    if (hop_token_read(data_path, role, token, error))
        return true;
    uint8_t drawn[HOP_TOKEN_LENGTH / 2];
    randombytes_buf(drawn, sizeof drawn);
    sodium_bin2hex(token->text, sizeof token->text, drawn, sizeof drawn);

    file_path path = path_of(data_path, role);
    unlink(path.text);
    int file = open(path.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool is_written = (file >= 0 && dprintf(file, "%s\n", token->text) > 0 && fsync(file) == 0) ||
                      hop_error_set_errno(error, "cannot write %s", path.text);
    if (file >= 0)
        close(file);
    return is_written;
}
