#include "runtime/engine/answers.h"

#include "runtime/engine/notices.h"
#include "runtime/engine/replies.h"
#include "runtime/engine/undeliverable.h"
#include "runtime/engine/waiters.h"

hop_placing hop_request_claim(hop_turn *turn, hop_asking asking) {
    uint64_t number = 0;
    hop_request *request = hop_asked_find(turn->transaction, asking, &number)
                               ? hop_request_find(turn->transaction, number)
                               : NULL;
    if (request == NULL)
        return (hop_placing){0};
    HOP_PUSH(turn->arena, turn->claims, turn->claim_count, number);
    if (request->is_abandoned) {
        request->is_abandoned = false;
        hop_request_save(turn->transaction, number, request);
    }
    return (hop_placing){number, request->position, request->answer};
}

hop_placing hop_request_place(hop_turn *turn, const hop_asking *asking, const hop_listener *target,
                              hop_parcel parcel) {
    hop_placing first = asking == NULL ? (hop_placing){0} : hop_request_claim(turn, *asking);
    if (hop_placing_is_good(first))
        return first;
    if (first.number != 0)
        hop_request_forget(turn->transaction, first.number);

    hop_request request = TWOHOP__STORE__REQUEST__INIT;
    request.position = hop_queue_record_of(target->queue)->next_position;
    request.is_claimed = asking != NULL;
    parcel.is_request = true;
    uint64_t number = hop_turn_send(turn, target->queue, &parcel).number;
    hop_request_save(turn->transaction, number, &request);
    if (asking != NULL)
        hop_asked_save(turn->transaction, *asking, number);
    return (hop_placing){.number = number, .position = request.position};
}

bool hop_request_is_abandoned(hop_turn *turn, const hop_message *message) {
    const hop_request *request =
        message->is_request ? hop_request_find(turn->transaction, message->id_number) : NULL;
    return request != NULL && request->is_abandoned;
}

static Twohop__Callback *copy_callback(hop_turn *turn, const Twohop__Callback *callback) {
    Twohop__Callback *copy = HOP_NEW(turn->arena, Twohop__Callback);
    *copy = *callback;
    return copy;
}

/* The answer's payload becomes the message's own, so that an operator can read and edit it. */
static void call_back(hop_turn *turn, const hop_message *request, const hop_answer *answer) {
    Twohop__Callback *callback = copy_callback(turn, request->callback);
    callback->answer = hop_answer_new(turn->arena);
    *callback->answer = *answer;
    callback->answer->payload = (ProtobufCBinaryData){0};
    hop_parcel parcel = {
        .operation =
            hop_arena_printf(turn->arena, "%s.%s", callback->reference, callback->operation),
        .payload = hop_bytes_of_field(answer->payload),
        .headers = hop_bytes_of_field(request->headers),
        .callback = callback,
        .key = *callback->key == '\0' ? NULL : callback->key,
        .instance = callback->instance,
    };
    hop_queue *queue = hop_directory_resolve(&turn->engine->directory, callback->caller);
    if (queue == NULL)
        return;
    if (!hop_queue_record_of(queue)->retired) {
        hop_turn_send(turn, queue, &parcel);
        return;
    }
    hop_message message = hop_turn_make_message(turn, &parcel);
    hop_undeliverable_as_removed(turn, queue, &message);
}

bool hop_answer_message(hop_turn *turn, const hop_message *message, const hop_answer *answer) {
    if (message->notice != NULL) {
        hop_notice_answer(turn, message->notice, answer);
        return false;
    }
    if (*message->reply_type != '\0') {
        hop_reply_with_answer(turn, message, answer);
        return false;
    }
    if (!message->is_request) {
        call_back(turn, message, answer);
        return false;
    }
    hop_turn_tell(turn, message->id_number, answer);
    return hop_request_end(turn->transaction, message->id_number, answer);
}

hop_answer *hop_answer_of_exception(Twohop__Reason reason, const char *error, hop_arena *arena) {
    bool is_incurable = reason == TWOHOP__REASON__REJECTED || reason == TWOHOP__REASON__DECODE ||
                        reason == TWOHOP__REASON__SELECTOR;
    return hop_answer_failure(arena, is_incurable ? HOP_ANSWER(REJECTED) : HOP_ANSWER(EXCEPTION),
                              "%s", error);
}

hop_parcel hop_parcel_of_send(const Twohop__Worker__Send *send) {
    return (hop_parcel){.operation = send->operation,
                        .payload = hop_bytes_of_field(send->payload),
                        .headers = hop_bytes_of_field(send->headers),
                        .delay_ms = send->delay_ms,
                        .terms = send->terms};
}

hop_parcel hop_parcel_with_callback(hop_turn *turn, const Twohop__Worker__Send *send) {
    hop_parcel parcel = hop_parcel_of_send(send);
    if (send->callback != NULL) {
        const hop_queue *caller =
            hop_internal_listener(turn->engine, send->callback->caller)->queue;
        parcel.callback = copy_callback(turn, send->callback);
        parcel.callback->caller = hop_queue_record_of(caller)->number;
    }
    return parcel;
}

void hop_send_commit(hop_turn *turn, const Twohop__Worker__Send *send) {
    hop_parcel parcel = hop_parcel_with_callback(turn, send);
    hop_turn_send(turn, hop_internal_listener(turn->engine, send->target)->queue, &parcel);
}
