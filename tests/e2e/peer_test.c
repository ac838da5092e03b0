/* Peers that misbehave on the engine's port. */
#include "tests/support/descriptors.h"
#include "tests/support/module.h"
#include "twohop/wire.pb-c.h"

#include <stdlib.h>
#include <zmq.h>

SUITE(peer);

#define MOST_GROWTH_KIB (200 * 1024)
#define FLOOD_COUNT 30000

typedef struct {
    process *engine;
    const char *endpoint;
    int port;
    void *context;
} scene;

static void end_context(void *context) {
    zmq_ctx_term(context);
}

static void close_socket(void *socket) {
    zmq_close(socket);
}

static void *connect_peer(const scene *self) {
    void *socket = zmq_socket(self->context, ZMQ_DEALER);
    at_test_end(close_socket, socket);
    zmq_setsockopt(socket, ZMQ_RCVHWM, &(int){1}, sizeof(int));
    cr_assert_eq(zmq_connect(socket, self->endpoint), 0);
    return socket;
}

static scene set_scene(void) {
    scene self = {.port = free_port(), .context = zmq_ctx_new()};
    zmq_ctx_set(self.context, ZMQ_BLOCKY, false);
    at_test_end(end_context, self.context);
    self.endpoint = text_of("tcp://127.0.0.1:%d", self.port);
    /* Else the sanitizer keeps much of what is freed. */
    setenv("ASAN_OPTIONS", "abort_on_error=1:quarantine_size_mb=1", true);
    self.engine = start_engine(text_of("listen: {zmq: \"%s\"}\n" LONE_A(""), self.endpoint));
    return self;
}

static int64_t peak_memory_kib(const process *engine) {
    const char *status = read_whole(text_of("/proc/%d/status", engine->pid));
    return strtoll(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL, 10);
}

static void expect_service(const scene *self) {
    output_of(TWOHOP("send", "in", "Run", "{}", "--connect", self->endpoint));
}

static const char *problem_with(void *peer, const char *frame, size_t size) {
    zmq_send(peer, frame, size, 0);
    uint8_t bytes[1024];
    int count = zmq_recv(peer, bytes, sizeof bytes, 0);
    cr_assert_gt(count, 0);
    const Twohop__Wire__Reply *reply = hop_arena_unpack(
        test_arena(), &twohop__wire__reply__descriptor, hop_bytes_at(bytes, (size_t)count));
    cr_assert_eq(reply->kind_case, TWOHOP__WIRE__REPLY__KIND_PROBLEM);
    return reply->problem->text;
}

static void send_bad_frames(const scene *self) {
    void *peer = connect_peer(self);
    EXPECT_CONTAINS(problem_with(peer, "\xff\xff\xff", 3), "is not protobuf");
    EXPECT_CONTAINS(problem_with(peer, "", 0), "does not offer");
    EXPECT_CONTAINS(problem_with(peer, "\x32\x02\x0a\x00", 4),
                    "does not offer"); /* An admin call. */
    zmq_send(peer, "first", 5, ZMQ_SNDMORE);
    EXPECT_CONTAINS(problem_with(peer, "second", 6), "one frame");

    /* A batch of 4 MiB, in which each two bytes are an empty message. */
    size_t size = 5 + ((size_t)4 << 20);
    char *batch = HOP_NEW_ARRAY(test_arena(), char, size);
    memcpy(batch, (const char[]){0x1a, (char)0x80, (char)0x80, (char)0x80, 0x02}, 5);
    for (size_t index = 5; index < size; index += 2)
        batch[index] = 0x22;
    EXPECT_CONTAINS(problem_with(peer, batch, size), "past the limit of 16384 messages");

    run_shell("head -c 100000 /dev/urandom >/dev/tcp/127.0.0.1/%d", self->port);
}

/* Each answer would carry the module's schema, and all of them together take gigabytes. */
static void flood_without_reading(const scene *self) {
    void *peer = connect_peer(self);
    for (size_t count = 0; count < FLOOD_COUNT; count++) {
        cr_assert_gt(zmq_send(peer, "\x2a\x04\x0a\x02in", 6, 0), 0);
        if (count % (FLOOD_COUNT / 3) == 0)
            expect_service(self);
    }
}

Test(peer, garbage_from_a_peer_harms_no_one) {
    scene self = set_scene();
    expect_service(&self);
    int64_t usual_kib = peak_memory_kib(self.engine);

    send_bad_frames(&self);
    expect_service(&self);
    flood_without_reading(&self);
    expect_service(&self);

    wait_until_idle();
    cr_expect_lt(peak_memory_kib(self.engine), usual_kib + (int64_t)MOST_GROWTH_KIB);
    EXPECT_NUMBER(number_at(destination_status("export.in"), "completed"), 6);
    stop_engine(self.engine);
}
