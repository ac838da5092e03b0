#include "runtime/host/data_directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/base/local_socket.h"
#include "runtime/base/text.h"
#include "runtime/store/lmdb_store.h"

#define LOCK_FILE_NAME "lock"
#define OPEN_DIRECTORY (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

/* An engine that has just been killed holds its lock for a moment longer. */
#define DYING_ENGINE_MS 500
#define LOCK_RETRY_MS 10

/* Each lock is one byte of the lock file. */
typedef enum { ENGINE_LOCK, STORE_LOCK, STANDBY_LOCK } lock_byte;

static struct flock range_of(lock_byte lock) {
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = lock, .l_len = 1};
}

static bool take_lock(const hop_data_directory *directory, lock_byte lock, int command) {
    struct flock range = range_of(lock);
    return fcntl(directory->lock_file, command, &range) == 0;
}

/* A new directory is synced into its parent, or a loss of power could take the store with it. */
static int enter_directory(int parent, const char *name) {
    if (mkdirat(parent, name, 0700) == 0) {
        int readable_parent = openat(parent, ".", OPEN_DIRECTORY);
        fsync(readable_parent);
        close(readable_parent);
    } else if (errno != EEXIST) {
        return -1;
    }
    return openat(parent, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static bool make_directories(const char *path) {
    hop_arena arena = {0};
    char *rest = hop_arena_text(&arena, hop_bytes_of_text(path));
    int current = open(path[0] == '/' ? "/" : ".", O_PATH | O_DIRECTORY | O_CLOEXEC);
    int cause = errno;
    for (const char *name; current >= 0 && (name = strsep(&rest, "/")) != NULL;) {
        int next = enter_directory(current, name[0] == '\0' ? "." : name);
        cause = errno;
        close(current);
        current = next;
    }
    hop_arena_free(&arena);
    errno = cause;
    return current >= 0 && close(current) == 0;
}

int hop_make_directory(const char *path) {
    return make_directories(path) ? open(path, OPEN_DIRECTORY) : -1;
}

static bool is_own_file(const char *name) {
    return hop_text_equals(name, ".") || hop_text_equals(name, "..") ||
           hop_text_equals(name, LOCK_FILE_NAME) || hop_text_equals(name, HOP_SOCKET_FILE_NAME) ||
           hop_text_starts_with(name, HOP_LMDB_FILE_NAME) ||
           hop_text_starts_with(name, HOP_POINTER_FILE_NAME) ||
           hop_text_starts_with(name, HOP_TOKEN_FILE_PREFIX);
}

/* A directory that holds other things is not ours to close. Our files in it are private anyway. */
static void make_private(const hop_data_directory *directory, const char *path) {
    DIR *listing = opendir(path);
    if (listing == NULL)
        return;
    const struct dirent *entry = readdir(listing);
    while (entry != NULL && is_own_file(entry->d_name))
        entry = readdir(listing);
    if (entry == NULL)
        fchmod(directory->descriptor, 0700);
    closedir(listing);
}

static bool open_lock_file(hop_data_directory *directory, const char *path, hop_error *error) {
    directory->lock_file =
        openat(directory->descriptor, LOCK_FILE_NAME, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    return directory->lock_file >= 0 ||
           hop_error_set_errno(error, "cannot use the data directory %s", path);
}

static bool take_engine_lock(const hop_data_directory *directory, const char *path,
                             hop_error *error) {
    for (int waited_ms = 0; waited_ms < DYING_ENGINE_MS; waited_ms += LOCK_RETRY_MS) {
        if (take_lock(directory, ENGINE_LOCK, F_OFD_SETLK))
            return true;
        if (errno != EAGAIN && errno != EACCES)
            return hop_error_set_errno(error, "cannot lock the data directory %s", path);
        hop_system_sleep_ms(LOCK_RETRY_MS);
    }
    return hop_error_set(error, HOP_CONFLICT,
                         "another engine is already running on %s. Stop it, or name another "
                         "directory with --data",
                         path);
}

bool hop_data_directory_claim(hop_data_directory *directory, const char *path, hop_error *error) {
    *directory =
        (hop_data_directory){.path = path, .descriptor = hop_make_directory(path), .lock_file = -1};
    if (directory->descriptor < 0)
        return hop_error_set_errno(error, "cannot make the data directory %s", path);
    if (!open_lock_file(directory, path, error) || !take_engine_lock(directory, path, error))
        return false;
    make_private(directory, path);
    return take_lock(directory, STORE_LOCK, F_OFD_SETLKW) ||
           hop_error_set_errno(error, "cannot lock the store in %s", path);
}

bool hop_data_directory_visit(hop_data_directory *directory, const char *path, hop_error *error) {
    *directory = (hop_data_directory){
        .path = path, .descriptor = open(path, OPEN_DIRECTORY), .lock_file = -1};
    if (directory->descriptor >= 0 && hop_data_directory_store_site(directory) != HOP_STORE_NOWHERE)
        return open_lock_file(directory, path, error);
    if (errno != ENOENT)
        return hop_error_set_errno(error, "cannot use the data directory %s", path);
    return hop_error_set(error, HOP_UNREACHABLE,
                         "no module has run in %s. Name its data directory with --data or "
                         "TWOHOP_DATA",
                         path);
}

static bool is_locked(const hop_data_directory *directory, lock_byte lock) {
    struct flock range = range_of(lock);
    return fcntl(directory->lock_file, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

bool hop_data_directory_has_engine(const hop_data_directory *directory) {
    return is_locked(directory, ENGINE_LOCK);
}

void hop_data_directory_set_standby(const hop_data_directory *directory, bool is_standby) {
    struct flock range = range_of(STANDBY_LOCK);
    range.l_type = is_standby ? F_WRLCK : F_UNLCK;
    fcntl(directory->lock_file, F_OFD_SETLK, &range);
}

bool hop_data_directory_has_standby(const hop_data_directory *directory) {
    return is_locked(directory, STANDBY_LOCK);
}

hop_store_site hop_data_directory_store_site(const hop_data_directory *directory) {
    if (faccessat(directory->descriptor, HOP_LMDB_FILE_NAME, F_OK, 0) == 0)
        return HOP_STORE_IN_DIRECTORY;
    return faccessat(directory->descriptor, HOP_POINTER_FILE_NAME, F_OK, 0) == 0
               ? HOP_STORE_IN_POSTGRES
               : HOP_STORE_NOWHERE;
}

bool hop_data_directory_rename(const hop_data_directory *directory, const char *name,
                               const char *new_name, hop_error *error) {
    return (renameat(directory->descriptor, name, directory->descriptor, new_name) == 0 &&
            fsync(directory->descriptor) == 0) ||
           hop_error_set_errno(error, "cannot rename %s to %s", name, new_name);
}

bool hop_data_directory_borrow_store(const hop_data_directory *directory) {
    return take_lock(directory, STORE_LOCK, F_OFD_SETLK);
}

void hop_data_directory_close(hop_data_directory *directory) {
    if (directory->lock_file >= 0)
        close(directory->lock_file);
    if (directory->descriptor >= 0)
        close(directory->descriptor);
    *directory = (hop_data_directory){.descriptor = -1, .lock_file = -1};
}
