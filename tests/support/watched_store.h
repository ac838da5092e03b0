/* A memory store whose writes are counted, and whose reads and commits can be made to fail. */
#pragma once

#include "runtime/store/store.h"

typedef struct {
    uint64_t commit_count; /* Those that succeeded. */
    uint64_t put_count;
    uint64_t seek_count;
    /* Asked at each commit, if set, with the size of its puts. True makes the commit fail. */
    bool (*refuses)(void *self, size_t size);
    /* Asked at each seek, if set. True makes it fail, as a lost connection would. */
    bool (*loses_read)(void *self);
    /* Called after each commit that succeeded, if set. */
    void (*has_committed)(void *self);
    void *self;

    hop_store *memory; /* What is committed. It can be read between the engine's turns. */
    hop_transaction *transaction;
    size_t size;
} store_watch;

/* `watch` starts zeroed, and lasts as long as the store. */
HOP_NEVER_NULL hop_store *watched_store_open(store_watch *watch);
