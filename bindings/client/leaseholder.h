/* The client's side of a lease in proto/twohop/wire.proto. It gets a producer id and a lease, keeps
 * the lease with pings, and takes deliveries into its inbox. At any sign of a lost frame it gives
 * the lease up, attaches again and repeats the subscriptions. It works only inside its calls. */
#pragma once

#include "bindings/client/connection.h"
#include "bindings/client/credit.h"
#include "bindings/client/inbox.h"

/* How often to ping while a program waits, so that a loss shows soon; and while it does not. */
#define HOP_EAGER_PING_MS 200
#define HOP_IDLE_PING_MS 1000

typedef enum {
    HOP_STEP_DONE,
    HOP_STEP_REFUSED,   /* It has had no effect, and `said` tells why. */
    HOP_STEP_POSTPONED, /* The same, but another try may succeed. */
    HOP_STEP_VOID,      /* It has never left, or has found its lease ended. */
    HOP_STEP_LOST,      /* It may have taken effect. If it was a step, the lease is given up. */
} hop_step_result;

typedef struct hop_subscription hop_subscription;
struct hop_subscription {
    hop_subscription *next;
    Twohop__Wire__Step__Subscribe wish;
    const char *destination;
};

/* Start one with `connection`, `never_acknowledges` and `credit` set, and `inbox` opened. */
typedef struct {
    hop_connection *connection;
    bool never_acknowledges;
    hop_inbox inbox;
    hop_credit credit;
    hop_subscription *subscriptions; /* The owner adds and removes them, and frees them. */
    hop_error unreported;            /* Why one could not be repeated, and was removed. */

    char producer[64];        /* Empty while it has no id. */
    uint64_t forgotten_count; /* How many of its ids the engine has forgotten. */
    uint64_t max_message_size;
    uint64_t committed_through; /* When the lease began. */

    uint64_t lease; /* 0 while it has none. */
    uint64_t step_count;
    uint64_t arrived_through;
    hop_subscription *unrepeated; /* The first that this lease does not have yet. */
    uint64_t *declined;           /* The tokens for the next step to give back. */
    size_t declined_count;
    hop_arena declined_arena;

    uint64_t last_tag;
    uint64_t answered_tag;  /* No reply is due up to this one. */
    uint64_t lease_tag;     /* Requests up to this one were not under the lease. */
    uint64_t setup_tag;     /* Of the Hello, Attach or repeated Subscribe on its way, or 0. */
    uint64_t posted_tag;    /* Of the last commit that nobody waits for. */
    uint64_t awaited_tag;   /* Of the request that somebody waits for, or 0. */
    hop_step_result result; /* Of that request. */
    hop_error said;         /* The text of its reply: a reason, or a destination. */
    bool keeps_stepped;     /* It is an XA step, and then this has all of its reply, or NULL. */
    const Twohop__Wire__Stepped *stepped;
    hop_arena stepped_arena;
    hop_error obstacle;       /* Why the engine gives no lease, if it has said so. */
    uint64_t sent_ms;         /* Of the last request. */
    uint64_t paused_until_ms; /* It does not ask for a lease before. */
    uint64_t unserved_ms;     /* Since when it has been asking in vain, or 0. */
} hop_leaseholder;

/* Whether it has a lease, with every subscription. */
static inline bool hop_leaseholder_is_ready(const hop_leaseholder *holder) {
    return holder->lease != 0 && holder->unrepeated == NULL;
}

/* Sends what is due, and takes in replies. It waits for one, but no longer than `wait_ms`. */
void hop_leaseholder_advance(hop_leaseholder *holder, uint64_t wait_ms, uint64_t ping_ms);

/* Advances until it is ready. Returns false if it is not at `deadline_ms`. */
HOP_MUST_USE bool hop_leaseholder_await_ready(hop_leaseholder *holder, uint64_t deadline_ms);

/* Both send once, and wait for the result. The caller sets only the step's kind. */
hop_step_result hop_leaseholder_step(hop_leaseholder *holder, Twohop__Wire__Step *step,
                                     uint64_t deadline_ms);
hop_step_result hop_leaseholder_offer(hop_leaseholder *holder, Twohop__Wire__Message *message,
                                      uint64_t deadline_ms);

/* Sends a step without waiting. If it is a commit and fails, the lease is given up. */
void hop_leaseholder_post(hop_leaseholder *holder, Twohop__Wire__Step *step);

/* Gives the lease up. All that is out under it comes again, and is not charged. */
void hop_leaseholder_give_up(hop_leaseholder *holder);

/* Takes the next message that has not expired from the inbox, or returns NULL. */
hop_received *hop_leaseholder_take(hop_leaseholder *holder, uint64_t now_ms);

/* Declines the expired messages at the front of the inbox. */
void hop_leaseholder_decline_expired(hop_leaseholder *holder, uint64_t now_ms);

/* Sends a step if the engine lacks credit, or has not heard of a declined message. */
void hop_leaseholder_renew_credit(hop_leaseholder *holder, uint64_t now_ms);

/* Stops repeating the subscriptions to `destination`. */
void hop_leaseholder_forget(hop_leaseholder *holder, const char *destination);

/* Ends the session at the engine, if that answers in time, and frees all but the connection. */
void hop_leaseholder_finish(hop_leaseholder *holder, uint64_t deadline_ms);

/* Declines all that was fetched ahead, if the program has slowed down since, so that others get it.
 */
void hop_leaseholder_release_hoard(hop_leaseholder *holder, uint64_t now_ms);
