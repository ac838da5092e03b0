#include "runtime/engine/waiters.h"

#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"
#include "runtime/destinations/requests.h"
#include "runtime/engine/hold.h"

static hop_waiter **chain_of(hop_engine *engine, uint64_t id_number) {
    return &engine->waiters.chains[id_number % HOP_WAITER_CHAINS];
}

void hop_waiters_add(hop_waiter *waiter) {
    hop_waiters *waiters = &waiter->engine->waiters;
    hop_waiter **chain = chain_of(waiter->engine, waiter->awaited);
    waiter->deadline_tick = hop_engine_tick(waiter->engine) + waiter->timeout_ms;
    waiter->next = *chain;
    *chain = waiter;
    waiters->count++;
    waiters->deadline_tick = hop_min(waiters->deadline_tick, waiter->deadline_tick);
}

static hop_waiter *unlink_at(hop_waiter **place) {
    hop_waiter *waiter = *place;
    *place = waiter->next;
    waiter->engine->waiters.count--;
    return waiter;
}

bool hop_waiters_remove(hop_waiter *waiter) {
    hop_waiter **place = chain_of(waiter->engine, waiter->awaited);
    while (*place != NULL && *place != waiter)
        place = &(*place)->next;
    return *place != NULL && unlink_at(place) == waiter;
}

/* The place of the first one that waits for `id_number`, which holds NULL if none does. */
static hop_waiter **find_place(hop_engine *engine, uint64_t id_number) {
    hop_waiter **place = chain_of(engine, id_number);
    while (*place != NULL && (*place)->awaited != id_number)
        place = &(*place)->next;
    return place;
}

void hop_turn_tell(hop_turn *turn, uint64_t id_number, const hop_answer *answer) {
    hop_telling telling = {id_number, answer};
    HOP_PUSH(turn->arena, turn->tellings, turn->telling_count, telling);
}

void hop_waiters_tell(hop_engine *engine, hop_telling telling) {
    for (hop_waiter **place; *(place = find_place(engine, telling.id_number)) != NULL;) {
        hop_waiter *waiter = unlink_at(place);
        waiter->tell(waiter, telling.answer);
    }
}

static bool is_still_wanted(hop_turn *turn, uint64_t id_number) {
    for (size_t index = 0; index < turn->claim_count; index++)
        if (turn->claims[index] == id_number)
            return true;
    return *find_place(turn->engine, id_number) != NULL;
}

/* The answer may have come in the very turn in which its waiter gives up. */
static void abandon(hop_task *task, hop_turn *turn) {
    hop_waiter *waiter = (hop_waiter *)task;
    waiter->late_answer = NULL;
    for (size_t index = 0; index < turn->telling_count; index++)
        if (turn->tellings[index].id_number == waiter->awaited)
            waiter->late_answer = turn->tellings[index].answer;

    hop_request *request = hop_request_find(turn->transaction, waiter->awaited);
    if (request == NULL || request->answer != NULL || is_still_wanted(turn, waiter->awaited))
        return;
    request->is_abandoned = true;
    hop_request_save(turn->transaction, waiter->awaited, request);
}

static bool is_running(const hop_waiter *waiter) {
    const hop_dispatches *dispatches = &waiter->engine->dispatches;
    const hop_dispatch *dispatch =
        hop_dispatches_find(dispatches, hop_dispatches_token_of(dispatches, waiter->awaited));
    return dispatch != NULL && (!dispatch->is_reported || dispatch->is_decided);
}

/* An outage of the target is passed on as one, so that it costs the caller no attempt either. */
static const hop_answer *explain_giving_up(const hop_waiter *waiter) {
    hop_engine *engine = waiter->engine;
    hop_arena *arena = &engine->turn_arena;
    const hop_listener *listener = &engine->listeners[waiter->destination];
    const char *target = listener->target->name;
    uint64_t tick = hop_engine_tick(engine);
    if (waiter->complaint != NULL)
        return hop_answer_failure(arena, waiter->verdict, "\"%s\" %s", target, waiter->complaint);
    if (tick < waiter->deadline_tick)
        return hop_answer_failure(arena, HOP_ANSWER(TIMEOUT), HOP_STOPPED_TEXT);
    if (hop_is_paused(listener) && !is_running(waiter))
        return hop_answer_failure(arena, HOP_ANSWER(UNAVAILABLE), "\"%s\" is paused", target);
    if (hop_is_closed(listener) && !is_running(waiter))
        return hop_answer_failure(arena, HOP_ANSWER(UNAVAILABLE), "\"%s\" is closed until %s",
                                  target, hop_format_time(listener->phase.ends_ms).text);
    if (hop_is_held(listener, tick) && !is_running(waiter))
        return hop_answer_failure(arena, HOP_ANSWER(UNAVAILABLE), "\"%s\" is held: %s", target,
                                  hop_hold_cause(listener));
    return hop_answer_failure(arena, HOP_ANSWER(TIMEOUT), "\"%s\" gave no answer within %s", target,
                              hop_format_duration(waiter->timeout_ms).text);
}

static void give_up(hop_task *task, const hop_error *failure) {
    hop_waiter *waiter = (hop_waiter *)task;
    bool has_answer = failure == NULL && waiter->late_answer != NULL;
    waiter->tell(waiter, has_answer ? waiter->late_answer : explain_giving_up(waiter));
}

static void expire(hop_waiter *waiter) {
    hop_engine *engine = waiter->engine;
    uint64_t token = hop_dispatches_token_of(&engine->dispatches, waiter->awaited);
    if (token != 0 && *find_place(engine, waiter->awaited) == NULL)
        engine->consumer.operations->recall(engine->consumer.self, waiter->destination, token);
    waiter->task = (hop_task){.apply = abandon, .finish = give_up};
    hop_engine_submit(engine, &waiter->task);
}

void hop_waiters_expire(hop_engine *engine, uint64_t tick) {
    hop_waiters *waiters = &engine->waiters;
    if (hop_waiters_next_tick(engine) > tick)
        return;
    waiters->deadline_tick = HOP_NEVER;
    for (size_t index = 0; index < HOP_WAITER_CHAINS; index++) {
        for (hop_waiter **place = &waiters->chains[index]; *place != NULL;) {
            if ((*place)->deadline_tick <= tick) {
                expire(unlink_at(place));
                continue;
            }
            waiters->deadline_tick = hop_min(waiters->deadline_tick, (*place)->deadline_tick);
            place = &(*place)->next;
        }
    }
}

uint64_t hop_waiters_next_tick(const hop_engine *engine) {
    return engine->waiters.count == 0 ? HOP_NEVER : engine->waiters.deadline_tick;
}

void hop_waiters_dismiss(hop_engine *engine, const hop_answer *answer) {
    for (size_t index = 0; index < HOP_WAITER_CHAINS; index++)
        while (engine->waiters.chains[index] != NULL)
            hop_waiters_tell(engine, (hop_telling){engine->waiters.chains[index]->awaited, answer});
}
