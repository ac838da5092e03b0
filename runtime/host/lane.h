/* The deliveries of one destination that the pool holds, and how fast they go. Speed decides how
 * many are fetched ahead and how many a worker gets at once: a quick handler needs thousands to
 * keep going during a sync, and a slow one should have at most one waiting behind it. */
#pragma once

#include "runtime/assembly/assembly.h"
#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"
#include "runtime/engine/consumer.h"
#include "runtime/host/job.h"

/* A batch is meant to take a few milliseconds. One that takes this long is shared out again. */
#define HOP_OVERDUE_BATCH_NS (25 * HOP_NS_PER_MS)

typedef struct {
    size_t component;
    size_t most_workers;
    size_t most_ahead;

    hop_job_block *open_block;
    /* By level. The highest goes first, since handlers wait for it. */
    hop_jobs waiting[HOP_MAX_WAIT_LEVEL + 1];
    uint32_t top_level; /* No job waits above it. */
    size_t held_count;  /* Those that wait, and those that are with workers. */
    size_t extra_count; /* Among those. */
    size_t held_size;
    size_t worker_count;
    size_t opening_count; /* The workers that are opening a component for it. */
    bool is_passed_over;  /* In this round of dispatching, for want of a worker that it may use. */
    bool was_served_a_request; /* Last time. */
    uint64_t served_ns;
    uint64_t typical_ns; /* 0 until a delivery has been measured. */
} hop_lane;

hop_lane hop_lane_of(const hop_assembly *assembly, size_t destination);
void hop_lane_free(hop_lane *lane);

hop_room hop_lane_room(const hop_lane *lane);
void hop_lane_add(hop_lane *lane, const hop_delivery *delivery, uint64_t now_ns);

/* The highest level at which a job waits, or 0. */
uint32_t hop_lane_level(const hop_lane *lane);
size_t hop_lane_waiting_count(const hop_lane *lane);

/* Takes from one job to `most` of those that wait: a few milliseconds of work, or under a backlog
 * a pair of slow ones. A request that a handler waits for goes alone, and first. But unless the
 * worker `is_for_requests` only, other jobs that have waited long take turns with them. */
hop_jobs hop_lane_take_batch(hop_lane *lane, uint64_t most, bool is_for_requests, uint64_t now_ns);

/* Takes back what is left of a batch. */
void hop_lane_return(hop_lane *lane, hop_jobs jobs);

/* Takes out of those that wait, as hop_jobs_move does. */
hop_jobs hop_lane_remove(hop_lane *lane, uint64_t token);

/* Frees a job that has its outcome. */
void hop_lane_finish(hop_lane *lane, hop_job *job);

void hop_lane_measure(hop_lane *lane, uint64_t duration_ns);

/* Whether its handler takes so long that it probably waits for something. */
bool hop_lane_is_slow(const hop_lane *lane);
