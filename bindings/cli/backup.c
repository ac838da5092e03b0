/* twohop backup, and twohop restore */
#include "bindings/cli/backup.h"

#include "bindings/cli/output.h"
#include "runtime/base/text.h"
#include "runtime/host/data_directory.h"
#include "runtime/recovery/store_copy.h"
#include "runtime/store/disk_reserve.h"
#include "runtime/store/lmdb_store.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define BACKUP_FILE_NAME "backup.mdb"
#define PARTIAL_FILE_NAME HOP_LMDB_FILE_NAME "-partial"
/* A record may leave as much again of its page empty. */
#define PAGE_SLACK_FACTOR 2

typedef struct {
    const hop_command_line *line;
    hop_store *from;
    const char *path; /* Of the directory that is written. */
    int directory;
    const char *file_name;
    bool is_restoring;
} transfer;

hop_store *hop_backup_open(const char *directory, hop_arena *arena, hop_error *error) {
    const char *path = hop_arena_printf(arena, "%s/" BACKUP_FILE_NAME, directory);
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        hop_error_set(error, HOP_INVALID,
                      "there is no backup in %s. Name a directory that \"twohop backup\" wrote",
                      directory);
        return NULL;
    }
    hop_store *store = hop_lmdb_file_read(path, error);
    if (store == NULL)
        hop_error_prefix(error, "cannot use %s", path);
    return store;
}

hop_store *hop_snapshot_open(const hop_command_line *line, hop_error *error) {
    const char *path = hop_data_path(line);
    hop_data_directory directory;
    bool is_there = hop_data_directory_visit(&directory, path, error);
    hop_data_directory_close(&directory);
    hop_store *store = is_there ? hop_lmdb_snapshot_open(path, error) : NULL;
    if (is_there && store == NULL)
        hop_error_prefix(error, "cannot use %s", path);
    return store;
}

/* The module's disk fills even if the copy goes elsewhere: while the snapshot is open, the engine
 * can reuse no page. */
static bool leaves_the_reserve(void *argument, uint64_t size, hop_error *error) {
    const transfer *self = argument;
    const char *data_path = hop_data_path(self->line);
    int data = open(data_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool has_room = hop_disk_room(data) > 0;
    close(data);
    if (has_room && hop_disk_room(self->directory) > PAGE_SLACK_FACTOR * size)
        return true;
    return hop_error_set(
        error, HOP_STORE_FAILED, "the disk of %s is full, but for the reserve. Free some space%s",
        has_room ? self->path : data_path, has_room ? ", or name another disk" : "");
}

static bool copy_to_partial_file(transfer *self, uint64_t *record_count, hop_error *error) {
    unlinkat(self->directory, PARTIAL_FILE_NAME, 0); /* Of a command that was killed. */
    const char *path = hop_arena_printf(self->line->arena, "%s/" PARTIAL_FILE_NAME, self->path);
    hop_copy_order order = {.from = self->from,
                            .to = hop_lmdb_file_create(path, error),
                            .is_restoring = self->is_restoring,
                            .may_write = leaves_the_reserve,
                            .self = self};
    bool is_copied = order.to != NULL && hop_store_copy(order, record_count, error);
    hop_store_close(order.to);
    return is_copied;
}

static bool publish(const transfer *self, hop_error *error) {
    return (renameat(self->directory, PARTIAL_FILE_NAME, self->directory, self->file_name) == 0 &&
            fsync(self->directory) == 0) ||
           hop_error_set_errno(error, "cannot write to %s", self->path);
}

static bool carry_out(transfer *self, hop_error *error) {
    uint64_t count = 0;
    if (!copy_to_partial_file(self, &count, error) || !publish(self, error)) {
        unlinkat(self->directory, PARTIAL_FILE_NAME, 0);
        return hop_error_prefix(error, "nothing was %s",
                                self->is_restoring ? "restored" : "backed up");
    }

    if (hop_has_option(self->line, HOP_OPTION_JSON))
        hop_print_json(json_pack("{s:I}", "records", (json_int_t)count));
    else
        printf("%s %" PRIu64 " records to %s\n", self->is_restoring ? "restored" : "backed up",
               count, hop_text_printable(self->line->arena, self->path));
    return true;
}

static bool claim_backup_directory(transfer *self, hop_error *error) {
    self->directory = hop_make_directory(self->path);
    if (self->directory < 0)
        return hop_error_set_errno(error, "cannot make %s", self->path);
    if (faccessat(self->directory, HOP_LMDB_FILE_NAME, F_OK, 0) == 0)
        return hop_error_set(error, HOP_CONFLICT,
                             "%s is a data directory. Name another one for the backup", self->path);
    return flock(self->directory, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           hop_error_set(error, HOP_CONFLICT, "another backup is being written to %s", self->path);
}

bool hop_command_backup(const hop_command_line *line, hop_error *error) {
    transfer self = {.line = line,
                     .from = hop_snapshot_open(line, error),
                     .path = line->operands.items[0],
                     .directory = -1,
                     .file_name = BACKUP_FILE_NAME};
    bool is_done =
        self.from != NULL && claim_backup_directory(&self, error) && carry_out(&self, error);
    if (self.directory >= 0)
        close(self.directory);
    hop_store_close(self.from);
    return is_done;
}

static bool has_no_store(const transfer *self, hop_error *error) {
    return faccessat(self->directory, HOP_LMDB_FILE_NAME, F_OK, 0) != 0 ||
           hop_error_set(error, HOP_CONFLICT,
                         "%s has a store already, and a restore replaces none. Move the directory "
                         "away, or name a new one with --data",
                         self->path);
}

bool hop_command_restore(const hop_command_line *line, hop_error *error) {
    transfer self = {.line = line,
                     .from = hop_backup_open(line->operands.items[0], line->arena, error),
                     .path = hop_data_path(line),
                     .file_name = HOP_LMDB_FILE_NAME,
                     .is_restoring = true};
    if (self.from == NULL)
        return false;

    hop_data_directory data;
    bool is_claimed = hop_data_directory_claim(&data, self.path, error);
    self.directory = data.descriptor;
    bool is_done = is_claimed && has_no_store(&self, error) && carry_out(&self, error);
    hop_data_directory_close(&data);
    hop_store_close(self.from);
    return is_done;
}
