/* twohop store move: takes the store of a data directory to where the descriptor says.
 *
 * Both ways it copies, compares, retires the source, and only then lets the copy run. So at no
 * moment can both run. After an interruption the source is still whole, and the command begins
 * again from it, or finishes the clearing up. */
#include "bindings/cli/check.h"
#include "bindings/cli/output.h"
#include "runtime/base/text.h"
#include "runtime/host/held_store.h"
#include "runtime/recovery/store_copy.h"
#include "runtime/recovery/verification.h"
#include "runtime/store/disk_reserve.h"
#include "runtime/store/identity.h"
#include "runtime/store/lmdb_store.h"

#include <inttypes.h>
#include <unistd.h>

#define ARRIVING_FILE_NAME HOP_LMDB_FILE_NAME "-arriving"
#define LEAVING_FILE_NAME HOP_LMDB_FILE_NAME "-leaving"
/* A record may leave as much again of its page empty. */
#define PAGE_SLACK_FACTOR 2

typedef struct {
    hop_arena *arena;
    const char *descriptor_path;
    const hop_assembly *assembly;
    hop_data_directory directory;
    hop_claimant claimant;
    hop_tenure *tenure;
    hop_store *file;
    hop_store *table;
    bool has_copied;
    uint64_t record_count;
} move;

static const char *path_of(const move *self, const char *name) {
    return hop_arena_printf(self->arena, "%s/%s", self->directory.path, name);
}

static bool has_file(const move *self, const char *name) {
    return faccessat(self->directory.descriptor, name, F_OK, 0) == 0;
}

static void delete_file(const move *self, const char *name) {
    unlinkat(self->directory.descriptor, name, 0);
}

static bool borrow_table(move *self, hop_store_pointer pointer, const char *first_state,
                         hop_error *error) {
    self->claimant = hop_command_claimant(&self->directory, pointer, self->arena);
    self->claimant.first_state = first_state;
    self->tenure = hop_tenure_borrow(self->claimant, error);
    return self->tenure != NULL;
}

static bool is_in_state(const move *self, const char *state) {
    return hop_text_equals(hop_tenure_control(self->tenure)->state, state);
}

/* Whether it is a move in this directory that has brought the table into that state. */
static bool has_left_in_state(const move *self, const char *state) {
    return is_in_state(self, state) &&
           hop_text_equals(hop_tenure_control(self->tenure)->mover, self->claimant.holder);
}

static bool check_table_is_ready(const move *self, hop_error *error) {
    return hop_control_check_ready(hop_tenure_connection(self->tenure),
                                   hop_tenure_control(self->tenure), error);
}

static bool check_module(const move *self, const char *module, hop_error *error) {
    return hop_text_equals(module, self->assembly->module) ||
           hop_error_set(error, HOP_CONFLICT,
                         "it belongs to module \"%s\", not \"%s\". Name that module's descriptor, "
                         "or another directory with --data",
                         module, self->assembly->module);
}

/* ---- Copying */

static bool has_room(void *argument, uint64_t size, hop_error *error) {
    const move *self = argument;
    return self->assembly->store_url != NULL ||
           hop_disk_room(self->directory.descriptor) > PAGE_SLACK_FACTOR * size ||
           hop_error_set(error, HOP_STORE_FAILED,
                         "its disk is full, but for the reserve. Free some space");
}

static void ignore_discovery(void *self, const hop_discovery *discovery) {
    (void)self;
    (void)discovery;
}

static bool check_sound(hop_store *store, hop_error *error) {
    hop_verification result = {.discover = ignore_discovery};
    return hop_store_verify(store, &result, error) &&
           (result.problem_count == 0 ||
            hop_error_set(error, HOP_STORE_FAILED, "it is damaged. Run \"twohop verify\""));
}

static bool copy(move *self, hop_store *from, hop_store *to, hop_error *error) {
    hop_copy_order order = {.from = from, .to = to, .may_write = has_room, .self = self};
    self->has_copied =
        hop_store_copy(order, &self->record_count, error) && hop_store_compare(from, to, error);
    return self->has_copied;
}

/* ---- To PostgreSQL */

static bool open_source_file(move *self, const char *name, hop_error *error) {
    self->file = hop_lmdb_file_read(path_of(self, name), error);
    if (self->file == NULL)
        return false;
    hop_transaction *transaction = hop_store_begin(self->file, self->arena);
    const char *module = hop_identity_peek(transaction, error);
    hop_transaction_roll_back(transaction);
    return module != NULL && check_module(self, module, error) && check_sound(self->file, error);
}

static bool check_table_is_free(const move *self, hop_error *error) {
    const hop_control *control = hop_tenure_control(self->tenure);
    bool is_unused = *control->mover == '\0' && control->used == 0;
    if (is_unused || is_in_state(self, HOP_STORE_MOVED) ||
        has_left_in_state(self, HOP_STORE_ARRIVING) || has_left_in_state(self, HOP_STORE_LEAVING))
        return true;
    return hop_error_set(error, HOP_CONFLICT,
                         "%s has a store of this module already, and a move replaces none. Name "
                         "another database, or if nothing in that store is needed, run: drop "
                         "schema \"%s\" cascade",
                         self->claimant.url->description,
                         hop_tenure_connection(self->tenure)->schema);
}

static bool fill_table(move *self, hop_error *error) {
    if (!check_table_is_free(self, error) ||
        !hop_tenure_set_state(self->tenure, HOP_STORE_ARRIVING, error))
        return false;
    self->table = hop_postgres_store_open(self->tenure, HOP_POSTGRES_CACHE_SIZE);
    return copy(self, self->file, self->table, error) &&
           hop_store_pointer_write(&self->directory, self->assembly, self->descriptor_path,
                                   hop_tenure_control(self->tenure)->store_id, error);
}

static bool borrow_target_table(move *self, hop_error *error) {
    hop_store_pointer target = {.module = self->assembly->module, .url = self->assembly->store_url};
    return borrow_table(self, target, HOP_STORE_ARRIVING, error);
}

static bool begin_move_to_postgres(move *self, hop_error *error) {
    return open_source_file(self, HOP_LMDB_FILE_NAME, error) && borrow_target_table(self, error) &&
           fill_table(self, error) &&
           hop_data_directory_rename(&self->directory, HOP_LMDB_FILE_NAME, LEAVING_FILE_NAME,
                                     error) &&
           hop_tenure_set_state(self->tenure, HOP_STORE_READY, error);
}

static bool check_same_database(const move *self, hop_store_pointer pointer, hop_error *error) {
    return check_module(self, pointer.module, error) &&
           (hop_text_equals(pointer.url->public_text, self->assembly->store_url->public_text) ||
            hop_error_set(error, HOP_CONFLICT,
                          "it is in %s, under another URL than the descriptor's. To change "
                          "databases, move it into the data directory first, with a descriptor "
                          "that has no store.postgres",
                          pointer.url->description));
}

static bool resume_move_to_postgres(move *self, hop_error *error) {
    hop_store_pointer pointer;
    if (!hop_store_pointer_read(&self->directory, self->arena, &pointer, error) ||
        !check_same_database(self, pointer, error))
        return false;
    pointer.url = self->assembly->store_url; /* It is sure to have its secrets. */
    if (!has_file(self, LEAVING_FILE_NAME))
        return borrow_table(self, pointer, NULL, error) && check_table_is_ready(self, error);
    if (!borrow_target_table(self, error))
        return false;
    if (has_left_in_state(self, HOP_STORE_READY))
        return true;
    /* In any other state the table has been ready since, and the file is out of date. */
    if (!is_in_state(self, HOP_STORE_ARRIVING) && !is_in_state(self, HOP_STORE_READY))
        return check_table_is_ready(self, error);
    return open_source_file(self, LEAVING_FILE_NAME, error) && fill_table(self, error) &&
           hop_tenure_set_state(self->tenure, HOP_STORE_READY, error);
}

static bool move_to_postgres(move *self, hop_error *error) {
    if (!(has_file(self, HOP_LMDB_FILE_NAME) ? begin_move_to_postgres(self, error)
                                             : resume_move_to_postgres(self, error)))
        return false;
    delete_file(self, HOP_LMDB_FILE_NAME "-lock");
    delete_file(self, HOP_LMDB_FILE_NAME "-reserve");
    delete_file(self, LEAVING_FILE_NAME);
    return true;
}

/* ---- To the data directory */

static bool fill_file(move *self, hop_error *error) {
    if (!has_left_in_state(self, HOP_STORE_LEAVING) && !check_table_is_ready(self, error))
        return false;
    delete_file(self, ARRIVING_FILE_NAME);
    self->table = hop_postgres_store_open(self->tenure, HOP_POSTGRES_CACHE_SIZE);
    self->file = hop_lmdb_file_create(path_of(self, ARRIVING_FILE_NAME), error);
    if (self->file != NULL && copy(self, self->table, self->file, error) &&
        check_sound(self->file, error) &&
        hop_tenure_set_state(self->tenure, HOP_STORE_LEAVING, error))
        return hop_data_directory_rename(&self->directory, ARRIVING_FILE_NAME, HOP_LMDB_FILE_NAME,
                                         error);
    delete_file(self, ARRIVING_FILE_NAME);
    return false;
}

static bool move_to_directory(move *self, hop_error *error) {
    if (!has_file(self, HOP_POINTER_FILE_NAME))
        return true;
    hop_store_pointer source;
    if (!hop_store_pointer_read(&self->directory, self->arena, &source, error) ||
        !check_module(self, source.module, error) || !borrow_table(self, source, NULL, error) ||
        (!has_file(self, HOP_LMDB_FILE_NAME) && !fill_file(self, error)) ||
        (has_left_in_state(self, HOP_STORE_LEAVING) &&
         !hop_tenure_set_state(self->tenure, HOP_STORE_MOVED, error)))
        return false;
    delete_file(self, LEAVING_FILE_NAME);
    delete_file(self, HOP_POINTER_FILE_NAME);
    return true;
}

/* ---- The command */

static bool claim_directory(move *self, const char *path, hop_error *error) {
    bool is_there = hop_data_directory_visit(&self->directory, path, error);
    hop_data_directory_close(&self->directory);
    if (!is_there || hop_data_directory_claim(&self->directory, path, error))
        return is_there;
    return error->code == HOP_CONFLICT &&
           hop_error_set(error, HOP_CONFLICT, "an engine is running on it. Stop that first");
}

static void print_result(const move *self, const hop_command_line *line) {
    const hop_database_url *url = self->assembly->store_url;
    const char *place =
        hop_text_printable(self->arena, url == NULL ? self->directory.path : url->description);
    if (hop_has_option(line, HOP_OPTION_JSON))
        hop_print_json(json_pack("{s:s, s:I}", "store", url == NULL ? "lmdb" : "postgres",
                                 "records", (json_int_t)self->record_count));
    else if (self->has_copied)
        printf("moved %" PRIu64 " records to %s\n", self->record_count, place);
    else
        printf("the store is in %s already\n", place);
}

bool hop_command_store_move(const hop_command_line *line, hop_error *error) {
    hop_command_line without_options = {.operands = line->operands, .arena = line->arena};
    hop_assembly *assembly = hop_load_descriptor(&without_options, error);
    if (assembly == NULL)
        return false;
    move self = {
        .arena = line->arena, .descriptor_path = line->operands.items[0], .assembly = assembly};
    const char *path = hop_data_path(line);
    bool is_moved = claim_directory(&self, path, error) &&
                    (assembly->store_url == NULL ? move_to_directory(&self, error)
                                                 : move_to_postgres(&self, error));
    if (is_moved)
        print_result(&self, line);
    hop_store_close(self.file);
    hop_store_close(self.table);
    hop_tenure_close(self.tenure);
    hop_data_directory_close(&self.directory);
    hop_assembly_free(assembly);
    return is_moved || hop_error_prefix(error, "cannot move the store of %s", path);
}
