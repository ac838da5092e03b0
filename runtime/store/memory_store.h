/* The store in memory, for tests. It suits thousands of keys, not millions. */
#pragma once

#include "runtime/store/store.h"

HOP_NEVER_NULL hop_store *hop_memory_store_open(void);
