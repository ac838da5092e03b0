/* twohop-worker: obeys the frames that the engine sends, until that closes the pipe. */
#include "components/container/container.h"
#include "components/container/last_words.h"
#include "components/container/library.h"
#include "components/container/worker_process.h"
#include "runtime/base/frame.h"
#include "runtime/base/stream.h"
#include "runtime/schema/reports.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EXIT_LINK_BROKEN 70

typedef struct {
    hop_progress *progress;
    hop_library library;
    hop_container *container;
    hop_buffer commands;
    /* The frame of the running job, while it is still the first of `commands`. */
    const hop_frame *running;
    hop_buffer detached; /* Holds that frame once more has had to be read. */
    hop_buffer reports;
    hop_arena plan_arena;
    hop_arena unit_arena;
} worker;

/* Each report leaves at once, so that what is finished stays finished if the next one crashes. */
static void send_report(worker *self, const Twohop__Worker__Report *report) {
    hop_report_append(&self->reports, report);
    if (!hop_stream_write_all(HOP_REPORT_DESCRIPTOR, hop_buffer_bytes(&self->reports)))
        _exit(EXIT_LINK_BROKEN);
    hop_buffer_clear(&self->reports);
}

static void send_log_line(void *self, const Twohop__Worker__LogLine *line) {
    Twohop__Worker__Report report = TWOHOP__WORKER__REPORT__INIT;
    report.kind_case = TWOHOP__WORKER__REPORT__KIND_LOG;
    report.log = (Twohop__Worker__LogLine *)line;
    send_report(self, &report);
}

static void send_observation(void *self, const Twohop__Monitoring__Observation *observation) {
    Twohop__Worker__Report report = TWOHOP__WORKER__REPORT__INIT;
    report.kind_case = TWOHOP__WORKER__REPORT__KIND_OBSERVATION;
    report.observation = (Twohop__Monitoring__Observation *)observation;
    send_report(self, &report);
}

/* Returns false once the engine has no more to say. */
static bool await_frame(worker *self, hop_frame *frame) {
    while (hop_frame_peek(&self->commands, HOP_MAX_LINK_FRAME_SIZE, frame) != HOP_FRAME_WHOLE)
        if (hop_stream_read(HOP_COMMAND_DESCRIPTOR, &self->commands) <= 0)
            return false;
    return true;
}

/* The running delivery borrows from its frame, which reading on would move. */
static void detach_running_frame(worker *self) {
    if (self->running == NULL)
        return;
    self->detached = self->commands;
    self->commands = (hop_buffer){0};
    hop_bytes all = hop_buffer_bytes(&self->detached);
    hop_bytes content = self->running->content;
    hop_buffer_append(&self->commands,
                      hop_bytes_after(all, (size_t)(content.data - all.data) + content.size));
    self->running = NULL;
}

/* The jobs that come before the response have been taken back. */
static const hop_answer *ask_engine(void *argument, const Twohop__Worker__Question *question,
                                    hop_arena *arena) {
    worker *self = argument;
    Twohop__Worker__Report report = TWOHOP__WORKER__REPORT__INIT;
    report.kind_case = TWOHOP__WORKER__REPORT__KIND_QUESTION;
    report.question = (Twohop__Worker__Question *)question;
    send_report(self, &report);

    detach_running_frame(self);
    for (hop_frame frame = {0}; await_frame(self, &frame);) {
        const Twohop__Worker__Command *command =
            frame.kind == HOP_FRAME_PROTOBUF
                ? hop_arena_unpack(arena, &twohop__worker__command__descriptor, frame.content)
                : NULL;
        hop_frame_consume(&self->commands, frame);
        if (command != NULL && command->kind_case == TWOHOP__WORKER__COMMAND__KIND_ANSWER)
            return command->answer;
    }
    _exit(EXIT_LINK_BROKEN);
}

static bool send_load_error(worker *self, hop_error *error) {
    Twohop__Worker__Report report = TWOHOP__WORKER__REPORT__INIT;
    report.kind_case = TWOHOP__WORKER__REPORT__KIND_LOAD_ERROR;
    report.load_error = error->text;
    send_report(self, &report);
    return false;
}

static bool inspect(worker *self, const char *path) {
    hop_error error;
    if (!hop_library_load(path, &self->library, &error))
        return send_load_error(self, &error);
    Twohop__Worker__Report report = TWOHOP__WORKER__REPORT__INIT;
    report.kind_case = TWOHOP__WORKER__REPORT__KIND_CATALOGUE;
    report.catalogue = hop_module_catalogue(self->library.module, &self->unit_arena);
    hop_library_list_dependencies(&self->library, report.catalogue, &self->unit_arena);
    send_report(self, &report);
    return true;
}

static bool load(worker *self, const Twohop__Worker__Plan *plan) {
    hop_error error;
    if (!hop_library_load_planned(plan, &self->library, &error))
        return send_load_error(self, &error);
    hop_last_words_note_module(self->library.module);
    hop_container_options options = {.module = self->library.module,
                                     .plan = plan,
                                     .progress = self->progress,
                                     .clock = hop_system_clock(),
                                     .log = send_log_line,
                                     .observe = send_observation,
                                     .ask = ask_engine,
                                     .find_binding = hop_binding_load,
                                     .find_pipelines = hop_pipelines_load,
                                     .find_databases = hop_databases_load,
                                     .self = self};
    self->container = hop_container_new(options, &error);
    if (self->container == NULL)
        return send_load_error(self, &error);

    Twohop__Worker__Report report = TWOHOP__WORKER__REPORT__INIT;
    report.kind_case = TWOHOP__WORKER__REPORT__KIND_LOADED;
    report.loaded = self->library.build;
    send_report(self, &report);
    return true;
}

static Twohop__Worker__Outcome *run_job(worker *self, hop_frame job) {
    if (job.kind == HOP_FRAME_DELIVERY) {
        hop_delivery delivery = hop_delivery_unpack(job.content);
        return hop_container_deliver(self->container, &delivery, &self->unit_arena);
    }
    uint32_t component = 0;
    hop_bytes_read(&job.content, &component, sizeof component);
    return hop_container_open(self->container, component, &self->unit_arena);
}

static void work(worker *self, hop_frame job) {
    /* The time goes first, so that the engine never sees a new claim with an old time. */
    uint64_t began_ns = hop_system_steady_ns();
    atomic_store(&self->progress->began_ns, began_ns);
    uint64_t ticket = 0;
    hop_bytes_read(&job.content, &ticket, sizeof ticket);
    if (!atomic_compare_exchange_strong(&self->progress->next_ticket, &ticket, ticket + 1))
        return; /* The engine has taken it back. */

    Twohop__Worker__Report report = TWOHOP__WORKER__REPORT__INIT;
    report.kind_case = TWOHOP__WORKER__REPORT__KIND_OUTCOME;
    report.outcome = run_job(self, job);
    report.outcome->duration_ns = hop_system_steady_ns() - began_ns;
    send_report(self, &report);
}

static void serve_job(worker *self, const hop_frame *job) {
    self->running = job;
    work(self, *job);
    if (self->running != NULL)
        hop_frame_consume(&self->commands, *job);
    else
        hop_buffer_free(&self->detached);
    self->running = NULL;
    hop_arena_reset(&self->unit_arena);
}

static bool serve(worker *self) {
    hop_frame frame = {0};
    if (!await_frame(self, &frame))
        return true;
    const Twohop__Worker__Command *command =
        hop_arena_unpack(&self->plan_arena, &twohop__worker__command__descriptor, frame.content);
    hop_frame_consume(&self->commands, frame);
    if (command == NULL)
        return false;
    if (command->kind_case == TWOHOP__WORKER__COMMAND__KIND_INSPECT)
        return inspect(self, command->inspect);
    if (command->kind_case != TWOHOP__WORKER__COMMAND__KIND_PLAN || !load(self, command->plan))
        return false;
    while (await_frame(self, &frame))
        serve_job(self, &frame);
    return true;
}

int main(int argc, char **argv) {
    worker self = {0};
    if (argc == 2)
        self.progress = hop_become_worker((pid_t)strtol(argv[1], NULL, 10));
    if (self.progress == NULL) {
        fputs("twohop-worker is started by twohop. Use \"twohop run\".\n", stderr);
        return EXIT_FAILURE;
    }
    hop_last_words_note_main(__builtin_return_address(0));
    bool has_served = serve(&self);
    hop_container_close(self.container);
    hop_last_words_cancel();
    hop_buffer_free(&self.commands);
    hop_buffer_free(&self.reports);
    hop_arena_free(&self.plan_arena);
    hop_arena_free(&self.unit_arena);
    return has_served ? EXIT_SUCCESS : EXIT_FAILURE;
}
