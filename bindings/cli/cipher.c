/* twohop encrypt, and twohop decrypt */
#include "bindings/pipeline/cipher.h"

#include "bindings/cli/command.h"
#include "bindings/cli/files.h"
#include "runtime/base/stream.h"

/* The path is not quoted, as somebody may have put the key itself there. */
static const char *read_key(const hop_command_line *line, hop_error *error) {
    const char *path = hop_option_value(line, HOP_OPTION_SECRET_KEY);
    const char *key = path == NULL ? NULL : hop_read_text_file(path, line->arena, error);
    if (key != NULL && hop_is_cipher_key(key))
        return key;
    hop_error_set(error, HOP_USAGE,
                  "--secret-key has to name a file with a key of %d hexadecimal digits. Make one "
                  "with \"twohop keygen NAME --symmetric\"",
                  HOP_CIPHER_KEY_LENGTH);
    return NULL;
}

static bool convert(const hop_command_line *line, bool encrypts, hop_error *error) {
    const char *key = read_key(line, error);
    hop_bytes input = {0};
    if (key == NULL || !hop_file_read(line->operands.items[0], line->arena, &input, error))
        return false;

    hop_buffer output = {0};
    bool is_converted = encrypts ? hop_encrypt(key, NULL, input, &output, error)
                                 : hop_decrypt(&key, 1, input, &output, error);
    const char *path = line->operands.count > 1 ? line->operands.items[1] : "-";
    bool is_written = is_converted && hop_file_write(path, hop_buffer_bytes(&output), error);
    hop_buffer_free(&output);
    return is_written;
}

bool hop_command_encrypt(const hop_command_line *line, hop_error *error) {
    return convert(line, true, error);
}

bool hop_command_decrypt(const hop_command_line *line, hop_error *error) {
    return convert(line, false, error);
}
