#include "bindings/cli/spool.h"

static bool fail(hop_error *error) {
    return hop_error_set_errno(error, "cannot keep the messages in a temporary file");
}

bool hop_spool_add(hop_spool *spool, hop_bytes payload, hop_error *error) {
    if (spool->file == NULL)
        spool->file = tmpfile();
    if (spool->file == NULL || fwrite(&payload.size, sizeof payload.size, 1, spool->file) != 1 ||
        (payload.size > 0 && fwrite(payload.data, payload.size, 1, spool->file) != 1))
        return fail(error);
    return true;
}

bool hop_spool_replay(hop_spool *spool,
                      bool (*visit)(void *self, hop_bytes payload, hop_error *error), void *self,
                      hop_error *error) {
    if (spool->file == NULL)
        return true;
    if (fseek(spool->file, 0, SEEK_SET) != 0)
        return fail(error);
    for (size_t size = 0; fread(&size, sizeof size, 1, spool->file) == 1;) {
        uint8_t *data = hop_buffer_reserve(&spool->payload, size);
        if (fread(data, 1, size, spool->file) != size)
            return fail(error);
        if (!visit(self, hop_bytes_at(data, size), error))
            return false;
    }
    return !ferror(spool->file) || fail(error);
}

void hop_spool_free(hop_spool *spool) {
    if (spool->file != NULL)
        fclose(spool->file);
    hop_buffer_free(&spool->payload);
}
