#include "bindings/http/open_request.h"

#include "bindings/http/exchange.h"
#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/engine/calls.h"

#include <stdlib.h>

#define BODY_TIMEOUT_MS 120000
/* A body up to this size is always read, so that its connection can be kept. */
#define SMALL_BODY_SIZE (64 * HOP_KIB)
#define MOST_BUFFERED_SIZE (256 * HOP_MIB)
/* Converting this much takes a few milliseconds at worst. */
#define LARGEST_QUICK_SIZE (16 * HOP_KIB)

typedef struct {
    hop_chore chore;
    hop_http_exchange exchange;
    hop_http_site *site;
    struct MHD_Connection *connection;
    uint64_t received_size;
    uint64_t deadline_ms;
    const Twohop__Wire__Call *call;
    const hop_answer *answer; /* If it goes through the background. */
    hop_id id;
} open_request;

static enum MHD_Result add_header(void *argument, enum MHD_ValueKind kind, const char *name,
                                  const char *value) {
    (void)kind;
    hop_http_exchange *exchange = argument;
    hop_header_field header = {name, value == NULL ? "" : value};
    HOP_PUSH(&exchange->arena, exchange->headers, exchange->header_count, header);
    return MHD_YES;
}

static open_request *begin_request(hop_http_site *site, struct MHD_Connection *connection,
                                   const char *method, const char *path) {
    open_request *self = hop_allocate(1, sizeof *self);
    *self = (open_request){.exchange = {.assembly = site->assembly, .method = method, .path = path},
                           .site = site,
                           .connection = connection,
                           .deadline_ms = hop_system_steady_ms() + BODY_TIMEOUT_MS};
    MHD_get_connection_values(connection, MHD_HEADER_KIND, add_header, &self->exchange);
    hop_http_route(&self->exchange, site->openapi);
    site->open_count++;
    return self;
}

static void drop_body(open_request *self) {
    self->site->buffered_size -= hop_buffer_size(&self->exchange.body);
    hop_buffer_free(&self->exchange.body);
}

void hop_http_end_request(void *site, struct MHD_Connection *connection, void **context,
                          enum MHD_RequestTerminationCode code) {
    (void)site;
    (void)connection;
    (void)code;
    open_request *self = *context;
    if (self == NULL)
        return;
    drop_body(self);
    if (self->exchange.assembly == self->site->assembly)
        self->site->open_count--;
    else
        self->site->straggler_count--;
    if (self->answer != NULL)
        self->site->buffered_size -= self->answer->payload.len;
    hop_arena_free(&self->exchange.arena);
    free(self);
    *context = NULL;
}

/* The body lasts until the request ends. */
static enum MHD_Result send_response(const open_request *self) {
    const hop_http_response *content = &self->exchange.response;
    struct MHD_Response *response = MHD_create_response_from_buffer(
        content->body.size, (void *)content->body.data, MHD_RESPMEM_PERSISTENT);
    MHD_add_response_header(response, "Content-Type", content->content_type);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (content->header.name != NULL)
        MHD_add_response_header(response, content->header.name, content->header.value);
    enum MHD_Result result = MHD_queue_response(self->connection, content->status, response);
    MHD_destroy_response(response);
    return result;
}

/* No response can leave in the middle of a body. So the rest of one that is refused is thrown away,
 * and if that goes on and on the connection is closed. */
static enum MHD_Result take_body(open_request *self, hop_bytes part) {
    hop_http_exchange *exchange = &self->exchange;
    hop_http_site *site = self->site;
    self->received_size += part.size;
    if (exchange->response.status == 0)
        hop_http_check_size(exchange, self->received_size);
    if (exchange->response.status == 0 && self->received_size > SMALL_BODY_SIZE &&
        site->buffered_size > MOST_BUFFERED_SIZE)
        hop_http_refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE,
                        "too many large requests are on their way in");
    if (exchange->response.status == 0) {
        hop_buffer_append(&exchange->body, part);
        site->buffered_size += part.size;
    } else {
        drop_body(self);
    }
    bool is_hopeless =
        self->received_size > site->assembly->max_message_size + HOP_DEFAULT_MESSAGE_SIZE ||
        hop_system_steady_ms() > self->deadline_ms;
    return is_hopeless ? MHD_NO : MHD_YES;
}

static void resume(open_request *self) {
    hop_http_resume(&self->site->daemon, self->connection);
}

static void write_answer(hop_chore *chore) {
    open_request *self = (open_request *)chore;
    hop_http_answer(&self->exchange, self->answer, self->id);
}

static void send_answer(hop_chore *chore, bool is_closing) {
    open_request *self = (open_request *)chore;
    if (is_closing && self->exchange.response.status == 0)
        write_answer(chore);
    resume(self);
}

static void take_answer(void *argument, const hop_answer *answer, hop_id id) {
    open_request *self = argument;
    if (answer->payload.len > SMALL_BODY_SIZE && self->site->buffered_size > MOST_BUFFERED_SIZE)
        answer =
            hop_answer_failure(&self->exchange.arena, HOP_ANSWER(TIMEOUT),
                               "the answer is withheld, as too many large bodies are on their way");
    if (answer->payload.len <= LARGEST_QUICK_SIZE) {
        hop_http_answer(&self->exchange, answer, id);
        resume(self);
        return;
    }
    hop_arena *arena = &self->exchange.arena;
    self->answer =
        hop_arena_unpack(arena, answer->base.descriptor, hop_arena_pack(arena, &answer->base));
    self->site->buffered_size += answer->payload.len;
    self->id = id;
    self->chore = (hop_chore){.work = write_answer, .finish = send_answer};
    hop_background_add(self->site->background, &self->chore);
}

static void refuse_as_closing(open_request *self) {
    hop_http_refuse(&self->exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "the module is stopping");
}

static void read_call(hop_chore *chore) {
    open_request *self = (open_request *)chore;
    self->call = hop_http_make_call(&self->exchange);
}

static void submit_call(hop_chore *chore, bool is_closing) {
    open_request *self = (open_request *)chore;
    hop_caller caller = {take_answer, self};
    if (is_closing)
        refuse_as_closing(self);
    if (self->exchange.response.status != 0)
        resume(self);
    else if (self->exchange.operation->is_one_way)
        hop_engine_post(self->site->engine, self->call, caller);
    else
        hop_engine_call(self->site->engine, self->call, caller);
}

static enum MHD_Result take_whole_request(open_request *self) {
    if (self->exchange.response.status == 0 && self->site->daemon.is_closing)
        refuse_as_closing(self);
    if (self->exchange.response.status != 0)
        return send_response(self);

    hop_http_suspend(&self->site->daemon, self->connection);
    self->chore = (hop_chore){.work = read_call, .finish = submit_call};
    if (self->received_size > LARGEST_QUICK_SIZE) {
        hop_background_add(self->site->background, &self->chore);
    } else {
        read_call(&self->chore);
        submit_call(&self->chore, false);
    }
    return MHD_YES;
}

enum MHD_Result hop_http_serve(void *site, struct MHD_Connection *connection, const char *path,
                               const char *method, const char *version, const char *part,
                               size_t *part_size, void **context) {
    (void)version;
    open_request *self = *context;
    if (self == NULL) {
        self = begin_request(site, connection, method, path);
        *context = self;
        bool is_refused = self->exchange.response.status != 0;
        return is_refused && hop_http_refuses_at_once(connection) ? send_response(self) : MHD_YES;
    }
    if (*part_size == 0)
        return take_whole_request(self);
    hop_bytes taken = hop_bytes_at(part, *part_size);
    *part_size = 0;
    return take_body(self, taken);
}
