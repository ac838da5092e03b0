/* A whole module in one process: the real engine and container, the probe's components, a memory
 * store and a fake clock. Nothing happens in it but inside these calls. It ends with the test. */
#pragma once

#include "components/container/container.h"
#include "runtime/base/buffer.h"
#include "runtime/base/id.h"
#include "runtime/engine/engine.h"
#include "runtime/store/key.h"
#include "tests/support/fake_clock.h"
#include "tests/support/suite.h"
#include "tests/support/watched_store.h"
#include "twohop/admin.pb-c.h"
#include "twohop/wire.pb-c.h"

typedef struct {
    fake_clock clock;
    store_watch watch;
    hop_store *store;
    hop_assembly *assembly;
    hop_engine *engine;
    hop_container *container;
    hop_progress progress;
    uint64_t start_count;

    hop_delivery **deliveries; /* Every one so far. Those from `next_delivery` on have not run. */
    size_t delivery_count;
    size_t next_delivery;
    bool has_no_room;
    bool is_busy; /* The engine is told that the next delivery has begun. */
    /* A handler that waits runs the others from within its call, so the responses are a stack. */
    struct world_asker *asker;

    hop_buffer runs;
    hop_buffer log;
} world;

/* ---- world.c: running it. A descriptor is given without its `module` line. */

HOP_NEVER_NULL world *world_start(const char *descriptor);
/* As after a crash, and with --force. NULL keeps the descriptor. */
void world_restart(world *self, const char *descriptor);

/* Takes a turn, and returns how long the engine would then sleep. */
uint64_t world_turn(world *self);
/* Runs the next delivery's handlers, and returns the outcome without reporting it. While one
 * waits, the world goes on and the clock moves. */
hop_outcome *world_handle(world *self);
/* Takes turns and runs deliveries until nothing more is due. */
void world_run(world *self);
/* The same, with the clock moving on to each timer in turn. */
void world_advance_ms(world *self, uint64_t duration_ms);
/* Advances an hour, which is past every retry. */
void world_settle(world *self);

/* Each handler's run since the last call, as "COMPONENT<DESTINATION#ATTEMPT", with a star if it
 * was redelivered. */
const char *world_take_runs(world *self);
/* The lines of the engine and the handlers, each as "ID EVENT: TEXT". */
const char *world_log(world *self);

/* ---- world_requests.c: talking to it. Each request takes one turn. */

const Twohop__Wire__Reply *world_ask(world *self, const Twohop__Wire__Request *request);
char *world_enrol(world *self);
Twohop__Wire__Message *wire_message(const char *export_name, const char *operation,
                                    hop_bytes payload);
/* `messages` ends with NULL. */
const Twohop__Wire__Reply *world_send_batch(world *self, char *producer, uint64_t round,
                                            uint64_t first_sequence,
                                            Twohop__Wire__Message **messages);
#define MESSAGES(...) ((Twohop__Wire__Message *[]){__VA_ARGS__, NULL})
/* Each asserts that the message was confirmed. A script goes to the export "in". */
void world_send_labelled(world *self, const char *label, const char *script);
void world_send_message(world *self, Twohop__Wire__Message *message);
void world_send(world *self, const char *script);
/* Sends so many at once, each with its number from 0 as its label, and runs them. */
void world_run_many(world *self, size_t count, const char *script);
/* A probe.Secret for the export "vault". */
void world_send_secret(world *self, const char *json);

/* Where the answer to a call appears, in the turn that gives it. */
typedef struct {
    const hop_answer *answer;
    hop_id id;
} world_reply;

/* A call of the export "ask"; and a message for the export "in". `key` may be "". */
HOP_NEVER_NULL world_reply *world_call(world *self, const char *script, const char *key);
HOP_NEVER_NULL world_reply *world_post(world *self, const char *script, const char *key);

/* ---- world_admin.c: what the operator "tester" asks of it. */

/* Asks for a kind such as SHOW_EVENT. `argument` is the request's member; NULL for a Nothing. */
#define WORLD_ADMIN(self, kind, argument)                                                          \
    world_admin(self, TWOHOP__ADMIN__REQUEST__KIND_##kind, argument)
const Twohop__Admin__Response *world_admin(world *self, Twohop__Admin__Request__KindCase kind,
                                           const void *argument);
/* The refusal, or "". */
const char *refusal_of(const Twohop__Admin__Response *response);

const Twohop__Admin__Status *world_status(world *self);
const Twohop__Admin__Status__Destination *world_destination(world *self, const char *name);
void world_pause(world *self, const char *destination);
void world_resume(world *self, const char *destination);

HOP_NEVER_NULL Twohop__Remedy__Search *search_of(const char *where);
/* The first page of each. */
const Twohop__Admin__EventPage *world_events(world *self);
const Twohop__Admin__EventPage *world_search(world *self, Twohop__Remedy__Search *search);
const Twohop__Admin__Event *world_event(world *self, const char *id);
/* Asserts that one event is open, and returns it whole. */
const Twohop__Admin__Event *world_only_event(world *self);

#define ORDER(action) order_of(TWOHOP__REMEDY__ORDER__ACTION__##action)
HOP_NEVER_NULL Twohop__Remedy__Order *order_of(Twohop__Remedy__Order__Action action);
/* Adds an assignment, and returns the order. */
Twohop__Remedy__Order *setting(Twohop__Remedy__Order *order, const char *field, const char *value);

/* Each returns the refusal, or "". A `revision` of 0 is any. */
const char *world_act(world *self, const char *id, Twohop__Remedy__Order *order, uint64_t revision);
const char *world_resubmit(world *self, const char *id);
const char *world_force(world *self, const char *id);
const char *world_discard(world *self, const char *id);
const char *world_set_field(world *self, const char *id, const char *field, const char *value);
const char *world_set_payload(world *self, const char *id, const char *json);

/* Returns its id. An `interval_ms` of 0 sets no pace. */
uint64_t world_start_batch(world *self, Twohop__Remedy__Order *order,
                           Twohop__Remedy__Search *search, uint64_t interval_ms);
const Twohop__Remedy__Batch *world_batch(world *self, uint64_t id);
const char *world_cancel_batch(world *self, uint64_t id);

const Twohop__Admin__Groups *world_groups(world *self);
/* The first page of the monitoring events for which `where` holds, oldest first. */
const Twohop__Admin__ObservationPage *world_observations(world *self, const char *where);

/* The audit log of a subject, or of "", as lines of "WHO ACTION SUBJECT DETAILS
 * FIELD:BEFORE>AFTER".
 */
const char *world_audit(world *self, const char *subject);

/* ---- world_requests.c */

/* How many records of this kind the store has. */
size_t world_record_count(world *self, hop_key_kind kind);

/* Such as "b > c". */
const char *path_of(const Twohop__Attempt *attempt);
