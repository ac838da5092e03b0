#include "runtime/host/job.h"

#include <stdlib.h>

#include "runtime/base/memory.h"

static hop_job *job_of(const Twohop__Worker__Command *command, uint64_t token, uint64_t now_ns) {
    size_t size = protobuf_c_message_get_packed_size(&command->base);
    hop_job *job = hop_reallocate(NULL, sizeof *job + size);
    *job = (hop_job){.token = token, .made_ns = now_ns, .size = size};
    protobuf_c_message_pack(&command->base, job->command);
    return job;
}

hop_job *hop_job_of_delivery(const Twohop__Worker__Delivery *delivery, uint64_t now_ns) {
    Twohop__Worker__Command command = TWOHOP__WORKER__COMMAND__INIT;
    command.kind_case = TWOHOP__WORKER__COMMAND__KIND_DELIVERY;
    command.delivery = (Twohop__Worker__Delivery *)delivery;
    return job_of(&command, delivery->token, now_ns);
}

hop_job *hop_job_of_trial(uint32_t component, uint64_t now_ns) {
    Twohop__Worker__Open open = TWOHOP__WORKER__OPEN__INIT;
    open.component = component;
    Twohop__Worker__Command command = TWOHOP__WORKER__COMMAND__INIT;
    command.kind_case = TWOHOP__WORKER__COMMAND__KIND_OPEN;
    command.open = &open;
    return job_of(&command, 0, now_ns);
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
