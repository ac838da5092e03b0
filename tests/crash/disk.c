#include "tests/crash/disk.h"

#include "tests/support/suite.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* From the kernel's ext4.h, which is not installed. */
#define EXT4_IOC_SHUTDOWN _IOR('X', 125, uint32_t)
#define EXT4_GOING_FLAGS_NOLOGFLUSH 2

static void skip_unless_done(result attempt, const char *need) {
    if (attempt.status != 0)
        cr_skip_test("it needs %s: %.*s", need, (int)strcspn(attempt.errors, "\n"), attempt.errors);
}

static disk hold_namespace(void) {
    bool is_root = geteuid() == 0;
    const char *kinds = is_root ? "-m" : "-Urm";
    skip_unless_done(run_shell("unshare %s true", kinds), "a mount namespace");
    process *holder =
        start_process(WORDS("unshare", kinds, "sh", "-c", "echo ready; exec sleep infinity"));
    AWAIT(*read_whole(holder->output_path) != '\0');

    const char *mount_point = scratch_path("disk");
    cr_assert_eq(mkdir(mount_point, 0700), 0);
    cr_assert_eq(
        symlink(text_of("/proc/%d/root%s", holder->pid, mount_point), scratch_path(".twohop")), 0);
    return (disk){holder->pid, text_of("nsenter -t %d -m -w %s", holder->pid,
                                       is_root ? "" : "-U --preserve-credentials")};
}

disk disk_in_memory(const char *size) {
    disk self = hold_namespace();
    skip_unless_done(run_shell("%s mount -t tmpfs -o size=%s tmpfs disk", self.enter, size),
                     "to mount a tmpfs");
    return self;
}

static result mount_image(disk self) {
    return run_shell("%s mount -o loop image disk", self.enter);
}

disk disk_on_image(void) {
    if (geteuid() != 0)
        cr_skip_test("it needs root, for a loop device");
    disk self = hold_namespace();
    output_of(run_shell("truncate -s 512M image && PATH=$PATH:/sbin mkfs.ext4 -q image"));
    skip_unless_done(mount_image(self), "a loop device");
    return self;
}

/* With nothing mounted there, the cut would hit the machine's own disk. */
static int open_mounted_root(void) {
    int root = open(scratch_path(".twohop"), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat mounted;
    struct stat around;
    cr_assert(fstat(root, &mounted) == 0 && stat(scratch_path(""), &around) == 0 &&
                  mounted.st_dev != around.st_dev,
              "the test's disk is not mounted");
    return root;
}

void disk_cut_power(disk self) {
    int root = open_mounted_root();
    cr_assert_eq(ioctl(root, EXT4_IOC_SHUTDOWN, &(uint32_t){EXT4_GOING_FLAGS_NOLOGFLUSH}), 0);
    close(root);
    output_of(run_shell("%s umount disk", self.enter));
    output_of(mount_image(self));
}
