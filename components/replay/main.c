/* twohop-replay: runs the delivery that `twohop debug` has written to a file. It is a program of
 * its own, and leaves signals alone, so that a debugger sees little but the author's code. */
#include "components/container/library.h"
#include "components/replay/replay.h"
#include "runtime/base/stream.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const Twohop__Worker__Replay *read_order(const char *path, hop_arena *arena) {
    hop_buffer file = {0};
    const Twohop__Worker__Replay *order =
        hop_stream_read_file(path, SIZE_MAX, &file)
            ? hop_arena_unpack(arena, &twohop__worker__replay__descriptor, hop_buffer_bytes(&file))
            : NULL;
    hop_buffer_free(&file);
    return order != NULL && order->plan != NULL ? order : NULL;
}

static bool load(hop_replay *self, hop_progress *progress, hop_error *error) {
    hop_library library;
    if (!hop_library_load(self->order->plan->library, &library, error))
        return false;
    hop_container_options options = {.module = library.module,
                                     .plan = self->order->plan,
                                     .progress = progress,
                                     .clock = hop_system_clock(),
                                     .log = hop_replay_tell_log,
                                     .ask = hop_replay_ask,
                                     .find_pipelines = hop_pipelines_load,
                                     .find_databases = self->order->uses_databases
                                                           ? hop_databases_load
                                                           : hop_replay_refuse_databases,
                                     .rows_ending = HOP_DISCARD_ROWS,
                                     .call_import = hop_replay_call_import,
                                     .self = self};
    self->container = hop_container_new(options, error);
    return self->container != NULL;
}

static bool run(hop_replay *self) {
    hop_progress progress = {.began_ns = hop_system_steady_ns()};
    hop_error error;
    if (!load(self, &progress, &error)) {
        fprintf(stderr, "twohop: %s\n", error.text);
        return false;
    }
    hop_delivery delivery = hop_delivery_unpack(hop_bytes_of_field(self->order->delivery));
    const Twohop__Worker__Outcome *outcome =
        hop_container_deliver(self->container, &delivery, &self->arena);
    hop_replay_tell_outcome(self, &delivery, outcome);
    hop_container_close(self->container);
    return outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__DONE;
}

/* Otherwise a handler's exit(0) would read as a success. */
static void tell_of_exit(void) {
    puts("the handler has called exit, which is a crash");
    _exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
    hop_replay self = {0};
    self.order = argc == 2 ? read_order(argv[1], &self.arena) : NULL;
    if (self.order == NULL) {
        fputs("twohop-replay is started by twohop. Use \"twohop debug\".\n", stderr);
        hop_arena_free(&self.arena);
        return EXIT_FAILURE;
    }
    setvbuf(stdout, NULL, _IOLBF, 0); /* So that a crash loses no line. */
    atexit(tell_of_exit);
    bool has_succeeded = run(&self);
    hop_arena_free(&self.arena);
    fflush(NULL);
    _exit(has_succeeded ? EXIT_SUCCESS : EXIT_FAILURE);
}
