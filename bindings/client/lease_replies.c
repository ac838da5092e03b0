#include "bindings/client/lease_replies.h"

#include "runtime/base/clock.h"
#include "runtime/base/text.h"

#include <stdio.h>

#define REPLY(kind) TWOHOP__WIRE__REPLY__KIND_##kind
#define PROBLEM(code) TWOHOP__WIRE__PROBLEM__CODE__##code
#define SETUP_PAUSE_MS 100

typedef struct {
    hop_step_result result;
    const char *text;
} verdict;

static verdict verdict_of_problem(const Twohop__Wire__Problem *problem) {
    if (problem->code == PROBLEM(TRY_AGAIN))
        return (verdict){HOP_STEP_POSTPONED, problem->text};
    return (verdict){problem->code == PROBLEM(INVALID) ? HOP_STEP_REFUSED : HOP_STEP_VOID,
                     problem->text};
}

static verdict verdict_of(const Twohop__Wire__Reply *reply) {
    if (reply->kind_case == REPLY(PROBLEM))
        return verdict_of_problem(reply->problem);
    if (reply->kind_case != REPLY(STEPPED))
        return (verdict){HOP_STEP_DONE, ""};
    if (*reply->stepped->refusal != '\0')
        return (verdict){HOP_STEP_REFUSED, reply->stepped->refusal};
    if (*reply->stepped->wait_reason != '\0')
        return (verdict){HOP_STEP_POSTPONED, reply->stepped->wait_reason};
    return (verdict){HOP_STEP_DONE, reply->stepped->destination};
}

static void end_wait(hop_leaseholder *holder, verdict found) {
    holder->awaited_tag = 0;
    holder->result = found.result;
    hop_error_set(&holder->said, HOP_INVALID, "%s", found.text);
}

/* ---- On the way to a lease */

static void begin_lease(hop_leaseholder *holder, const Twohop__Wire__Lease *lease) {
    holder->lease = lease->id;
    holder->committed_through = lease->committed_through;
    holder->max_message_size = lease->max_message_size;
    holder->lease_tag = holder->last_tag;
    holder->step_count = 0;
    holder->arrived_through = 0;
    holder->unrepeated = holder->subscriptions;
    holder->obstacle.text[0] = '\0';
    hop_credit_begin_lease(&holder->credit);
}

/* A temporary queue is named after the producer, and the program holds on to that name. */
static void take_repeated_subscription(hop_leaseholder *holder, verdict found, bool is_new) {
    hop_subscription *subscription = holder->unrepeated;
    holder->unrepeated = subscription->next;
    if (found.result == HOP_STEP_DONE && *subscription->wish.source == '\0' &&
        !hop_text_equals(found.text, subscription->destination))
        found = (verdict){HOP_STEP_REFUSED, "the engine has forgotten this session"};
    if (found.result == HOP_STEP_DONE && is_new)
        hop_error_set(&holder->unreported, HOP_INVALID,
                      "%s has ended while the session was away, and its messages are lost. It "
                      "receives again from now on",
                      subscription->destination);
    if (found.result == HOP_STEP_DONE)
        return;
    hop_error_set(&holder->unreported, HOP_INVALID, "the session no longer receives from %s: %s",
                  subscription->destination, found.text);
    hop_leaseholder_forget(holder, subscription->destination);
}

static void pause_setup(hop_leaseholder *holder, const char *cause) {
    hop_leaseholder_give_up(holder);
    hop_error_set(&holder->obstacle, HOP_CONFLICT, "%s", cause);
    holder->paused_until_ms = hop_system_steady_ms() + SETUP_PAUSE_MS;
}

static void take_setup_reply(hop_leaseholder *holder, const Twohop__Wire__Reply *reply) {
    verdict found = verdict_of(reply);
    holder->setup_tag = 0;
    if (reply->kind_case == REPLY(WELCOME)) {
        snprintf(holder->producer, sizeof holder->producer, "%s", reply->welcome->producer);
    } else if (reply->kind_case == REPLY(LEASE)) {
        begin_lease(holder, reply->lease);
    } else if (reply->kind_case == REPLY(PROBLEM) && reply->problem->code == PROBLEM(FORGOTTEN)) {
        holder->producer[0] = '\0';
        holder->forgotten_count++;
    } else if (found.result == HOP_STEP_VOID) {
        hop_leaseholder_give_up(holder);
    } else if (found.result == HOP_STEP_POSTPONED || holder->unrepeated == NULL) {
        pause_setup(holder, found.text);
    } else {
        take_repeated_subscription(holder, found,
                                   reply->kind_case == REPLY(STEPPED) && reply->stepped->is_new);
    }
}

/* ---- Under a lease */

static bool are_whole(const Twohop__Wire__Deliveries *deliveries) {
    for (size_t index = 0; index < deliveries->n_deliveries; index++)
        if (deliveries->deliveries[index]->message == NULL)
            return false;
    return true;
}

/* What is never acknowledged does not come again, so it is kept whatever has become of its lease.
 */
static void take_deliveries(hop_leaseholder *holder, const Twohop__Wire__Deliveries *deliveries) {
    if (!are_whole(deliveries))
        return;
    if (deliveries->lease == holder->lease &&
        deliveries->first_number != holder->arrived_through + 1)
        hop_leaseholder_give_up(holder);
    if (deliveries->lease == holder->lease)
        holder->arrived_through += deliveries->n_deliveries;
    if (deliveries->lease == holder->lease || holder->never_acknowledges)
        hop_inbox_add(&holder->inbox, deliveries, hop_system_steady_ms());
}

static bool shows_loss(const hop_leaseholder *holder, const Twohop__Wire__Reply *reply) {
    hop_step_result result = verdict_of(reply).result;
    return result == HOP_STEP_VOID ||
           (result != HOP_STEP_DONE && reply->tag <= holder->posted_tag) ||
           (reply->kind_case == REPLY(STEPPED) &&
            reply->stepped->delivered_through > holder->arrived_through);
}

static void keep_stepped(hop_leaseholder *holder, const Twohop__Wire__Reply *reply) {
    hop_arena *arena = &holder->stepped_arena;
    hop_arena_reset(arena);
    holder->stepped = reply->kind_case != REPLY(STEPPED)
                          ? NULL
                          : hop_arena_unpack(arena, &twohop__wire__stepped__descriptor,
                                             hop_arena_pack(arena, &reply->stepped->base));
}

static void take_next_reply(hop_leaseholder *holder, const Twohop__Wire__Reply *reply) {
    holder->answered_tag = reply->tag;
    if (reply->tag == holder->setup_tag) {
        take_setup_reply(holder, reply);
        return;
    }
    if (reply->tag == holder->awaited_tag && holder->keeps_stepped)
        keep_stepped(holder, reply);
    if (reply->tag == holder->awaited_tag)
        end_wait(holder, verdict_of(reply));
    else if (holder->awaited_tag >= HOP_OFFER_MARK &&
             reply->tag > holder->awaited_tag - HOP_OFFER_MARK)
        end_wait(holder, (verdict){HOP_STEP_LOST, ""});
    if (holder->lease != 0 && reply->tag > holder->lease_tag && shows_loss(holder, reply))
        hop_leaseholder_give_up(holder);
}

/* The engine could not read a request, so it knows neither the tag nor the step's number. */
static void take_untagged_problem(hop_leaseholder *holder, const Twohop__Wire__Problem *problem) {
    if (holder->awaited_tag != 0)
        end_wait(holder, (verdict){HOP_STEP_REFUSED, problem->text});
    pause_setup(holder, problem->text);
}

void hop_leaseholder_hear(hop_leaseholder *holder, const Twohop__Wire__Reply *reply) {
    if (reply->kind_case == REPLY(DELIVERIES))
        take_deliveries(holder, reply->deliveries);
    else if (reply->tag == 0 && reply->kind_case == REPLY(PROBLEM))
        take_untagged_problem(holder, reply->problem);
    else if (reply->tag >= HOP_OFFER_MARK && reply->tag == holder->awaited_tag)
        end_wait(holder, verdict_of(reply));
    else if (reply->tag == holder->answered_tag + 1)
        take_next_reply(holder, reply);
    else if (reply->tag > holder->answered_tag && reply->tag <= holder->last_tag)
        hop_leaseholder_give_up(holder); /* An earlier request, or its reply, was lost. */

    if (hop_leaseholder_is_ready(holder))
        holder->unserved_ms = 0;
}
