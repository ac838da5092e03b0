#include "bindings/client/sender.h"

#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"

#include <stdio.h>

#define WAIT_MS 20
#define PROBE_AFTER_MS 200
/* More would only queue up, and in the end their replies would be dropped, whereas messages that
 * are held back travel together. */
#define MOST_UNANSWERED_BATCHES HOP_QUEUED_FRAMES_PER_PEER
#define SHORTEST_PAUSE_MS 1
#define LONGEST_PAUSE_MS 100
/* An engine that has been answering gets this long past the time-out for one more answer. */
#define LAST_ANSWER_MS 1000

static void rewind_outbox(hop_sender *sender) {
    hop_outbox_rewind(&sender->outbox);
    sender->resent_through = sender->sent_through;
    sender->pass_tag = hop_connection_new_tag(sender->connection);
    sender->answered_tag = sender->pass_tag;
}

/* What it has under its id no longer matters, or cannot be known, so it starts again. */
static void drop_id(hop_sender *sender) {
    sender->producer[0] = '\0';
    sender->round = 0;
    sender->stored_through = 0;
    sender->sent_through = 0;
    rewind_outbox(sender);
}

bool hop_sender_enrol(hop_sender *sender, hop_error *error) {
    if (sender->producer[0] != '\0')
        return true;
    Twohop__Wire__Hello hello = TWOHOP__WIRE__HELLO__INIT;
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_HELLO;
    request.hello = &hello;
    const Twohop__Wire__Reply *reply =
        hop_connection_ask(sender->connection, &request, sender->timeout_ms, &sender->arena, error);
    if (reply == NULL)
        return false;
    if (reply->kind_case != TWOHOP__WIRE__REPLY__KIND_WELCOME)
        return hop_error_set(error, HOP_UNREACHABLE, "what answers there is not a twohop engine");
    snprintf(sender->producer, sizeof sender->producer, "%s", reply->welcome->producer);
    sender->max_message_size = reply->welcome->max_message_size;
    sender->first_tag = hop_connection_new_tag(sender->connection);
    sender->answered_tag = sender->first_tag;
    sender->progress_ms = hop_system_steady_ms();
    return true;
}

void hop_sender_add(hop_sender *sender, const hop_parcel_draft *parcel) {
    if (sender->outbox.count == 0)
        sender->progress_ms = hop_system_steady_ms();
    hop_outbox_add(&sender->outbox, parcel);
}

/* With nothing unsent the batch is empty, which asks whether the earlier ones have arrived. */
static bool send_batch(hop_sender *sender, uint64_t wait_ms) {
    Twohop__Wire__Batch batch = TWOHOP__WIRE__BATCH__INIT;
    batch.producer = sender->producer;
    batch.round = sender->round;
    batch.first_sequence = sender->stored_through + sender->outbox.sent_count + 1;
    hop_outbox_fill_batch(&sender->outbox, &batch, &sender->arena);
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.tag = hop_connection_new_tag(sender->connection);
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_BATCH;
    request.batch = &batch;
    if (!hop_connection_send(sender->connection, &request, wait_ms))
        return false;

    if (sender->outbox.sent_count == 0)
        sender->oldest_tag = request.tag;
    sender->latest_tag = request.tag;
    hop_outbox_mark_sent(&sender->outbox, batch.n_messages);
    sender->sent_through =
        hop_max(sender->sent_through, sender->stored_through + sender->outbox.sent_count);
    sender->probe_ms = hop_system_steady_ms() + PROBE_AFTER_MS;
    return true;
}

/* Returns false if there is no connection. */
static bool transmit(hop_sender *sender, uint64_t wait_ms) {
    uint64_t now_ms = hop_system_steady_ms();
    if (sender->outbox.count == 0 || now_ms < sender->paused_until_ms)
        return true;
    if (sender->outbox.first_unsent == NULL)
        return now_ms < sender->probe_ms || send_batch(sender, wait_ms);
    if (sender->latest_tag >= sender->answered_tag + MOST_UNANSWERED_BATCHES &&
        now_ms < sender->probe_ms)
        return true;
    while (sender->outbox.first_unsent != NULL)
        if (!send_batch(sender, wait_ms))
            return false;
    return true;
}

static void confirm(hop_sender *sender, uint64_t stored_through) {
    if (stored_through <= sender->stored_through)
        return;
    size_t count = hop_min(stored_through - sender->stored_through, sender->outbox.count);
    hop_outbox_drop(&sender->outbox, count);
    sender->stored_through += count;
    sender->confirmed_count += count;
    sender->oldest_tag = 0;
    sender->progress_ms = hop_system_steady_ms();
    sender->last_problem.text[0] = '\0';
    sender->pause_ms = 0;
}

static void pause_and_resend(hop_sender *sender, const char *cause) {
    hop_error_set(&sender->last_problem, HOP_STORE_FAILED, "%s", cause);
    sender->pause_ms = hop_min(hop_max(2 * sender->pause_ms, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
    sender->paused_until_ms = hop_system_steady_ms() + sender->pause_ms;
    rewind_outbox(sender);
}

static bool take_receipt(hop_sender *sender, const Twohop__Wire__Reply *reply, hop_error *error) {
    const Twohop__Wire__Receipt *receipt = reply->receipt;
    confirm(sender, receipt->stored_through);
    if (receipt->round > sender->round) {
        sender->round = receipt->round;
        sender->sent_through = sender->stored_through;
        return hop_error_set(error, HOP_INVALID, "%s", receipt->refusal);
    }
    if (reply->tag == sender->latest_tag) /* Nothing else is on its way. */
        sender->sent_through = sender->stored_through;
    if (reply->tag > sender->pass_tag && *receipt->wait_reason != '\0')
        pause_and_resend(sender, receipt->wait_reason);
    else if (reply->tag > sender->pass_tag && receipt->has_gap)
        rewind_outbox(sender);
    return true;
}

/* If this answers the only sending of the oldest message, that and all behind it were not stored,
 * so a client that has merely been idle for long need not bother its caller. */
static bool take_forgetting(hop_sender *sender, const Twohop__Wire__Reply *reply,
                            hop_error *error) {
    bool is_surely_unstored =
        reply->tag == sender->oldest_tag && sender->resent_through <= sender->stored_through;
    drop_id(sender);
    if (is_surely_unstored)
        return hop_sender_enrol(sender, error);
    return hop_error_set(error, HOP_OUTCOME_UNKNOWN, "%s", reply->problem->text);
}

static bool take_reply(hop_sender *sender, const Twohop__Wire__Reply *reply, hop_error *error) {
    sender->answered_tag = hop_max(sender->answered_tag, reply->tag);
    if (reply->tag < sender->first_tag || sender->outbox.count == 0)
        return true;
    if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_RECEIPT)
        return take_receipt(sender, reply, error);
    if (reply->kind_case != TWOHOP__WIRE__REPLY__KIND_PROBLEM)
        return true;
    if (reply->problem->code == TWOHOP__WIRE__PROBLEM__CODE__FORGOTTEN)
        return take_forgetting(sender, reply, error);
    if (reply->tag > sender->pass_tag)
        pause_and_resend(sender, reply->problem->text);
    return true;
}

static bool take_replies(hop_sender *sender, uint64_t wait_ms, hop_error *error) {
    const Twohop__Wire__Reply *reply =
        hop_connection_receive(sender->connection, &sender->arena, wait_ms);
    for (; reply != NULL; reply = hop_connection_receive(sender->connection, &sender->arena, 0))
        if (!take_reply(sender, reply, error))
            return false;
    return true;
}

static bool check_progress(hop_sender *sender, hop_error *error) {
    bool has_any_left = sender->sent_through > sender->stored_through;
    bool awaits_answer = has_any_left && sender->last_problem.text[0] != '\0';
    uint64_t deadline_ms =
        sender->progress_ms + sender->timeout_ms + (awaits_answer ? LAST_ANSWER_MS : 0);
    if (sender->outbox.count == 0 || hop_system_steady_ms() < deadline_ms)
        return true;

    hop_connection_explain_silence(sender->connection,
                                   has_any_left ? HOP_OUTCOME_UNKNOWN : HOP_UNREACHABLE,
                                   sender->timeout_ms, sender->last_problem.text, error);
    if (has_any_left) {
        drop_id(sender);
        hop_error_prefix(error, "outcome unknown");
    }
    return false;
}

bool hop_sender_advance(hop_sender *sender, bool may_wait, hop_error *error) {
    hop_arena_reset(&sender->arena);
    uint64_t wait_ms = may_wait ? WAIT_MS : 0;
    uint64_t now_ms = hop_system_steady_ms();
    if (now_ms < sender->paused_until_ms)
        wait_ms = hop_min(wait_ms, sender->paused_until_ms - now_ms);

    bool is_connected = transmit(sender, wait_ms);
    if (take_replies(sender, is_connected ? wait_ms : 0, error) && check_progress(sender, error))
        return true;
    hop_outbox_drop(&sender->outbox, sender->outbox.count);
    rewind_outbox(sender);
    return false;
}

void hop_sender_finish(hop_sender *sender) {
    Twohop__Wire__Goodbye goodbye = TWOHOP__WIRE__GOODBYE__INIT;
    goodbye.producer = sender->producer;
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_GOODBYE;
    request.goodbye = &goodbye;
    /* If this is lost, the engine forgets the id in time anyway. */
    if (sender->producer[0] != '\0' && hop_connection_send(sender->connection, &request, 0))
        sender->producer[0] = '\0';
    hop_outbox_drop(&sender->outbox, sender->outbox.count);
    hop_arena_free(&sender->arena);
}
