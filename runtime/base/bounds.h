/* The limits that more than one part enforces. docs/guarantees.md states them all. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HOP_KIB ((size_t)1024)
#define HOP_MIB (1024 * HOP_KIB)

#define HOP_DEFAULT_MESSAGE_SIZE (16 * HOP_MIB)
#define HOP_LARGEST_MESSAGE_SIZE (128 * HOP_MIB)
#define HOP_MAX_UNIT_SENDS_SIZE (256 * HOP_MIB)
/* What a send counts for beside its payload, so that this limit bounds empty ones too. */
#define HOP_SEND_OVERHEAD 64
#define HOP_MAX_ERROR_SIZE (8 * HOP_KIB)
#define HOP_MAX_NAME_LENGTH 128
#define HOP_MAX_PAYLOAD_DEPTH 64
#define HOP_MAX_CALL_DEPTH 64
#define HOP_MAX_NESTED_WAITS 8
#define HOP_MAX_WAIT_LEVEL 255 /* It counts the waits behind a key too. */
#define HOP_MAX_CONTEXT_SIZE (64 * HOP_KIB)
#define HOP_MAX_KEY_LENGTH 256
#define HOP_MAX_FILTER_SIZE (4 * HOP_KIB)
#define HOP_MAX_FILTER_DEPTH 64
#define HOP_MAX_HEADER_COUNT 64
#define HOP_MAX_HEADERS_SIZE (16 * HOP_KIB)
#define HOP_MAX_TYPE_NAME_LENGTH 1024

#define HOP_MAX_BATCH_COUNT 16384    /* Messages in one request, and so in one transaction. */
#define HOP_ENVELOPE_SIZE HOP_MIB    /* What a request may hold beyond one largest message. */
#define HOP_MAX_UNACKNOWLEDGED 16384 /* Of one session, with what it has fetched ahead. */

#define HOP_MAX_RETRY_AFTER_MS (UINT64_C(24) * 3600 * 1000)
#define HOP_DEFAULT_TIMEOUT_MS 30000 /* Of a client, a command and an import. */

/* The engine reads this many requests ahead from a peer, so a client leaves no more unanswered. */
#define HOP_QUEUED_FRAMES_PER_PEER 16

#define HOP_MAX_DATABASES 16
#define HOP_MAX_ENDPOINTS 8 /* In one address: an engine and its standbys. */

/* A century. With every duration below it, no sum of times can overflow. */
#define HOP_MAX_DURATION_MS (UINT64_C(36500) * 24 * 3600 * 1000)

static inline uint64_t hop_min(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

static inline uint64_t hop_max(uint64_t left, uint64_t right) {
    return left > right ? left : right;
}
