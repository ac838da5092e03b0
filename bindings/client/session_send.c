/* The sends of a session. */
#include "bindings/client/session_settle.h"
#include "bindings/client/session_steps.h"
#include "runtime/base/headers.h"
#include "runtime/base/sized.h"

static hop_client_status ask_whether_taken(hop_session *session, const hop_parcel_draft *parcel) {
    Twohop__Wire__Step step = TWOHOP__WIRE__STEP__INIT;
    step.kind_case = TWOHOP__WIRE__STEP__KIND_CHECK;
    step.check = hop_parcel_to_envelope(parcel, &session->scratch);
    bool was_lost = false;
    hop_client_status status = hop_session_ask(session, &step, &was_lost);
    if (status == HOP_CLIENT_OK)
        hop_pending_sends_learn(&session->sends, parcel, session->holder.lease);
    return status;
}

static hop_client_status keep_for_commit(hop_session *session, const hop_parcel_draft *parcel) {
    hop_client_status status =
        hop_pending_sends_know(&session->sends, parcel, session->holder.lease)
            ? HOP_CLIENT_OK
            : ask_whether_taken(session, parcel);
    if (status != HOP_CLIENT_OK)
        return status;
    return hop_pending_sends_add(&session->sends, parcel, session->holder.max_message_size,
                                 &session->error)
               ? HOP_CLIENT_OK
               : HOP_CLIENT_REFUSED;
}

/* No call could ask about it later, so a doubt is reported and dropped. */
static hop_client_status commit_alone(hop_session *session, Twohop__Wire__Message *message) {
    Twohop__Wire__Step__Commit commit = TWOHOP__WIRE__STEP__COMMIT__INIT;
    commit.messages = &message;
    commit.n_messages = 1;
    hop_doubt doubt;
    return hop_session_run_commit(session, &commit, 0, &doubt);
}

static hop_client_status send_locked(hop_session *session, hop_parcel_draft *parcel) {
    hop_client_status status = hop_session_check_certain(session);
    if (status != HOP_CLIENT_OK)
        return status;
    if (!hop_parcel_check(parcel, session->holder.max_message_size, &session->scratch,
                          &session->error))
        return HOP_CLIENT_REFUSED;
    if (session->mode == HOP_TRANSACTED)
        return keep_for_commit(session, parcel);
    Twohop__Wire__Message *message = hop_parcel_to_wire(parcel, &session->scratch);
    return parcel->options.best_effort ? hop_session_offer(session, message)
                                       : commit_alone(session, message);
}

static hop_client_status send_parcel(hop_session *session, hop_parcel_draft parcel,
                                     const hop_send_options *options) {
    if (!hop_session_enter(session))
        return hop_session_failure(session);
    hop_read_sized(&parcel.options, sizeof parcel.options, options);
    return hop_session_leave(session, send_locked(session, &parcel));
}

hop_client_status hop_session_send(hop_session *session, const char *destination,
                                   const char *operation, const ProtobufCMessage *message,
                                   const hop_send_options *options) {
    hop_parcel_draft parcel = {.destination = destination,
                               .operation = operation,
                               .message = message,
                               .size = protobuf_c_message_get_packed_size(message)};
    return send_parcel(session, parcel, options);
}

hop_client_status hop_session_send_bytes(hop_session *session, const char *destination,
                                         const char *operation, const void *bytes, size_t size,
                                         const hop_send_options *options) {
    hop_parcel_draft parcel = {
        .destination = destination, .operation = operation, .bytes = bytes, .size = size};
    return send_parcel(session, parcel, options);
}

hop_client_status hop_session_reply(hop_session *session, const hop_received *request,
                                    const ProtobufCMessage *message) {
    if (request == NULL)
        return hop_session_refuse(session, "%s needs a request, but got NULL", __func__);
    const char *reply_to = hop_received_reply_to(request);
    if (reply_to == NULL)
        return hop_session_refuse(session, "message %s has no reply_to, so it takes no reply",
                                  hop_received_id(request));
    const char *correlation_id = hop_received_correlation_id(request);
    if (correlation_id == NULL)
        correlation_id = hop_received_id(request);
    return hop_session_send(session, reply_to, hop_received_operation(request), message,
                            HOP_SEND(.correlation_id = correlation_id,
                                     .headers = HOP_HEADERS(HOP_REPLY_HEADER, "answer")));
}
