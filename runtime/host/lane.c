#include "runtime/host/lane.h"

#include <stdlib.h>

#define PREFETCH_NS (10 * HOP_NS_PER_MS)
#define MAX_PREFETCH_COUNT 4096
#define MAX_HELD_SIZE (64 * HOP_MIB)

#define BATCH_NS (4 * HOP_NS_PER_MS)
#define MAX_BATCH_COUNT 1024
#define MAX_BATCH_SIZE (448 * HOP_KIB)

#define SLOW_NS (HOP_NS_PER_MS / 4)
#define LONGEST_MEASURE_NS (1000 * HOP_NS_PER_MS)
#define SMOOTHING 8

hop_lane hop_lane_of(const hop_assembly *assembly, size_t destination) {
    size_t component = assembly->destinations[destination].component;
    /* What is fetched ahead could leave in a burst after a stall, whatever the rate. */
    uint64_t interval_ns = assembly->destinations[destination].interval_ns;
    return (hop_lane){
        .most_ahead =
            hop_min(interval_ns == 0 ? SIZE_MAX : PREFETCH_NS / interval_ns, MAX_PREFETCH_COUNT),
        .component = component,
        .most_workers = hop_min(assembly->components[component].concurrency, assembly->max_workers),
    };
}

/* How many deliveries fit into `time_ns`. None, while the speed is unknown. */
static size_t count_within(const hop_lane *lane, uint64_t time_ns) {
    return lane->typical_ns == 0 ? 0 : time_ns / lane->typical_ns;
}

hop_room hop_lane_room(const hop_lane *lane) {
    size_t ahead = hop_min(count_within(lane, lane->most_workers * PREFETCH_NS), lane->most_ahead);
    size_t capacity = lane->most_workers + ahead;
    return (hop_room){.count = capacity - hop_min(capacity, lane->held_count - lane->extra_count),
                      .bytes = MAX_HELD_SIZE - hop_min(MAX_HELD_SIZE, lane->held_size)};
}

void hop_lane_free(hop_lane *lane) {
    for (size_t level = 0; level < HOP_COUNT(lane->waiting); level++)
        hop_jobs_free(&lane->waiting[level]);
    hop_job_block_release(lane->open_block);
}

void hop_lane_add(hop_lane *lane, const hop_delivery *delivery, uint64_t now_ns) {
    hop_job *job = hop_job_of_delivery(&lane->open_block, delivery, now_ns);
    hop_jobs_push(&lane->waiting[job->level], job);
    lane->top_level = hop_max(lane->top_level, job->level);
    lane->held_count++;
    lane->extra_count += job->is_extra;
    lane->held_size += job->size;
}

/* After each batch a worker waits for the engine, which may be in a sync. So slow deliveries go in
 * pairs, as long as that leaves work for the next worker that falls idle. */
static size_t batch_count(const hop_lane *lane) {
    bool may_pair = count_within(lane, HOP_OVERDUE_BATCH_NS) >= 2 &&
                    lane->held_count > lane->most_workers && lane->waiting[0].count > 2;
    return hop_min(hop_max(count_within(lane, BATCH_NS), may_pair ? 2 : 1), MAX_BATCH_COUNT);
}

uint32_t hop_lane_level(const hop_lane *lane) {
    uint32_t level = lane->top_level;
    while (level > 0 && lane->waiting[level].count == 0)
        level--;
    return level;
}

size_t hop_lane_waiting_count(const hop_lane *lane) {
    size_t count = 0;
    for (size_t level = 0; level <= lane->top_level; level++)
        count += lane->waiting[level].count;
    return count;
}

static bool is_plain_work_overdue(const hop_lane *lane, uint64_t now_ns) {
    const hop_job *oldest = lane->waiting[0].first;
    return oldest != NULL && lane->was_served_a_request &&
           oldest->made_ns + HOP_OVERDUE_BATCH_NS <= now_ns;
}

hop_jobs hop_lane_take_batch(hop_lane *lane, uint64_t most, bool is_for_requests, uint64_t now_ns) {
    uint32_t level =
        !is_for_requests && is_plain_work_overdue(lane, now_ns) ? 0 : hop_lane_level(lane);
    lane->was_served_a_request = level > 0;
    hop_jobs *waiting = &lane->waiting[level];
    size_t count = level > 0 ? 1 : hop_min(batch_count(lane), most);
    hop_jobs batch = {0};
    size_t size = 0;
    while (waiting->count > 0 && batch.count < count && size < MAX_BATCH_SIZE) {
        size += waiting->first->size;
        hop_jobs_push(&batch, hop_jobs_pop(waiting));
    }
    lane->top_level = hop_lane_level(lane);
    lane->served_ns = now_ns;
    return batch;
}

void hop_lane_return(hop_lane *lane, hop_jobs jobs) {
    if (jobs.first == NULL)
        return;
    lane->top_level = hop_max(lane->top_level, jobs.first->level);
    hop_jobs_prepend(&lane->waiting[jobs.first->level], jobs);
}

hop_jobs hop_lane_remove(hop_lane *lane, uint64_t token) {
    hop_jobs removed = {0};
    for (size_t level = 0; level <= lane->top_level; level++)
        hop_jobs_move(&lane->waiting[level], token, &removed);
    return removed;
}

void hop_lane_finish(hop_lane *lane, hop_job *job) {
    lane->held_count--;
    lane->extra_count -= job->is_extra;
    lane->held_size -= job->size;
    hop_job_free(job);
}

void hop_lane_measure(hop_lane *lane, uint64_t duration_ns) {
    duration_ns = hop_min(hop_max(duration_ns, 1), LONGEST_MEASURE_NS);
    if (lane->typical_ns == 0)
        lane->typical_ns = duration_ns;
    else
        lane->typical_ns = ((SMOOTHING - 1) * lane->typical_ns + duration_ns) / SMOOTHING;
}

bool hop_lane_is_slow(const hop_lane *lane) {
    return lane->typical_ns >= SLOW_NS;
}
