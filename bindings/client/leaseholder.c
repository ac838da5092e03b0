#include "bindings/client/leaseholder.h"

#include "bindings/client/lease_replies.h"
#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"
#include "runtime/base/text.h"

#define REQUEST(kind) TWOHOP__WIRE__REQUEST__KIND_##kind
#define STEP(kind) TWOHOP__WIRE__STEP__KIND_##kind

void hop_leaseholder_give_up(hop_leaseholder *holder) {
    if (holder->awaited_tag != 0)
        holder->result = HOP_STEP_LOST;
    holder->awaited_tag = 0;
    holder->setup_tag = 0;
    holder->answered_tag = holder->last_tag;
    holder->lease = 0;
    holder->unrepeated = NULL;
    holder->declined_count = 0;
    if (!holder->never_acknowledges)
        hop_inbox_free_ahead(&holder->inbox);
}

/* ---- Requests */

/* A lease does not outlast its connection. */
static bool transmit(hop_leaseholder *holder, const Twohop__Wire__Request *request,
                     uint64_t wait_ms) {
    holder->sent_ms = hop_system_steady_ms();
    if (holder->unserved_ms == 0)
        holder->unserved_ms = holder->sent_ms;
    if (hop_connection_send(holder->connection, request, wait_ms))
        return true;
    holder->obstacle.text[0] = '\0';
    hop_leaseholder_give_up(holder);
    return false;
}

/* Without a lease it does nothing at the engine, but its reply shows whether earlier ones were
 * lost. */
static bool send_step(hop_leaseholder *holder, Twohop__Wire__Step *step) {
    step->lease = holder->lease;
    step->number = ++holder->step_count;
    step->declined = holder->declined;
    step->n_declined = holder->declined_count;
    holder->declined_count = 0;
    hop_credit_renew(&holder->credit, step, hop_system_steady_ms());
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.tag = ++holder->last_tag;
    request.kind_case = REQUEST(STEP);
    request.step = step;
    return transmit(holder, &request, 0);
}

static bool ping(hop_leaseholder *holder) {
    Twohop__Wire__Step step = TWOHOP__WIRE__STEP__INIT;
    return send_step(holder, &step);
}

static bool ask_for_lease(hop_leaseholder *holder, uint64_t wait_ms) {
    Twohop__Wire__Hello hello = TWOHOP__WIRE__HELLO__INIT;
    Twohop__Wire__Attach attach = TWOHOP__WIRE__ATTACH__INIT;
    attach.producer = holder->producer;
    attach.never_acknowledges = holder->never_acknowledges;
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.tag = ++holder->last_tag;
    if (holder->producer[0] == '\0') {
        request.kind_case = REQUEST(HELLO);
        request.hello = &hello;
    } else {
        request.kind_case = REQUEST(ATTACH);
        request.attach = &attach;
    }
    return transmit(holder, &request, wait_ms);
}

static bool send_setup(hop_leaseholder *holder, uint64_t wait_ms) {
    holder->setup_tag = holder->last_tag + 1;
    if (holder->lease == 0)
        return ask_for_lease(holder, wait_ms);
    Twohop__Wire__Step step = TWOHOP__WIRE__STEP__INIT;
    step.kind_case = STEP(SUBSCRIBE);
    step.subscribe = &holder->unrepeated->wish;
    return send_step(holder, &step);
}

/* ---- Advancing */

static void take_replies(hop_leaseholder *holder, uint64_t wait_ms) {
    for (;; wait_ms = 0) {
        const Twohop__Wire__Reply *reply = hop_connection_receive(
            holder->connection, hop_inbox_next_arena(&holder->inbox), wait_ms);
        if (reply == NULL)
            return;
        hop_leaseholder_hear(holder, reply);
    }
}

static bool lacks_setup(const hop_leaseholder *holder) {
    return !hop_leaseholder_is_ready(holder) && holder->setup_tag == 0;
}

static uint64_t next_request_ms(const hop_leaseholder *holder, uint64_t ping_ms) {
    if (lacks_setup(holder))
        return holder->paused_until_ms;
    /* More would only queue up at an engine that is behind. */
    bool is_behind = holder->last_tag - holder->answered_tag >= HOP_QUEUED_FRAMES_PER_PEER / 2;
    return holder->sent_ms + (is_behind ? HOP_IDLE_PING_MS : ping_ms);
}

void hop_leaseholder_advance(hop_leaseholder *holder, uint64_t wait_ms, uint64_t ping_ms) {
    uint64_t now_ms = hop_system_steady_ms();
    bool is_connected = true;
    if (next_request_ms(holder, ping_ms) <= now_ms)
        is_connected =
            lacks_setup(holder) ? send_setup(holder, hop_min(wait_ms, ping_ms)) : ping(holder);
    uint64_t quiet_ms = hop_max(next_request_ms(holder, ping_ms), now_ms) - now_ms;
    take_replies(holder, is_connected ? hop_min(wait_ms, quiet_ms) : 0);
}

static bool advance_before(hop_leaseholder *holder, uint64_t deadline_ms) {
    uint64_t now_ms = hop_system_steady_ms();
    if (now_ms >= deadline_ms)
        return false;
    hop_leaseholder_advance(holder, deadline_ms - now_ms, HOP_EAGER_PING_MS);
    return true;
}

bool hop_leaseholder_await_ready(hop_leaseholder *holder, uint64_t deadline_ms) {
    while (!hop_leaseholder_is_ready(holder))
        if (!advance_before(holder, deadline_ms))
            return false;
    return true;
}

/* Only a new lease makes sure that a late step never takes effect. */
static hop_step_result await_result(hop_leaseholder *holder, uint64_t tag, uint64_t deadline_ms) {
    holder->awaited_tag = tag;
    while (holder->awaited_tag != 0)
        if (!advance_before(holder, deadline_ms))
            hop_leaseholder_give_up(holder);
    return holder->result;
}

hop_step_result hop_leaseholder_step(hop_leaseholder *holder, Twohop__Wire__Step *step,
                                     uint64_t deadline_ms) {
    holder->keeps_stepped = step->kind_case == STEP(XA);
    return holder->lease != 0 && send_step(holder, step)
               ? await_result(holder, holder->last_tag, deadline_ms)
               : HOP_STEP_VOID;
}

hop_step_result hop_leaseholder_offer(hop_leaseholder *holder, Twohop__Wire__Message *message,
                                      uint64_t deadline_ms) {
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.tag = HOP_OFFER_MARK + holder->last_tag;
    request.kind_case = REQUEST(OFFER);
    request.offer = message;
    uint64_t stepped_ms = holder->sent_ms;
    if (!transmit(holder, &request, 0))
        return HOP_STEP_VOID;
    holder->sent_ms = stepped_ms; /* An offer does not keep the lease. */
    return await_result(holder, request.tag, deadline_ms);
}

void hop_leaseholder_post(hop_leaseholder *holder, Twohop__Wire__Step *step) {
    if (holder->lease == 0 || !send_step(holder, step))
        return;
    if (step->kind_case == STEP(COMMIT))
        holder->posted_tag = holder->last_tag;
    take_replies(holder, 0);
}

/* ---- Deliveries */

static hop_received *take_first(hop_leaseholder *holder, uint64_t now_ms) {
    hop_received *received = hop_inbox_take(&holder->inbox);
    if (received != NULL && received->lease == holder->lease)
        hop_credit_take(&holder->credit, received->delivery->message->payload.len, now_ms);
    return received;
}

static void decline(hop_leaseholder *holder, uint64_t token) {
    if (holder->declined_count == 0) {
        hop_arena_reset(&holder->declined_arena);
        holder->declined = NULL;
    }
    HOP_PUSH(&holder->declined_arena, holder->declined, holder->declined_count, token);
}

void hop_leaseholder_decline_expired(hop_leaseholder *holder, uint64_t now_ms) {
    hop_inbox *inbox = &holder->inbox;
    while (!TAILQ_EMPTY(&inbox->ahead) && TAILQ_FIRST(&inbox->ahead)->expiry_ms <= now_ms) {
        hop_received *expired = take_first(holder, now_ms);
        if (!holder->never_acknowledges)
            decline(holder, expired->delivery->token);
        hop_inbox_settle(inbox, expired);
    }
}

void hop_leaseholder_release_hoard(hop_leaseholder *holder, uint64_t now_ms) {
    hop_inbox *inbox = &holder->inbox;
    bool has_several = TAILQ_FIRST(&inbox->ahead) != TAILQ_LAST(&inbox->ahead, hop_received_list);
    if (!has_several || holder->never_acknowledges || !hop_credit_is_idle(&holder->credit, now_ms))
        return;
    for (hop_received *each = TAILQ_FIRST(&inbox->ahead); each != NULL;
         each = TAILQ_NEXT(each, link)) {
        hop_credit_pass(&holder->credit, each->delivery->message->payload.len);
        decline(holder, each->delivery->token);
    }
    hop_inbox_free_ahead(inbox);
    hop_leaseholder_renew_credit(holder, now_ms);
}

hop_received *hop_leaseholder_take(hop_leaseholder *holder, uint64_t now_ms) {
    hop_leaseholder_decline_expired(holder, now_ms);
    return take_first(holder, now_ms);
}

void hop_leaseholder_renew_credit(hop_leaseholder *holder, uint64_t now_ms) {
    if (holder->declined_count == 0 && !hop_credit_is_low(&holder->credit, now_ms))
        return;
    Twohop__Wire__Step step = TWOHOP__WIRE__STEP__INIT;
    hop_leaseholder_post(holder, &step);
}

/* ---- Ending */

void hop_leaseholder_forget(hop_leaseholder *holder, const char *destination) {
    for (hop_subscription **place = &holder->subscriptions; *place != NULL;)
        if (hop_text_equals((*place)->destination, destination))
            *place = (*place)->next;
        else
            place = &(*place)->next;
}

/* If this is lost, the engine forgets the id in time anyway. */
static void say_goodbye(hop_leaseholder *holder) {
    Twohop__Wire__Goodbye goodbye = TWOHOP__WIRE__GOODBYE__INIT;
    goodbye.producer = holder->producer;
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = REQUEST(GOODBYE);
    request.goodbye = &goodbye;
    transmit(holder, &request, 0);
}

void hop_leaseholder_finish(hop_leaseholder *holder, uint64_t deadline_ms) {
    Twohop__Wire__Step step = TWOHOP__WIRE__STEP__INIT;
    step.kind_case = STEP(CLOSE);
    step.close = true;
    if (hop_leaseholder_step(holder, &step, deadline_ms) != HOP_STEP_DONE &&
        holder->producer[0] != '\0')
        say_goodbye(holder);
    hop_inbox_close(&holder->inbox);
    hop_arena_free(&holder->declined_arena);
    hop_arena_free(&holder->stepped_arena);
}
