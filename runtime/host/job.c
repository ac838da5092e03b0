#include "runtime/host/job.h"

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/engine/consumer.h"

#include <stdalign.h>
#include <stdlib.h>

#ifdef HOP_IS_SANITIZED
#define BLOCK_SIZE ((size_t)0) /* As in an arena. */
#else
#define BLOCK_SIZE (16 * HOP_KIB)
#endif

struct hop_job_block {
    size_t user_count; /* Its jobs, and one more while it is open. */
    size_t used;
    alignas(hop_job) uint8_t data[];
};

void hop_job_block_release(hop_job_block *block) {
    if (block != NULL && --block->user_count == 0)
        free(block);
}

static hop_job_block *new_block(size_t size) {
    hop_job_block *block = hop_reallocate(NULL, sizeof *block + size);
    *block = (hop_job_block){0};
    return block;
}

static size_t footprint(size_t command_size) {
    return (sizeof(hop_job) + command_size + alignof(hop_job) - 1) & ~(alignof(hop_job) - 1);
}

static hop_job_block *block_for(hop_job_block **open_block, size_t size) {
    if (size > BLOCK_SIZE / 2)
        return new_block(size);
    if (*open_block == NULL || (*open_block)->used + size > BLOCK_SIZE) {
        hop_job_block_release(*open_block);
        *open_block = new_block(BLOCK_SIZE);
        (*open_block)->user_count++;
    }
    return *open_block;
}

static hop_job *new_job(hop_job_block *block, hop_frame_kind kind, size_t size, uint64_t now_ns) {
    hop_job *job = (hop_job *)(block->data + block->used);
    block->used += footprint(size);
    block->user_count++;
    *job = (hop_job){.block = block, .kind = kind, .made_ns = now_ns, .size = size};
    return job;
}

hop_job *hop_job_of_delivery(hop_job_block **open_block, const hop_delivery *delivery,
                             uint64_t now_ns) {
    size_t size = hop_delivery_packed_size(delivery);
    hop_job *job =
        new_job(block_for(open_block, footprint(size)), HOP_FRAME_DELIVERY, size, now_ns);
    job->token = delivery->token;
    job->level = delivery->level;
    job->is_extra = delivery->is_extra;
    hop_delivery_pack(delivery, job->command);
    return job;
}

hop_job *hop_job_of_trial(uint32_t component, uint64_t now_ns) {
    hop_job *job =
        new_job(new_block(footprint(sizeof component)), HOP_FRAME_TRIAL, sizeof component, now_ns);
    memcpy(job->command, &component, sizeof component);
    return job;
}

void hop_job_free(hop_job *job) {
    hop_job_block_release(job->block);
}

void hop_jobs_push(hop_jobs *jobs, hop_job *job) {
    job->next = NULL;
    if (jobs->first == NULL)
        jobs->first = job;
    else
        jobs->last->next = job;
    jobs->last = job;
    jobs->count++;
}

hop_job *hop_jobs_pop(hop_jobs *jobs) {
    hop_job *job = jobs->first;
    if (job != NULL) {
        jobs->first = job->next;
        jobs->count--;
    }
    return job;
}

void hop_jobs_prepend(hop_jobs *jobs, hop_jobs earlier) {
    if (earlier.first == NULL)
        return;
    if (jobs->first == NULL)
        jobs->last = earlier.last;
    earlier.last->next = jobs->first;
    jobs->first = earlier.first;
    jobs->count += earlier.count;
}

void hop_jobs_move(hop_jobs *jobs, uint64_t token, hop_jobs *removed) {
    hop_jobs kept = {0};
    for (hop_job *job; (job = hop_jobs_pop(jobs)) != NULL;) {
        bool is_call = job->is_extra && job->level == 0;
        bool is_meant = token == HOP_EVERY_TOKEN ? !is_call : job->token == token;
        hop_jobs_push(is_meant ? removed : &kept, job);
    }
    *jobs = kept;
}

void hop_jobs_free(hop_jobs *jobs) {
    while (jobs->first != NULL)
        hop_job_free(hop_jobs_pop(jobs));
}
