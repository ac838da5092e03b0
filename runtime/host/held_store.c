#include "runtime/host/held_store.h"

#include "runtime/base/text.h"
#include "runtime/host/service_manager.h"
#include "runtime/store/lmdb_store.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* Such as "north:/srv/credit". */
static const char *holder_name(const hop_data_directory *directory, hop_arena *arena) {
    char host[HOST_NAME_MAX + 1] = {0};
    char path[PATH_MAX];
    gethostname(host, HOST_NAME_MAX);
    const char *name = hop_text_printable(
        arena, hop_arena_printf(arena, "%s:%s", host,
                                realpath(directory->path, path) == NULL ? directory->path : path));
    return hop_text_shorten(arena, hop_bytes_of_text(name), HOP_HOLDER_SIZE - sizeof "...");
}

/* ---- For an engine */

static bool write_pointer(const hop_engine_place *place, const char *store_id, hop_error *error) {
    return hop_store_pointer_write(place->directory, place->assembly, place->descriptor_path,
                                   store_id, error);
}

static void stand_by(void *self, const char *store_id) {
    const hop_engine_place *place = self;
    hop_error error;
    if (!write_pointer(place, store_id, &error))
        hop_logger_printf(place->logger, HOP_LEVEL_WARNING, "standby", "%s", error.text);
    hop_data_directory_set_standby(place->directory, true);
    hop_tell_service_manager("READY=1\nSTATUS=standby");
}

static void end_as_in_a_crash(void *self, const hop_error *cause) {
    const hop_engine_place *place = self;
    hop_logger_printf(place->logger, HOP_LEVEL_ERROR, "stop",
                      "%s. This engine stops now, with its workers", cause->text);
    _exit(EXIT_FAILURE);
}

static bool check_pointer(const hop_engine_place *place, hop_store_pointer pointer,
                          hop_error *error) {
    const hop_assembly *assembly = place->assembly;
    if (!hop_text_equals(pointer.module, assembly->module))
        return hop_error_set(error, HOP_CONFLICT,
                             "it belongs to module \"%s\", not \"%s\". Give each module a "
                             "directory of its own, with --data",
                             pointer.module, assembly->module);
    return assembly->store_url != NULL ||
           hop_error_set(error, HOP_CONFLICT,
                         "its store is in %s, and the descriptor has no store.postgres. Put that "
                         "back, or fetch the store with \"twohop store move %s\"",
                         pointer.url->description, place->descriptor_path);
}

/* `store_id` is NULL for a directory that has had no store. */
static bool take_in_postgres(hop_held_store *held, const hop_engine_place *place,
                             const char *store_id, hop_error *error) {
    hop_claimant claimant = {.url = place->assembly->store_url,
                             .module = place->assembly->module,
                             .holder = holder_name(place->directory, &held->arena),
                             .first_state = store_id == NULL ? HOP_STORE_READY : NULL,
                             .store_id = store_id,
                             .logger = place->logger,
                             .stop_check = place->stop_check,
                             .stands_by = stand_by,
                             .has_lost = end_as_in_a_crash,
                             .self = (void *)place};
    held->tenure = hop_tenure_take(claimant, error);
    hop_data_directory_set_standby(place->directory, false);
    if (held->tenure == NULL)
        return false;
    held->store = hop_postgres_store_open(held->tenure, HOP_POSTGRES_CACHE_SIZE);
    const hop_control *control = hop_tenure_control(held->tenure);
    if (control->epoch == 1)
        hop_logger_printf(place->logger, HOP_LEVEL_INFO, "store",
                          "module %s has a new, empty store in %s", claimant.module,
                          claimant.url->description);
    return write_pointer(place, control->store_id, error);
}

bool hop_held_store_take(hop_held_store *held, const hop_engine_place *place, hop_error *error) {
    hop_store_site site = hop_data_directory_store_site(place->directory);
    hop_store_pointer pointer = {0};
    if (site == HOP_STORE_IN_POSTGRES &&
        !(hop_store_pointer_read(place->directory, &held->arena, &pointer, error) &&
          check_pointer(place, pointer, error)))
        return false;
    if (place->assembly->store_url == NULL) {
        held->store = hop_lmdb_store_open(place->directory->path, error);
        return held->store != NULL;
    }
    if (site == HOP_STORE_IN_DIRECTORY)
        return hop_error_set(error, HOP_CONFLICT,
                             "it has a store of its own, and the descriptor names %s. Take the "
                             "store there with \"twohop store move %s\", or name another "
                             "directory with --data",
                             place->assembly->store_url->description, place->descriptor_path);
    return take_in_postgres(held, place, pointer.store_id, error);
}

static int descriptor(void *self) {
    return hop_postgres_descriptor(hop_tenure_connection(self));
}

static uint64_t patience_ms(void *self) {
    return hop_tenure_wait_ms(self);
}

static void keep(void *self) {
    bool is_usable = hop_tenure_keep(self, &(hop_error){0});
    (void)is_usable; /* The next transaction hears of it. */
}

void hop_held_store_keep(const hop_held_store *held, hop_bindings *bindings) {
    static const hop_binding_operations operations = {
        .descriptor = descriptor, .patience_ms = patience_ms, .receive = keep};
    if (held->tenure != NULL)
        hop_bindings_add(bindings, &operations, held->tenure);
}

void hop_held_store_show_life(const hop_held_store *held) {
    if (held->tenure != NULL)
        keep(held->tenure);
}

/* ---- For a command */

hop_claimant hop_command_claimant(const hop_data_directory *directory, hop_store_pointer pointer,
                                  hop_arena *arena) {
    return (hop_claimant){.url = pointer.url,
                          .module = pointer.module,
                          .store_id = pointer.store_id,
                          .holder = holder_name(directory, arena),
                          .logger = hop_silent_logger()};
}

static bool borrow_in_postgres(hop_held_store *held, const hop_data_directory *directory,
                               hop_error *error) {
    hop_store_pointer pointer;
    if (!hop_store_pointer_read(directory, &held->arena, &pointer, error))
        return false;
    held->tenure = hop_tenure_borrow(hop_command_claimant(directory, pointer, &held->arena), error);
    if (held->tenure == NULL || !hop_control_check_ready(hop_tenure_connection(held->tenure),
                                                         hop_tenure_control(held->tenure), error))
        return false;
    held->store = hop_postgres_store_open(held->tenure, HOP_POSTGRES_CACHE_SIZE);
    return true;
}

bool hop_held_store_borrow(hop_held_store *held, const hop_data_directory *directory,
                           hop_error *error) {
    if (hop_data_directory_store_site(directory) == HOP_STORE_IN_POSTGRES)
        return borrow_in_postgres(held, directory, error);
    held->store = hop_lmdb_store_open(directory->path, error);
    return held->store != NULL;
}

void hop_held_store_close(hop_held_store *held) {
    hop_store_close(held->store);
    hop_tenure_close(held->tenure);
    hop_arena_free(&held->arena);
}

hop_store *hop_store_snapshot_of(const hop_data_directory *directory, hop_arena *arena,
                                 hop_error *error) {
    if (hop_data_directory_store_site(directory) != HOP_STORE_IN_POSTGRES)
        return hop_lmdb_snapshot_open(directory->path, error);
    hop_store_pointer pointer;
    return hop_store_pointer_read(directory, arena, &pointer, error)
               ? hop_postgres_snapshot_open(pointer.url, pointer.module, error)
               : NULL;
}
