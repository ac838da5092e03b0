/* twohop backup, and twohop restore */
#include "bindings/cli/backup.h"

#include "bindings/cli/output.h"
#include "runtime/base/text.h"
#include "runtime/host/held_store.h"
#include "runtime/recovery/store_copy.h"
#include "runtime/recovery/verification.h"
#include "runtime/store/disk_reserve.h"
#include "runtime/store/identity.h"
#include "runtime/store/lmdb_store.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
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
    uint64_t first_store_size;
} transfer;

hop_store *hop_backup_open(const char *directory, hop_arena *arena, hop_error *error) {
    const char *path = hop_arena_printf(arena, "%s/" BACKUP_FILE_NAME, directory);
    if (access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR)) {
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
    hop_store *store = is_there ? hop_store_snapshot_of(&directory, line->arena, error) : NULL;
    hop_data_directory_close(&directory);
    if (is_there && store == NULL)
        hop_error_prefix(error, "cannot use %s", path);
    return store;
}

static uint64_t store_size(const hop_command_line *line) {
    struct stat file = {0};
    stat(hop_arena_printf(line->arena, "%s/" HOP_LMDB_FILE_NAME, hop_data_path(line)), &file);
    return (uint64_t)file.st_size;
}

/* The module's disk may fill even if the copy goes elsewhere: while the snapshot is open, the
 * engine can reuse no page that it frees. */
static bool leaves_the_reserve(void *argument, uint64_t size, hop_error *error) {
    const transfer *self = argument;
    const char *data_path = hop_data_path(self->line);
    int data = open(data_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool has_room = store_size(self->line) <= self->first_store_size || hop_disk_room(data) > 0;
    close(data);
    if (has_room && hop_disk_room(self->directory) > PAGE_SLACK_FACTOR * size)
        return true;
    return hop_error_set(
        error, HOP_STORE_FAILED, "the disk of %s is full, but for the reserve. Free some space%s",
        has_room ? self->path : data_path, has_room ? ", or name another disk" : "");
}

static void name_first_problem(void *argument, const hop_discovery *discovery) {
    hop_error *first = argument;
    if (!discovery->is_set_aside && first->code == HOP_NO_ERROR)
        hop_error_set(first, HOP_STORE_FAILED, "record %s %s", discovery->record, discovery->text);
}

/* So that a damaged store does not quietly replace the last sound backup. */
static bool check_copy(hop_copy_order order, hop_error *error) {
    hop_error first = {0};
    hop_verification result = {.discover = name_first_problem, .self = &first};
    return hop_store_verify(order.to, &result, error) &&
           (order.is_salvaging || result.problem_count == 0 ||
            hop_error_set(error, HOP_STORE_FAILED, "%s. Add --salvage to copy what can be saved",
                          first.text));
}

static bool copy_to_partial_file(transfer *self, uint64_t *record_count, hop_error *error) {
    unlinkat(self->directory, PARTIAL_FILE_NAME, 0); /* Of a command that was killed. */
    const char *path = hop_arena_printf(self->line->arena, "%s/" PARTIAL_FILE_NAME, self->path);
    hop_copy_order order = {.from = self->from,
                            .to = hop_lmdb_file_create(path, error),
                            .is_restoring = self->is_restoring,
                            .is_salvaging = hop_has_option(self->line, HOP_OPTION_SALVAGE),
                            .may_write = leaves_the_reserve,
                            .self = self};
    bool is_copied =
        order.to != NULL && hop_store_copy(order, record_count, error) && check_copy(order, error);
    hop_store_close(order.to);
    return is_copied;
}

static bool publish(const transfer *self, hop_error *error) {
    return (renameat(self->directory, PARTIAL_FILE_NAME, self->directory, self->file_name) == 0 &&
            fsync(self->directory) == 0) ||
           hop_error_set_errno(error, "cannot write to %s", self->path);
}

static bool carry_out(transfer *self, hop_error *error) {
    self->first_store_size = store_size(self->line);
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

/* NULL if that cannot be read. */
static const char *module_of(hop_store *store, hop_arena *arena) {
    if (store == NULL)
        return NULL;
    hop_transaction *transaction = hop_store_begin(store, arena);
    const char *module = hop_identity_peek(transaction, &(hop_error){0});
    hop_transaction_roll_back(transaction);
    return module;
}

static bool may_replace_earlier_backup(const transfer *self, hop_error *error) {
    hop_arena *arena = self->line->arena;
    hop_store *earlier = hop_backup_open(self->path, arena, &(hop_error){0});
    const char *owner = module_of(earlier, arena);
    hop_store_close(earlier);
    if (owner == NULL)
        return true;
    const char *module = module_of(self->from, arena);
    bool is_own = module == NULL || hop_text_equals(owner, module);
    return (is_own && !hop_has_option(self->line, HOP_OPTION_SALVAGE)) ||
           hop_error_set(error, HOP_CONFLICT,
                         "%s holds a backup of module \"%s\", which this one may not replace. Name "
                         "another directory",
                         self->path, owner);
}

static bool has_store(const transfer *self) {
    hop_data_directory directory = {.descriptor = self->directory};
    return hop_data_directory_store_site(&directory) != HOP_STORE_NOWHERE;
}

static bool claim_backup_directory(transfer *self, hop_error *error) {
    self->directory = hop_make_directory(self->path);
    if (self->directory < 0)
        return hop_error_set_errno(error, "cannot make %s", self->path);
    if (has_store(self))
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
    bool is_done = self.from != NULL && claim_backup_directory(&self, error) &&
                   may_replace_earlier_backup(&self, error) && carry_out(&self, error);
    if (self.directory >= 0)
        close(self.directory);
    hop_store_close(self.from);
    return is_done;
}

static bool has_no_store(const transfer *self, hop_error *error) {
    if (faccessat(self->directory, BACKUP_FILE_NAME, F_OK, 0) == 0)
        return hop_error_set(error, HOP_CONFLICT,
                             "%s holds a backup. Name another directory with --data", self->path);
    return !has_store(self) ||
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
