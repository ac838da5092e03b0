#include "runtime/host/job.h"

#include <stdlib.h>

#include "runtime/base/memory.h"

static hop_job *new_job(hop_frame_kind kind, size_t size, uint64_t now_ns) {
    hop_job *job = hop_reallocate(NULL, sizeof *job + size);
    *job = (hop_job){.kind = kind, .made_ns = now_ns, .size = size};
    return job;
}

hop_job *hop_job_of_delivery(const hop_delivery *delivery, uint64_t now_ns) {
    hop_job *job = new_job(HOP_FRAME_DELIVERY, hop_delivery_packed_size(delivery), now_ns);
    job->token = delivery->token;
    hop_delivery_pack(delivery, job->command);
    return job;
}

hop_job *hop_job_of_trial(uint32_t component, uint64_t now_ns) {
    hop_job *job = new_job(HOP_FRAME_TRIAL, sizeof component, now_ns);
    memcpy(job->command, &component, sizeof component);
    return job;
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

void hop_jobs_free(hop_jobs *jobs) {
    while (jobs->first != NULL)
        free(hop_jobs_pop(jobs));
}
