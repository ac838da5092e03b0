#include "runtime/engine/calls.h"

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/destinations/idempotency.h"
#include "runtime/engine/admission.h"
#include "runtime/engine/answers.h"
#include "runtime/engine/departure.h"
#include "runtime/engine/monitoring.h"
#include "runtime/engine/pace.h"
#include "runtime/engine/pressure.h"
#include "runtime/engine/room.h"
#include "runtime/engine/route.h"
#include "runtime/engine/suspects.h"
#include "runtime/engine/waiters.h"
#include "runtime/schema/payload.h"

#include <stdlib.h>

#define MOST_OPEN_CALLS 4096
/* A caller cannot be spaced out as messages are, so calls may run this far ahead of a rate. */
#define BURST_MS 1000

/* What applying a call has decided. It is made anew if the turn is tried again. */
typedef struct {
    hop_listener *export;
    hop_parcel parcel;
    hop_key_use key;
    bool is_repeat;
    hop_id id;
    const hop_answer *answer; /* NULL if the caller has to wait. */
    hop_delivery *delivery;   /* If it is to run directly. */
} decision;

typedef struct {
    hop_waiter waiter;
    const Twohop__Wire__Call *call;
    hop_caller caller;
    bool is_post;
    bool is_one_too_many;
    decision made;
} open_call;

static bool has_key(const open_call *self) {
    return *self->call->idempotency_key != '\0';
}

static bool check_call(const open_call *self, hop_error *error) {
    const decision *made = &self->made;
    if (strlen(self->call->idempotency_key) > HOP_MAX_KEY_LENGTH)
        return hop_error_set(error, HOP_INVALID,
                             "the idempotency key is past the limit of %d bytes",
                             HOP_MAX_KEY_LENGTH);
    if (made->parcel.delay_ms != 0 && !self->is_post)
        return hop_error_set(error, HOP_INVALID, "a call cannot have a delay");
    if (made->parcel.terms != NULL && !self->is_post)
        return hop_error_set(error, HOP_INVALID,
                             "a call has no expiry, report or reply_to, and is not best-effort");
    if (!hop_has_handlers(made->export) && !self->is_post)
        return hop_error_set(error, HOP_INVALID,
                             "\"%s\" is a queue or a topic, which gives no answer. Send the "
                             "message, with a reply_to if it needs one",
                             made->export->target->name);
    const hop_operation_type *operation =
        hop_export_operation(made->export->destination, made->parcel.operation, error);
    return operation != NULL &&
           hop_payload_check(hop_type_layout(operation->input), made->parcel.payload, error);
}

static bool check_key(open_call *self, hop_turn *turn, hop_error *error) {
    decision *made = &self->made;
    /* Storing a message and calling with it are different uses. */
    const char *use_name = hop_arena_printf(turn->arena, "%s %s", self->is_post ? "post" : "call",
                                            made->parcel.operation);
    made->key = hop_key_use_of(made->export->destination->name, self->call->idempotency_key,
                               use_name, made->parcel.payload);
    hop_use_kind use =
        hop_idempotency_find(turn->transaction, &made->key, turn->now.tick, &made->id);
    made->is_repeat = use == HOP_USE_REPEATS;
    return use != HOP_USE_DIFFERS ||
           hop_error_set(
               error, HOP_INVALID,
               "this idempotency key has been used for another message. Give each its own");
}

static bool admit(open_call *self, hop_turn *turn, hop_error *error) {
    if (self->call->message != NULL)
        self->made.export =
            hop_admit(turn->engine, self->call->message, &self->made.parcel, turn->arena, error);
    else
        hop_error_set(error, HOP_INVALID, "the call has no message");
    return self->made.export != NULL && check_call(self, error) &&
           (!has_key(self) || check_key(self, turn, error));
}

/* How long until both the export and its target are within their service windows, or 0. */
static uint64_t time_to_opening_ms(const hop_listener *export, const hop_turn *turn) {
    const hop_listener *target = hop_target_listener(turn->engine, export);
    int64_t opening_ms = hop_windows_meet(export->destination->window, target->destination->window,
                                          turn->now.wall_ms);
    return opening_ms == HOP_END_OF_TIME ? 0 : (uint64_t)(opening_ms - turn->now.wall_ms);
}

static const char *describe_halt(const hop_listener *halted, hop_turn *turn) {
    const char *name = halted->destination->name;
    return hop_is_paused(halted) ? hop_arena_printf(turn->arena, "%s is paused", name)
                                 : hop_arena_printf(turn->arena, "%s is closed until %s", name,
                                                    hop_format_time(halted->phase.ends_ms).text);
}

static const char *find_obstacle_to_call(const open_call *self, hop_turn *turn) {
    const hop_engine *engine = turn->engine;
    const hop_listener *export = self->made.export;
    if (engine->is_draining || engine->consumer.operations == NULL)
        return "the module is stopping";
    const hop_listener *halted =
        hop_is_halted(export) ? export : hop_target_listener(engine, export);
    if (hop_is_halted(halted))
        return describe_halt(halted, turn);
    if (self->is_one_too_many ||
        (export->in_flight > 0 &&
         engine->consumer.operations->room(engine->consumer.self, export->index).bytes == 0))
        return "too many calls are waiting for their answers";
    if (hop_suspect_stops_others(engine, turn->suspect))
        return "a message that may have brought the engine down has to run alone";
    if (hop_pace_due_tick(export) >= turn->now.tick + BURST_MS)
        return "the export is called more often than its rate allows";
    return hop_pressure_bottleneck(engine, export, turn->arena);
}

/* Returns whether the caller has to come back later, and has its answer. */
static bool turn_away(open_call *self, hop_turn *turn) {
    decision *made = &self->made;
    const char *obstacle = self->is_post
                               ? hop_pressure_refusal(turn->engine, made->export, turn->arena)
                               : find_obstacle_to_call(self, turn);
    hop_intake_room room = hop_room_for_intake(turn);
    if (obstacle == NULL)
        obstacle = hop_room_take(&room, made->parcel.payload.size + made->parcel.headers.size);
    if (obstacle == NULL)
        return false;
    hop_answer *answer = hop_answer_failure(turn->arena, HOP_ANSWER(UNAVAILABLE), "%s", obstacle);
    uint64_t due_tick = self->is_post ? 0 : hop_pace_due_tick(made->export);
    answer->retry_after_ms = due_tick - hop_min(due_tick, turn->now.tick + BURST_MS - 1);
    if (!self->is_post)
        answer->retry_after_ms =
            hop_max(answer->retry_after_ms, time_to_opening_ms(made->export, turn));
    made->answer = answer;
    return true;
}

static void post(open_call *self, hop_turn *turn) {
    decision *made = &self->made;
    made->answer = hop_answer_new(turn->arena);
    if (made->is_repeat || turn_away(self, turn))
        return;
    made->id = hop_turn_send(turn, made->export->queue, &made->parcel);
    if (has_key(self))
        hop_idempotency_add(turn->transaction, &made->key, turn->now.tick, made->id);
}

/* With a key it gets a stored id, and a place for its answer. */
static void identify(open_call *self, hop_turn *turn) {
    decision *made = &self->made;
    if (!has_key(self)) {
        made->id =
            (hop_id){turn->engine->run, HOP_FIRST_CALL_NUMBER + ++turn->engine->last_call_number};
        return;
    }
    made->id = hop_turn_new_id(turn);
    hop_idempotency_add(turn->transaction, &made->key, turn->now.tick, made->id);
    hop_request request = TWOHOP__STORE__REQUEST__INIT;
    request.is_claimed = true;
    hop_request_save(turn->transaction, made->id.number, &request);
}

static void prepare_delivery(open_call *self, hop_turn *turn) {
    decision *made = &self->made;
    self->waiter.awaited = made->id.number;
    made->delivery = HOP_NEW(turn->arena, hop_delivery);
    *made->delivery = (hop_delivery){.destination = (uint32_t)made->export->index,
                                     .id_run = made->id.run,
                                     .id_number = made->id.number,
                                     .attempt = 1,
                                     .sent_at_ms = turn->now.wall_ms,
                                     .wants_answer = true,
                                     .is_extra = true,
                                     .redelivered = made->is_repeat,
                                     .operation = made->parcel.operation,
                                     .headers = made->parcel.headers,
                                     .payload = made->parcel.payload};
    hop_monitor_prepare(turn, made->delivery);
}

static void await_request(open_call *self, hop_placing placing) {
    self->waiter.awaited = placing.number;
    self->waiter.destination = self->made.export->destination->component;
    self->made.answer = placing.answer;
}

static void queue_request(open_call *self, hop_turn *turn) {
    decision *made = &self->made;
    const hop_listener *target = hop_target_listener(turn->engine, made->export);
    hop_asking asking = {.caller = made->id.number};
    await_request(self,
                  hop_request_place(turn, has_key(self) ? &asking : NULL, target, made->parcel));
    if (!has_key(self))
        made->id.number = self->waiter.awaited;
}

static bool is_running(const hop_engine *engine, hop_id id) {
    return hop_dispatches_token_of(&engine->dispatches, id.number) != 0;
}

/* Returns whether the first call under this key has its answer, or is on its way to one. The repeat
 * is then no new work, and nothing may turn it away. */
static bool join_first(open_call *self, hop_turn *turn) {
    decision *made = &self->made;
    const hop_request *first = hop_request_find(turn->transaction, made->id.number);
    made->answer = first == NULL ? NULL : first->answer;
    if (made->answer != NULL || is_running(turn->engine, made->id))
        return true;
    hop_placing placing = hop_request_claim(turn, (hop_asking){.caller = made->id.number});
    if (!hop_placing_is_good(placing))
        return false;
    await_request(self, placing);
    return true;
}

static void call_target(open_call *self, hop_turn *turn) {
    decision *made = &self->made;
    self->waiter.awaited = made->id.number;
    self->waiter.destination = made->export->index;
    if ((made->is_repeat && join_first(self, turn)) || turn_away(self, turn))
        return;
    if (!made->is_repeat)
        identify(self, turn);
    hop_pace_count(made->export, turn->now.tick);
    if (hop_route_calls_directly(turn->engine->assembly, made->export->destination))
        prepare_delivery(self, turn);
    else
        queue_request(self, turn);
}

static void apply(hop_task *task, hop_turn *turn) {
    open_call *self = (open_call *)task;
    self->made = (decision){0};
    hop_error refusal;
    if (!admit(self, turn, &refusal))
        self->made.answer =
            hop_answer_failure(turn->arena, HOP_ANSWER(REFUSED), "%s", refusal.text);
    else if (self->is_post)
        post(self, turn);
    else if (self->made.is_repeat && hop_turn_is_full(turn)) /* Of answers that it has read. */
        self->made.answer = hop_answer_failure(turn->arena, HOP_ANSWER(UNAVAILABLE),
                                               "too many calls are repeated at once");
    else
        call_target(self, turn);
}

static void tell(hop_waiter *waiter, const hop_answer *answer) {
    open_call *self = (open_call *)waiter;
    waiter->engine->call_count -= !self->is_post;
    if (answer != NULL)
        self->caller.answer(self->caller.self, answer, self->made.id);
    free(self);
}

/* The first call under its key may have come in this very turn. */
static void run_directly(const open_call *self) {
    hop_engine *engine = self->waiter.engine;
    const decision *made = &self->made;
    if (made->is_repeat && is_running(engine, made->id))
        return;
    hop_departure departure = {
        .dispatch = {.destination = made->export->index,
                     .id_run = made->id.run,
                     .id_number = made->id.number,
                     .trace = hop_trace_of(made->id, made->parcel.headers).id,
                     .is_call = true,
                     .wants_answer = true,
                     .may_have_asked = made->is_repeat},
        .delivery = made->delivery};
    hop_depart(engine, &departure);
}

static void finish(hop_task *task, const hop_error *failure) {
    open_call *self = (open_call *)task;
    if (failure != NULL)
        self->made =
            (decision){.answer = hop_answer_failure(&self->waiter.engine->turn_arena,
                                                    HOP_ANSWER(UNAVAILABLE), "%s", failure->text)};
    if (self->made.answer != NULL) {
        tell(&self->waiter, self->made.answer);
        return;
    }
    if (self->made.delivery != NULL)
        run_directly(self);
    hop_waiters_add(&self->waiter);
}

static void submit(hop_engine *engine, const Twohop__Wire__Call *call, hop_caller caller,
                   bool is_post) {
    uint64_t timeout_ms = call->timeout_ms == 0 ? HOP_DEFAULT_TIMEOUT_MS : call->timeout_ms;
    open_call *self = hop_allocate(1, sizeof *self);
    engine->call_count += !is_post;
    *self = (open_call){.waiter = {.task = {.apply = apply, .finish = finish},
                                   .engine = engine,
                                   .tell = tell,
                                   .timeout_ms = hop_min(timeout_ms, HOP_MAX_DURATION_MS)},
                        .call = call,
                        .caller = caller,
                        .is_post = is_post,
                        .is_one_too_many = engine->call_count > MOST_OPEN_CALLS};
    hop_engine_submit(engine, &self->waiter.task);
}

void hop_engine_call(hop_engine *engine, const Twohop__Wire__Call *call, hop_caller caller) {
    submit(engine, call, caller, false);
}

void hop_engine_post(hop_engine *engine, const Twohop__Wire__Call *call, hop_caller caller) {
    submit(engine, call, caller, true);
}
