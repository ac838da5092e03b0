#include "runtime/store/disk_reserve.h"

#include "runtime/base/bounds.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define SMALLEST_RESERVE (512 * HOP_KIB)
#define LARGEST_RESERVE (16 * HOP_MIB)
#define RESERVES_PER_DISK 16
#define STAT_BLOCK_SIZE 512
#define BOUNDLESS (UINT64_MAX / 4)

typedef struct {
    uint64_t available;
    uint64_t reserve_size;
} disk;

/* Some file systems do not tell their size. */
static disk look_at(int descriptor) {
    struct statvfs facts;
    if (fstatvfs(descriptor, &facts) != 0 || facts.f_blocks == 0)
        return (disk){.available = BOUNDLESS};

    uint64_t share = facts.f_blocks / RESERVES_PER_DISK * facts.f_frsize;
    return (disk){.available = facts.f_bavail * facts.f_frsize,
                  .reserve_size = hop_min(hop_max(share, SMALLEST_RESERVE), LARGEST_RESERVE)};
}

uint64_t hop_disk_available(int descriptor) {
    return look_at(descriptor).available;
}

uint64_t hop_disk_allocated(int descriptor) {
    struct stat facts = {0};
    fstat(descriptor, &facts);
    return (uint64_t)facts.st_blocks * STAT_BLOCK_SIZE;
}

bool hop_disk_reserve_open(hop_disk_reserve *reserve, const char *path) {
    reserve->file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (reserve->file < 0)
        return false;

    reserve->size = look_at(reserve->file).reserve_size;
    reserve->held = hop_min(hop_disk_allocated(reserve->file), reserve->size);
    hop_disk_reserve_release_if_full(reserve); /* A start has to write, and tries only once. */
    return true;
}

void hop_disk_reserve_close(hop_disk_reserve *reserve) {
    if (reserve->file >= 0)
        close(reserve->file);
    reserve->file = -1;
}

uint64_t hop_disk_reserve_free_space(hop_disk_reserve *reserve) {
    uint64_t available = look_at(reserve->file).available;
    uint64_t free_space = available + reserve->held;
    if (reserve->held < reserve->size && available >= 2 * reserve->size &&
        posix_fallocate(reserve->file, 0, (off_t)reserve->size) == 0)
        reserve->held = reserve->size;
    return free_space;
}

bool hop_disk_reserve_release_if_full(hop_disk_reserve *reserve) {
    bool is_full = look_at(reserve->file).available < reserve->size;
    if (is_full && ftruncate(reserve->file, 0) == 0)
        reserve->held = 0;
    return is_full;
}

uint64_t hop_disk_room(int descriptor) {
    disk found = look_at(descriptor);
    return found.available - hop_min(found.available, 2 * found.reserve_size);
}
