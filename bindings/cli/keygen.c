/* twohop keygen */
#include "bindings/cli/command.h"
#include "bindings/cli/output.h"
#include "bindings/pipeline/cipher.h"
#include "runtime/base/curve.h"
#include "runtime/base/stream.h"
#include "runtime/base/text.h"

#include <fcntl.h>
#include <unistd.h>
#include <zmq.h>

typedef struct {
    char public[HOP_CURVE_KEY_LENGTH + 1];
    char secret[HOP_CURVE_KEY_LENGTH + 1];
} key_pair;

/* A public key may be pasted into a descriptor, where "${" would begin a variable. */
static bool draw_keys(key_pair *keys, hop_error *error) {
    do {
        if (zmq_curve_keypair(keys->public, keys->secret) != 0)
            return hop_error_set_errno(error, "cannot make keys");
    } while (strstr(keys->public, "${") != NULL);
    return true;
}

static bool write_key(const char *path, const char *line, mode_t mode, hop_error *error) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0 && errno == EEXIST)
        return hop_error_set(error, HOP_CONFLICT,
                             "%s exists. Choose another name, or remove the old one first", path);
    bool is_written =
        (file >= 0 && hop_stream_write_all(file, hop_bytes_of_text(line)) && fsync(file) == 0) ||
        hop_error_set_errno(error, "cannot write %s", path);
    if (file >= 0)
        close(file);
    if (file >= 0 && !is_written)
        unlink(path);
    return is_written;
}

static bool make_symmetric_key(const hop_command_line *line, const char *path, hop_error *error) {
    hop_cipher_key key;
    if (!hop_cipher_key_draw(&key, error) ||
        !write_key(path, hop_arena_printf(line->arena, "%s\n", key.text), 0600, error))
        return false;
    if (hop_has_option(line, HOP_OPTION_JSON))
        hop_print_json(json_pack("{s:s}", "secret_file", hop_text_keep(line->arena, path)));
    else
        printf("wrote %s, which is a secret that both sides share\n",
               hop_text_printable(line->arena, path));
    return true;
}

bool hop_command_keygen(const hop_command_line *line, hop_error *error) {
    hop_arena *arena = line->arena;
    const char *secret_path = hop_arena_printf(arena, "%s.key", line->operands.items[0]);
    if (hop_has_option(line, HOP_OPTION_SYMMETRIC))
        return make_symmetric_key(line, secret_path, error);

    const char *public_path = hop_arena_printf(arena, "%s.pub", line->operands.items[0]);
    key_pair keys;
    if (!draw_keys(&keys, error) ||
        !write_key(secret_path, hop_arena_printf(arena, "%s\n", keys.secret), 0600, error))
        return false;
    if (!write_key(public_path, hop_arena_printf(arena, "%s\n", keys.public), 0644, error)) {
        unlink(secret_path);
        return false;
    }

    if (hop_has_option(line, HOP_OPTION_JSON))
        hop_print_json(json_pack("{s:s, s:s, s:s}", "public_key", keys.public, "public_file",
                                 hop_text_keep(arena, public_path), "secret_file",
                                 hop_text_keep(arena, secret_path)));
    else
        printf("wrote %s, which is secret, and %s, which is for the other side\n",
               hop_text_printable(arena, secret_path), hop_text_printable(arena, public_path));
    return true;
}
