/* The proof that every message arrived, which is the same for each system.
 *
 * A message's body starts with a label. The last stage notes it in the tally: shared memory with
 * one entry for each number, which is 0 until that message has arrived, and UINT32_MAX if it has
 * arrived twice. */
#pragma once

#include "runtime/base/bytes.h"

#include <stdint.h>

#define REFERENCE_BODY_SIZE 256

typedef struct {
    uint64_t number;  /* From 0. Big-endian in the body, as PostgreSQL can write it so. */
    uint64_t sent_ns; /* On the steady clock, or 0. */
} label;

typedef struct {
    uint32_t *entries; /* One more than the message's latency in microseconds, if it has a time. */
    size_t count;
} tally;

void label_write(uint8_t *body, label content);
label label_read(hop_bytes body);

/* Maps the file at `path`, for the rest of the process's life. */
tally tally_open(const char *path);
void tally_note(tally self, label arrived);
