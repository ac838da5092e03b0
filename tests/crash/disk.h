/* A small file system of the test's own, under the scratch folder's `.twohop`. It is mounted in a
 * namespace that ends with the test. Where the machine does not allow that, the test is skipped. */
#pragma once

#include "tests/support/command.h"

#include <sys/types.h>

typedef struct {
    pid_t holder;      /* The process that keeps the namespace. */
    const char *enter; /* What to put before a command, to run it there. */
} disk;

/* In memory, with a size such as "8m". It needs root or user namespaces. */
disk disk_in_memory(const char *size);

/* ext4 on a loop device. It needs root. */
disk disk_on_image(void);

/* Throws away all that has not been synced, and mounts the image again. Nothing may be using it. */
void disk_cut_power(disk self);
