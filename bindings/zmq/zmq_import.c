/* The calls of an import that has `zmq`, in a worker. Its one-way messages take the link instead,
 * unless a pipeline makes documents of them. */
#include "bindings/client/caller.h"
#include "components/container/import.h"
#include "runtime/base/memory.h"

#include <stdlib.h>

#define CONNECT_TIMEOUT_MS 1000

typedef struct {
    const Twohop__Worker__Import__Zmq *remote;
    hop_connection *connection;
} zmq_import;

static void *open_import(const Twohop__Worker__Plan *plan, const Twohop__Worker__Import *import,
                         hop_error *error) {
    (void)plan;
    const Twohop__Worker__Import__Zmq *remote = import->zmq;
    hop_connection *connection = hop_connection_open(
        remote->endpoint, (hop_keys){remote->server_key, remote->secret_key}, error);
    if (connection == NULL)
        return NULL;
    zmq_import *self = hop_allocate(1, sizeof *self);
    *self = (zmq_import){remote, connection};
    return self;
}

/* A key costs the other module two commits, so a call that is never repeated goes without. */
static hop_answer *call_remote(void *argument, const hop_import_call *call, hop_arena *arena) {
    const zmq_import *self = argument;
    bool is_document = call->media_type != NULL;
    hop_remote_call outward = {.export_name = self->remote->export_name,
                               .operation = call->operation,
                               .payload = is_document ? call->document : call->payload,
                               .headers = call->headers,
                               .idempotency_key = call->may_repeat ? call->idempotency_key : NULL,
                               .connect_timeout_ms = CONNECT_TIMEOUT_MS,
                               .timeout_ms = call->timeout_ms,
                               .only_stores = is_document};
    hop_error error;
    hop_answer *answer = hop_connection_call(self->connection, &outward, arena, &error);
    return answer != NULL ? answer
                          : hop_answer_failure(arena, HOP_ANSWER(UNAVAILABLE), "%s", error.text);
}

static void close_import(void *argument) {
    zmq_import *self = argument;
    hop_connection_close(self->connection);
    free(self);
}

const hop_import_binding hop_import_binding_of_library = {
    .open = open_import, .call = call_remote, .close = close_import};
