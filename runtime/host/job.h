/* A job is a command that waits for a worker, or is with one: a delivery, or a trial of `open`. */
#pragma once

#include "runtime/base/bytes.h"
#include "runtime/base/delivery.h"
#include "runtime/base/frame.h"

typedef struct hop_job hop_job;

/* Released with free(). */
struct hop_job {
    hop_job *next;
    uint64_t token;  /* 0 for a trial. */
    uint64_t ticket; /* With the worker that has it now. */
    uint64_t made_ns;
    hop_frame_kind kind;
    size_t size;
    uint8_t command[]; /* What follows the ticket in its frame. */
};

/* First in, first out. A zeroed list is empty. */
typedef struct {
    hop_job *first;
    hop_job *last;
    size_t count;
} hop_jobs;

hop_job *hop_job_of_delivery(const hop_delivery *delivery, uint64_t now_ns);
hop_job *hop_job_of_trial(uint32_t component, uint64_t now_ns);

void hop_jobs_push(hop_jobs *jobs, hop_job *job);

/* Returns NULL if there is none. */
hop_job *hop_jobs_pop(hop_jobs *jobs);

/* Puts all of `earlier` in front, in their order. */
void hop_jobs_prepend(hop_jobs *jobs, hop_jobs earlier);

void hop_jobs_free(hop_jobs *jobs);
