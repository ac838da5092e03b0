#include "bindings/zmq/zmq_export.h"

#include "bindings/client/socket_options.h"
#include "bindings/zmq/zmq_guard.h"
#include "runtime/admin/admin.h"
#include "runtime/base/bounds.h"
#include "runtime/base/local_socket.h"
#include "runtime/base/memory.h"
#include "runtime/engine/calls.h"
#include "runtime/engine/conversation.h"
#include "runtime/engine/intake.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zmq.h>

#define MAX_INPUT_PER_TURN (8 * HOP_MIB)
#define MAX_REQUESTS_PER_TURN 2048
#define QUEUED_REPLIES_PER_PEER 256
#define LARGE_REPLY_SIZE (64 * HOP_KIB)
#define MOST_UNREAD_SIZE (256 * HOP_MIB)
#define MOST_DOUBT 64
#define LINGER_MS 200 /* For the last replies, at a stop. */

typedef struct {
    hop_engine *engine;
    void *context;
    hop_zmq_guard *guard; /* May be NULL. It shares the context. */
    void *socket;
    int descriptor;
    int directory;              /* -1 unless this is the local socket. */
    hop_arena arena;            /* The requests of one turn. */
    _Atomic size_t unread_size; /* Of the large replies that ZeroMQ still holds. */
    size_t submitted_count;
    bool has_confirmed; /* In the last turn. */
    /* After waiting in vain, it lets more and more confirmations pass before it waits again. */
    size_t doubt;
    size_t skipped_count;
} zmq_export;

typedef struct {
    hop_task task;
    zmq_export *export;
    hop_bytes peer;
    const Twohop__Wire__Request *request; /* NULL if it was not one; `reply` then says so. */
    Twohop__Wire__Reply reply;
} exchange;

static void apply_request(hop_task *task, hop_turn *turn) {
    exchange *self = (exchange *)task;
    if (self->request == NULL)
        return;
    if (self->request->kind_case != TWOHOP__WIRE__REQUEST__KIND_ADMIN ||
        self->export->directory < 0) {
        hop_intake_serve(turn, self->request, &self->reply);
        return;
    }
    self->reply.kind_case = TWOHOP__WIRE__REPLY__KIND_ADMIN;
    self->reply.admin =
        hop_field_of_bytes(hop_admin_serve(turn, hop_bytes_of_field(self->request->admin)));
}

typedef struct {
    _Atomic size_t *unread_size;
    size_t size;
    uint8_t bytes[];
} large_frame;

/* On ZeroMQ's own thread. */
static void release_large_frame(void *bytes, void *argument) {
    (void)bytes;
    large_frame *frame = argument;
    *frame->unread_size -= frame->size;
    free(frame);
}

static bool make_frame(zmq_export *export, size_t size, zmq_msg_t *frame) {
    if (size < LARGE_REPLY_SIZE)
        return zmq_msg_init_size(frame, size) == 0;
    large_frame *large = hop_reallocate(NULL, sizeof *large + size);
    *large = (large_frame){&export->unread_size, size};
    export->unread_size += size;
    return zmq_msg_init_data(frame, large->bytes, size, release_large_frame, large) == 0;
}

/* A reply to a peer that has left, or does not read, is dropped unpacked. The protocol allows for
 * that. */
static void transmit(zmq_export *export, hop_bytes peer, const Twohop__Wire__Reply *reply) {
    if (zmq_send(export->socket, peer.data, peer.size, ZMQ_SNDMORE | ZMQ_DONTWAIT) < 0)
        return;

    zmq_msg_t frame;
    if (!make_frame(export, protobuf_c_message_get_packed_size(&reply->base), &frame))
        abort(); /* Out of memory. */
    protobuf_c_message_pack(&reply->base, zmq_msg_data(&frame));
    zmq_msg_send(&frame, export->socket, ZMQ_DONTWAIT);
    zmq_msg_close(&frame);
}

static void send_reply(hop_task *task, const hop_error *failure) {
    exchange *self = (exchange *)task;
    zmq_export *export = self->export;
    if (failure != NULL && self->request != NULL)
        hop_reply_problem(&self->reply, TWOHOP__WIRE__PROBLEM__CODE__TRY_AGAIN, failure->text,
                          &export->arena);
    transmit(export, self->peer, &self->reply);

    export->has_confirmed |= self->reply.kind_case == TWOHOP__WIRE__REPLY__KIND_RECEIPT;
}

/* A call outlasts the turn that brings it. */
typedef struct {
    zmq_export *export;
    uint64_t tag;
    size_t peer_size;
    uint8_t peer[];
} open_call;

static void send_answer(void *argument, const hop_answer *answer, hop_id id) {
    (void)id;
    open_call *self = argument;
    Twohop__Wire__Reply reply = TWOHOP__WIRE__REPLY__INIT;
    reply.tag = self->tag;
    reply.kind_case = TWOHOP__WIRE__REPLY__KIND_ANSWER;
    hop_answer withheld = TWOHOP__WIRE__ANSWER__INIT;
    withheld.kind = HOP_ANSWER(TIMEOUT);
    withheld.error = "the answer is withheld, as clients have left too many large ones unread";
    bool has_room =
        answer->payload.len < LARGE_REPLY_SIZE || self->export->unread_size < MOST_UNREAD_SIZE;
    reply.answer = has_room ? (hop_answer *)answer : &withheld;
    transmit(self->export, hop_bytes_at(self->peer, self->peer_size), &reply);
    free(self);
}

/* Deliveries that are dropped here end the session's lease, and so come again. */
static void send_to_session(void *argument, hop_bytes peer, const Twohop__Wire__Reply *reply) {
    zmq_export *export = argument;
    if (reply->kind_case != TWOHOP__WIRE__REPLY__KIND_DELIVERIES ||
        export->unread_size < MOST_UNREAD_SIZE)
        transmit(export, peer, reply);
    export->has_confirmed |= reply->kind_case == TWOHOP__WIRE__REPLY__KIND_STEPPED;
}

static void submit(exchange *next) {
    zmq_export *export = next->export;
    export->submitted_count++;
    if (next->request != NULL && hop_is_conversation(next->request)) {
        hop_engine_converse(export->engine, next->request,
                            (hop_outlet){send_to_session, export, next->peer});
        return;
    }
    if (next->request == NULL || next->request->kind_case != TWOHOP__WIRE__REQUEST__KIND_CALL) {
        hop_engine_submit(export->engine, &next->task);
        return;
    }
    open_call *call = hop_reallocate(NULL, sizeof *call + next->peer.size);
    *call = (open_call){.export = export, .tag = next->request->tag, .peer_size = next->peer.size};
    hop_bytes_write(call->peer, next->peer);
    (next->request->call->only_stores ? hop_engine_post : hop_engine_call)(
        export->engine, next->request->call, (hop_caller){send_answer, call});
}

static hop_bytes bytes_of(zmq_msg_t *frame) {
    return hop_bytes_at(zmq_msg_data(frame), zmq_msg_size(frame));
}

static void read_request(exchange *self, zmq_msg_t *frame) {
    hop_arena *arena = &self->export->arena;
    hop_error error = {.text = "a request is one frame, from a DEALER socket"};
    if (!zmq_msg_more(frame))
        self->request = hop_intake_read(bytes_of(frame), arena, &error);
    if (self->request != NULL)
        self->reply.tag = self->request->tag;
    else
        hop_reply_problem(&self->reply, TWOHOP__WIRE__PROBLEM__CODE__INVALID, error.text, arena);
}

static bool receive_frame(zmq_export *export, zmq_msg_t *frame) {
    return zmq_msg_recv(frame, export->socket, ZMQ_DONTWAIT) >= 0;
}

/* A ROUTER gives the peer's identity first, and a message's frames all at once or not at all. */
static bool receive_request(zmq_export *export, zmq_msg_t *frame) {
    if (!receive_frame(export, frame))
        return false;
    exchange *next = HOP_NEW(&export->arena, exchange);
    *next = (exchange){.task = {.apply = apply_request, .finish = send_reply},
                       .export = export,
                       .peer = hop_arena_copy(&export->arena, bytes_of(frame)),
                       .reply = TWOHOP__WIRE__REPLY__INIT};
    if (!receive_frame(export, frame))
        return false;
    read_request(next, frame);
    while (zmq_msg_more(frame) && receive_frame(export, frame))
        continue;
    submit(next);
    return true;
}

static void receive(void *self) {
    zmq_export *export = self;
    if (export->submitted_count == 0)
        hop_arena_reset(&export->arena);
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    while (export->arena.used < MAX_INPUT_PER_TURN &&
           export->submitted_count < MAX_REQUESTS_PER_TURN && receive_request(export, &frame))
        continue;
    zmq_msg_close(&frame);
}

static int descriptor(void *self) {
    return ((const zmq_export *)self)->descriptor;
}

static uint64_t patience_ms(void *self) {
    return hop_socket_has_input(((const zmq_export *)self)->socket) ? 0 : HOP_NEVER;
}

/* A producer that has been waiting for a receipt may send again at once. */
static bool expects_input(void *self) {
    const zmq_export *export = self;
    return export->has_confirmed && export->submitted_count == 0 &&
           export->skipped_count >= export->doubt;
}

static void begin_turn(void *self) {
    zmq_export *export = self;
    if (expects_input(export)) {
        export->doubt = hop_min(2 * export->doubt + 1, MOST_DOUBT);
        export->skipped_count = 0;
    } else if (export->has_confirmed && export->submitted_count > 0) {
        export->doubt = 0;
    } else {
        export->skipped_count += export->has_confirmed;
    }
    export->has_confirmed = false;
    export->submitted_count = 0;
}

static bool follow(void *self, hop_engine *engine, const hop_assembly *assembly) {
    (void)assembly;
    ((zmq_export *)self)->engine = engine;
    return true;
}

static void close_export(void *self) {
    zmq_export *export = self;
    if (export->socket != NULL)
        zmq_close(export->socket);
    if (export->guard != NULL)
        hop_zmq_guard_close(export->guard);
    if (export->context != NULL)
        zmq_ctx_term(export->context);
    if (export->directory >= 0)
        unlinkat(export->directory, HOP_SOCKET_FILE_NAME, 0);
    hop_arena_free(&export->arena);
    free(export);
}

static bool bind_socket(zmq_export *export, const hop_assembly *assembly, const char *endpoint) {
    int64_t max_frame_size = (int64_t)(assembly->max_message_size + HOP_ENVELOPE_SIZE);
    zmq_setsockopt(export->socket, ZMQ_MAXMSGSIZE, &max_frame_size, sizeof max_frame_size);
    hop_socket_set_option(export->socket, ZMQ_RCVHWM, HOP_QUEUED_FRAMES_PER_PEER);
    hop_socket_set_option(export->socket, ZMQ_SNDHWM, QUEUED_REPLIES_PER_PEER);
    hop_socket_set_option(export->socket, ZMQ_ROUTER_MANDATORY, true);
    hop_socket_set_option(export->socket, ZMQ_LINGER, LINGER_MS);
    hop_socket_set_option(export->socket, ZMQ_IPV6, strchr(endpoint, '[') != NULL);
    export->descriptor = hop_socket_option(export->socket, ZMQ_FD);
    return zmq_bind(export->socket, endpoint) == 0;
}

/* The result is among the bindings even if it has no socket. */
static zmq_export *add_export(hop_engine *engine, hop_bindings *bindings) {
    static const hop_binding_operations operations = {.descriptor = descriptor,
                                                      .patience_ms = patience_ms,
                                                      .receive = receive,
                                                      .expects_input = expects_input,
                                                      .begin_turn = begin_turn,
                                                      .follow = follow,
                                                      .close = close_export};
    zmq_export *export = hop_allocate(1, sizeof *export);
    export->engine = engine;
    export->directory = -1;
    hop_bindings_add(bindings, &operations, export);
    export->context = zmq_ctx_new();
    export->socket = zmq_socket(export->context, ZMQ_ROUTER);
    return export;
}

bool hop_zmq_listen(hop_engine *engine, const hop_assembly *assembly, hop_logger logger,
                    hop_bindings *bindings, hop_error *error) {
    const hop_listen_model *listen = &assembly->listen;
    zmq_export *export = add_export(engine, bindings);
    if (export->socket == NULL)
        return hop_error_set_errno(error, "cannot make a socket");
    if (listen->curve_secret_key != NULL) {
        export->guard = hop_zmq_guard_open(export->context, listen, logger, bindings);
        if (!hop_zmq_guard_protect(export->guard, export->socket))
            return hop_error_set_errno(error, "cannot use the secret_key of listen.curve");
    }
    return bind_socket(export, assembly, listen->zmq_endpoint) ||
           hop_error_set(error, HOP_SYSTEM_FAILED,
                         "cannot listen on %s: %s. Free that port, or change listen.zmq",
                         listen->zmq_endpoint, zmq_strerror(errno));
}

bool hop_zmq_listen_locally(hop_engine *engine, const hop_assembly *assembly, int directory,
                            hop_bindings *bindings, hop_error *error) {
    /* Binding deletes whatever has the name. */
    struct stat existing;
    if (fstatat(directory, HOP_SOCKET_FILE_NAME, &existing, AT_SYMLINK_NOFOLLOW) == 0 &&
        !S_ISSOCK(existing.st_mode))
        return hop_error_set(error, HOP_CONFLICT,
                             "the data directory has a file named \"" HOP_SOCKET_FILE_NAME
                             "\" that is no socket. Move it away");

    zmq_export *export = add_export(engine, bindings);
    mode_t usual_mask = umask(0077);
    bool is_bound = export->socket != NULL &&
                    bind_socket(export, assembly, hop_local_endpoint_in(directory).text);
    umask(usual_mask);
    if (!is_bound)
        return hop_error_set_errno(error, "cannot make the socket in the data directory");
    export->directory = directory;
    return true;
}
