/* A job is a command that waits for a worker, or is with one: a delivery, or a trial of `open`. */
#pragma once

#include "runtime/base/bytes.h"
#include "runtime/base/delivery.h"
#include "runtime/base/frame.h"

typedef struct hop_job hop_job;

/* Jobs lie side by side in blocks, which the processor fetches ahead as it could not single pieces
 * of the heap. A block is freed with its last job. */
typedef struct hop_job_block hop_job_block;

struct hop_job {
    hop_job *next;
    hop_job_block *block;
    uint64_t token;  /* 0 for a trial. */
    uint64_t ticket; /* With the worker that has it now. */
    uint64_t made_ns;
    hop_frame_kind kind;
    uint8_t level; /* How many handlers wait above it. */
    bool is_extra;
    size_t size;
    uint8_t command[]; /* What follows the ticket in its frame. */
};

/* First in, first out. A zeroed list is empty. */
typedef struct {
    hop_job *first;
    hop_job *last;
    size_t count;
} hop_jobs;

/* `open_block` is the caller's block that is being filled, which starts as NULL. */
hop_job *hop_job_of_delivery(hop_job_block **open_block, const hop_delivery *delivery,
                             uint64_t now_ns);
hop_job *hop_job_of_trial(uint32_t component, uint64_t now_ns);
void hop_job_free(hop_job *job);

/* For the open block. Takes NULL. */
void hop_job_block_release(hop_job_block *block);

void hop_jobs_push(hop_jobs *jobs, hop_job *job);

/* Returns NULL if there is none. */
hop_job *hop_jobs_pop(hop_jobs *jobs);

/* Puts all of `earlier` in front, in their order. */
void hop_jobs_prepend(hop_jobs *jobs, hop_jobs earlier);

/* Takes out the job with `token`, or for HOP_EVERY_TOKEN all but the calls. */
void hop_jobs_move(hop_jobs *jobs, uint64_t token, hop_jobs *removed);

void hop_jobs_free(hop_jobs *jobs);
