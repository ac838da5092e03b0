/* hop_session_receive: what each mode does before, and for, the message that it hands out. */
#include "bindings/client/session_settle.h"
#include "bindings/client/session_steps.h"
#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"

#define TELL_INTERVAL_MS 5
#define LAZY_BATCH_COUNT 10
#define LAZY_IDLE_MS 100

/* Only what the engine knows to be received is charged when the program dies. A message that kills
 * it within the interval comes again flagged, and is then told of for sure. */
static hop_client_status tell_of(hop_session *session, hop_received *received, uint64_t now_ms) {
    if (!received->delivery->redelivered && now_ms < session->told_ms + TELL_INTERVAL_MS)
        return HOP_CLIENT_OK;
    Twohop__Wire__Step step = TWOHOP__WIRE__STEP__INIT;
    hop_leaseholder_step(&session->holder, &step, hop_session_deadline(session));
    if (received->lease != session->holder.lease) {
        hop_inbox_settle(&session->holder.inbox, received);
        return HOP_CLIENT_ROLLED_BACK;
    }
    session->told_ms = hop_system_steady_ms();
    return HOP_CLIENT_OK;
}

/* After a failure the message stays unsettled, for the next receive to go on with. */
static hop_client_status acknowledge_first(hop_session *session) {
    hop_client_status status = hop_session_settle(session, NULL);
    if (status == HOP_CLIENT_REFUSED || hop_doubt_is_final(session, session->doubt)) {
        session->doubt = (hop_doubt){0};
        hop_inbox_settle_all(&session->holder.inbox);
        hop_leaseholder_give_up(&session->holder);
    }
    return status;
}

/* Returns HOP_CLIENT_ROLLED_BACK if the message is gone, and will come again. */
static hop_client_status prepare(hop_session *session, hop_received *received, uint64_t now_ms) {
    if (session->mode == HOP_AUTO_ACKNOWLEDGE)
        return acknowledge_first(session);
    if (session->mode != HOP_NO_ACKNOWLEDGE)
        return tell_of(session, received, now_ms);
    hop_inbox_settle(&session->holder.inbox, received);
    return HOP_CLIENT_OK;
}

static hop_received *take_next(hop_session *session, uint64_t now_ms) {
    hop_inbox *inbox = &session->holder.inbox;
    return session->mode == HOP_AUTO_ACKNOWLEDGE && inbox->unsettled_count > 0
               ? TAILQ_FIRST(&inbox->unsettled)
               : hop_leaseholder_take(&session->holder, now_ms);
}

/* Returns how long the wait may last before this has to be called again. */
static uint64_t acknowledge_when_idle(hop_session *session, uint64_t now_ms) {
    if (session->mode != HOP_DUPS_OK_ACKNOWLEDGE || session->holder.inbox.unsettled_count == 0)
        return HOP_NEVER;
    if (session->idle_since_ms == 0)
        session->idle_since_ms = now_ms;
    if (now_ms < session->idle_since_ms + LAZY_IDLE_MS)
        return session->idle_since_ms + LAZY_IDLE_MS - now_ms;
    hop_session_settle_lazily(session);
    return 0;
}

static hop_client_status check_prospects(hop_session *session, uint64_t now_ms) {
    hop_leaseholder *holder = &session->holder;
    if (holder->subscriptions == NULL)
        return hop_session_refuse(session, "the session has nothing to receive from. Call "
                                           "hop_session_subscribe first");
    if (holder->unserved_ms == 0 || now_ms < holder->unserved_ms + session->timeout_ms)
        return HOP_CLIENT_OK;
    holder->unserved_ms = now_ms; /* The next call has a time-out of its own. */
    return hop_session_time_out(session);
}

static hop_client_status await_deliveries(hop_session *session, uint64_t deadline_ms) {
    hop_leaseholder *holder = &session->holder;
    uint64_t now_ms = hop_system_steady_ms();
    hop_inbox_free_settled(&holder->inbox);
    hop_leaseholder_renew_credit(holder, now_ms);
    uint64_t wait_ms =
        hop_min(hop_max(deadline_ms, now_ms) - now_ms, acknowledge_when_idle(session, now_ms));
    if (TAILQ_EMPTY(&holder->inbox.ahead) && holder->subscriptions != NULL)
        hop_leaseholder_advance(holder, wait_ms, HOP_EAGER_PING_MS);
    return TAILQ_EMPTY(&holder->inbox.ahead) && holder->unreported.code == HOP_NO_ERROR
               ? check_prospects(session, hop_system_steady_ms())
               : HOP_CLIENT_OK;
}

static hop_client_status report_lost_subscription(hop_session *session) {
    session->holder.unreported.code = HOP_NO_ERROR;
    return hop_session_refuse(session, "%s", session->holder.unreported.text);
}

static hop_client_status receive_within(hop_session *session, uint64_t wait_ms,
                                        hop_received **received) {
    uint64_t now_ms = hop_system_steady_ms();
    uint64_t deadline_ms = now_ms + hop_min(wait_ms, HOP_MAX_DURATION_MS);
    for (bool has_waited = false;; now_ms = hop_system_steady_ms()) {
        if (session->holder.unreported.code != HOP_NO_ERROR)
            return report_lost_subscription(session);
        hop_received *next = take_next(session, now_ms);
        if (next == NULL && has_waited && now_ms >= deadline_ms)
            return HOP_CLIENT_OK;
        has_waited |= next == NULL;
        hop_client_status status =
            next == NULL ? await_deliveries(session, deadline_ms) : prepare(session, next, now_ms);
        if (status != HOP_CLIENT_OK && status != HOP_CLIENT_ROLLED_BACK)
            return status;
        if (next != NULL && status == HOP_CLIENT_OK) {
            *received = next;
            session->idle_since_ms = 0;
            hop_leaseholder_renew_credit(&session->holder, now_ms);
            return HOP_CLIENT_OK;
        }
    }
}

static hop_client_status receive_locked(hop_session *session, uint64_t wait_ms,
                                        hop_received **received) {
    hop_inbox *inbox = &session->holder.inbox;
    if (session->mode == HOP_DUPS_OK_ACKNOWLEDGE && inbox->unsettled_count >= LAZY_BATCH_COUNT)
        hop_session_settle_lazily(session);
    hop_inbox_free_settled(inbox);
    if (session->mode != HOP_AUTO_ACKNOWLEDGE && session->doubt.number != 0)
        return hop_session_check_certain(session);
    if (inbox->unsettled_count >= HOP_MAX_UNACKNOWLEDGED)
        return hop_session_refuse(
            session, "the session has reached the limit of %d unsettled messages. %s first",
            HOP_MAX_UNACKNOWLEDGED, session->mode == HOP_TRANSACTED ? "Commit" : "Acknowledge");
    return receive_within(session, wait_ms, received);
}

hop_client_status hop_session_receive(hop_session *session, uint64_t wait_ms,
                                      hop_received **received) {
    *received = NULL;
    if (!hop_session_enter(session))
        return hop_session_failure(session);
    return hop_session_leave(session, receive_locked(session, wait_ms, received));
}
