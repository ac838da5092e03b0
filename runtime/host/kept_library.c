#include "runtime/host/kept_library.h"

#include "runtime/host/inspector.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fill(int copy, int file, off_t size) {
    for (off_t offset = 0; offset < size;)
        if (sendfile(copy, file, &offset, (size_t)(size - offset)) <= 0)
            return false;
    return fcntl(copy, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW) == 0;
}

static bool is_unchanged(int file, const struct stat *earlier) {
    struct stat now;
    return fstat(file, &now) == 0 && now.st_ino == earlier->st_ino &&
           now.st_size == earlier->st_size && now.st_ctim.tv_sec == earlier->st_ctim.tv_sec &&
           now.st_ctim.tv_nsec == earlier->st_ctim.tv_nsec;
}

static bool make_copy(hop_kept_library *self, const char *path, const struct stat *inspected,
                      hop_error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    self->descriptor = memfd_create("twohop-library", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    bool is_copied =
        (file >= 0 && self->descriptor >= 0 && fill(self->descriptor, file, inspected->st_size)) ||
        hop_error_set_errno(error, "cannot copy %s", path);
    if (file >= 0 && !is_unchanged(file, inspected))
        is_copied = hop_error_set(error, HOP_INVALID, "%s is still being written. Try again", path);
    if (file >= 0)
        close(file);
    if (!is_copied && self->descriptor >= 0)
        close(self->descriptor);
    return is_copied;
}

/* The file itself is inspected, since its place tells where the libraries are that it needs. */
static const Twohop__Worker__Catalogue *inspect(void *argument, const char *path, hop_arena *arena,
                                                hop_error *error) {
    hop_kept_library *self = argument;
    struct stat inspected = {0};
    stat(path, &inspected);
    hop_inspector worker = hop_worker_inspector(self->worker_program);
    const Twohop__Worker__Catalogue *catalogue = worker.inspect(worker.self, path, arena, error);
    if (catalogue != NULL && make_copy(self, path, &inspected, error))
        self->catalogue = catalogue;
    return self->catalogue;
}

hop_inspector hop_keeping_inspector(hop_kept_library *library) {
    return (hop_inspector){.inspect = inspect, .self = library};
}

void hop_kept_library_close(hop_kept_library *library) {
    if (library->catalogue != NULL)
        close(library->descriptor);
    library->catalogue = NULL;
}
