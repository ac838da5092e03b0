#include "runtime/engine/leases.h"

#include "runtime/base/bounds.h"
#include "runtime/engine/client_listeners.h"

#include <stdlib.h>

#define RESULT(name) TWOHOP__WORKER__OUTCOME__RESULT__##name

hop_lease *hop_leases_begin(hop_engine *engine, hop_id producer, hop_outlet outlet) {
    size_t count = 0;
    for (hop_lease *other = engine->leases; other != NULL; other = other->next) {
        bool is_same =
            other->producer.number == producer.number && other->producer.run == producer.run;
        if (other->state == HOP_LEASE_LASTS && is_same)
            other->state = HOP_LEASE_BROKEN;
        count += other->state == HOP_LEASE_LASTS;
    }
    if (count == HOP_MAX_SESSIONS)
        return NULL;
    hop_lease *lease = hop_lease_new(hop_random_next(&engine->random) | 1, producer, outlet);
    lease->heard_tick = hop_engine_tick(engine);
    lease->next = engine->leases;
    engine->leases = lease;
    return lease;
}

hop_dispatch *hop_lease_dispatch(const hop_engine *engine, const hop_lease *lease, uint64_t token) {
    hop_dispatch *dispatch = hop_dispatches_find(&engine->dispatches, token);
    return dispatch != NULL && dispatch->lease == lease->id && !dispatch->is_reported ? dispatch
                                                                                      : NULL;
}

static Twohop__Worker__Failure *make_failure(hop_engine *engine, Twohop__Reason reason,
                                             const char *error) {
    Twohop__Worker__Failure *failure =
        hop_arena_message(&engine->inbox, &twohop__worker__failure__descriptor);
    failure->reason = reason;
    failure->error = hop_field_of_bytes(hop_bytes_of_text(error));
    failure->cause = failure->error;
    return failure;
}

static void give_back(hop_engine *engine, hop_lease *lease, uint64_t token,
                      Twohop__Worker__Outcome__Result result, Twohop__Worker__Failure *failure) {
    if (hop_lease_dispatch(engine, lease, token) == NULL)
        return;
    hop_outcome *outcome = hop_arena_message(&engine->inbox, &twohop__worker__outcome__descriptor);
    outcome->token = token;
    outcome->result = result;
    outcome->failure = failure;
    hop_engine_report(engine, outcome);
    lease->out_count--;
}

void hop_lease_decline(hop_engine *engine, hop_lease *lease, const uint64_t *tokens, size_t count) {
    for (size_t index = 0; index < count; index++)
        give_back(engine, lease, tokens[index], RESULT(NOT_BEGUN), NULL);
}

void hop_lease_roll_back(hop_engine *engine, hop_lease *lease, const uint64_t *tokens,
                         size_t count) {
    Twohop__Worker__Failure *failure =
        make_failure(engine, TWOHOP__REASON__EXCEPTION, "its consumer has rolled back");
    for (size_t index = 0; index < count; index++)
        give_back(engine, lease, tokens[index], RESULT(FAILED), failure);
}

void hop_leases_expire(hop_engine *engine, uint64_t tick) {
    for (hop_lease *lease = engine->leases; lease != NULL; lease = lease->next)
        if (lease->state == HOP_LEASE_LASTS && lease->heard_tick + HOP_LEASE_SILENCE_MS <= tick)
            lease->state = HOP_LEASE_SILENT;
}

uint64_t hop_leases_next_tick(const hop_engine *engine) {
    uint64_t tick = HOP_NEVER;
    for (const hop_lease *lease = engine->leases; lease != NULL; lease = lease->next)
        tick = hop_min(tick, lease->heard_tick + HOP_LEASE_SILENCE_MS);
    return tick;
}

void hop_leases_break_all(hop_engine *engine) {
    for (hop_lease *lease = engine->leases; lease != NULL; lease = lease->next)
        if (lease->state == HOP_LEASE_LASTS)
            lease->state = HOP_LEASE_BROKEN;
}

static Twohop__Worker__Failure *explain_end(hop_engine *engine, hop_lease_state state) {
    if (state == HOP_LEASE_SILENT)
        return make_failure(engine, TWOHOP__REASON__CRASH,
                            "its consumer has died, or has lost its connection");
    if (state == HOP_LEASE_OVERDUE)
        return make_failure(engine, TWOHOP__REASON__TIMEOUT, HOP_BRANCH_TIMEOUT_TEXT);
    if (state == HOP_LEASE_UNDONE)
        return make_failure(engine, TWOHOP__REASON__EXCEPTION, HOP_BRANCH_ROLLBACK_TEXT);
    return make_failure(engine, TWOHOP__REASON__EXCEPTION,
                        "its consumer has closed the session without acknowledging it");
}

static void give_all_back(hop_engine *engine, hop_lease *lease) {
    Twohop__Worker__Failure *failure = explain_end(engine, lease->state);
    const hop_dispatches *dispatches = &engine->dispatches;
    for (uint64_t token = hop_dispatches_next(dispatches, 0); token != 0 && lease->out_count > 0;
         token = hop_dispatches_next(dispatches, token))
        give_back(engine, lease, token,
                  hop_lease_verdict(lease, hop_dispatches_find(dispatches, token)->lease_number),
                  failure);
}

static void leave_listeners(hop_engine *engine, const hop_lease *lease) {
    for (size_t index = 0; index < engine->listener_count; index++) {
        hop_listener *listener = &engine->listeners[index];
        if (listener->place != NULL && hop_consumers_have(&listener->consumers, lease))
            hop_client_listener_orphan(listener, hop_engine_tick(engine),
                                       lease->state == HOP_LEASE_BROKEN ||
                                           lease->state == HOP_LEASE_OVERDUE ||
                                           lease->state == HOP_LEASE_UNDONE);
        hop_consumers_remove(&listener->consumers, lease);
    }
}

void hop_leases_bury(hop_engine *engine) {
    for (hop_lease **place = &engine->leases; *place != NULL;) {
        hop_lease *lease = *place;
        if (lease->state == HOP_LEASE_LASTS) {
            place = &lease->next;
            continue;
        }
        give_all_back(engine, lease);
        leave_listeners(engine, lease);
        *place = lease->next;
        free(lease);
    }
}

void hop_leases_free(hop_engine *engine) {
    for (hop_lease *next = NULL; engine->leases != NULL; engine->leases = next) {
        next = engine->leases->next;
        free(engine->leases);
    }
}
