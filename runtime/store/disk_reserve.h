/* The disk space that lets a full store empty itself, for deleting needs free pages too.
 *
 * One reserve is held by a file, so that nobody else can fill it, and is let go when a write finds
 * the disk full. New messages are refused once no more than two are free. */
#pragma once

#include "runtime/base/bytes.h"

/* One whose `file` is -1 holds nothing, and always has room. */
typedef struct {
    int file;
    uint64_t size;
    uint64_t held;
} hop_disk_reserve;

/* On failure errno says why. */
bool hop_disk_reserve_open(hop_disk_reserve *reserve, const char *path);
void hop_disk_reserve_close(hop_disk_reserve *reserve);

/* What is free on the disk, with what the file holds. It takes the reserve back when it can. */
uint64_t hop_disk_reserve_free_space(hop_disk_reserve *reserve);

/* For a write that has failed. Returns whether the disk is full, and then lets the reserve go. */
bool hop_disk_reserve_release_if_full(hop_disk_reserve *reserve);

/* What can be written to the disk of `descriptor` before a store there refuses new messages. */
uint64_t hop_disk_room(int descriptor);

/* What is free on the disk of a file, and what the file itself takes there. */
uint64_t hop_disk_available(int descriptor);
uint64_t hop_disk_allocated(int descriptor);
