/* What a replayed handler meets in place of the engine, its imports and its databases. */
#include "components/replay/replay.h"
#include "runtime/base/text.h"

static hop_answer *answer_to(const hop_replay *replay, const Twohop__Worker__Send *send,
                             hop_arena *arena) {
    const Twohop__Worker__Replay *order = replay->order;
    for (size_t index = order->n_answers; index-- > 0;) {
        const Twohop__Worker__Replay__Answer *given = order->answers[index];
        if (given->target == send->target && hop_text_equals(given->operation, send->operation))
            return given->answer;
    }
    return hop_answer_failure(arena, HOP_ANSWER(UNAVAILABLE),
                              "a replay calls nothing outside its unit of work. Give the answer "
                              "with --answer '%s.%s={...}'",
                              order->plan->components[send->target]->name, send->operation);
}

static const Twohop__Worker__Send *find_request(const hop_replay *replay,
                                                const Twohop__Worker__Question *question) {
    const hop_replayed_request *request = replay->requests;
    while (request->fingerprint != question->fingerprint ||
           request->occurrence != question->occurrence)
        request++; /* The container waits only for what it has sent. */
    return request->send;
}

const hop_answer *hop_replay_ask(void *self, const Twohop__Worker__Question *question,
                                 hop_arena *arena) {
    hop_replay *replay = self;
    if (question->send != NULL) {
        hop_replay_tell_send(replay, question->is_request ? "would request" : "would send at once",
                             question->send);
        hop_replayed_request request = {question->fingerprint, question->occurrence,
                                        question->send};
        HOP_PUSH(&replay->arena, replay->requests, replay->request_count, request);
    }
    return question->wait_ms == 0 ? hop_answer_new(arena)
                                  : answer_to(replay, find_request(replay, question), arena);
}

static bool is_one_way(const hop_ctx *import, const char *name) {
    const hop_operation *operation =
        hop_replay_find_operation(import->unit->container, import->component->index, name);
    return operation == NULL || operation->output == NULL;
}

hop_answer *hop_replay_call_import(void *self, const hop_ctx *ctx, const hop_import_call *call) {
    Twohop__Worker__Send send = TWOHOP__WORKER__SEND__INIT;
    send.target = ctx->component->index;
    send.operation = (char *)call->operation;
    send.payload = hop_field_of_bytes(call->payload);
    hop_replay_tell_send(self, "would call", &send);
    return is_one_way(ctx, call->operation) ? hop_answer_new(ctx->unit->arena)
                                            : answer_to(self, &send, ctx->unit->arena);
}

const hop_database_library *hop_replay_refuse_databases(hop_error *error) {
    hop_error_set(error, HOP_INVALID,
                  "a replay reaches no database. With --databases it connects, and rolls back");
    return NULL;
}
