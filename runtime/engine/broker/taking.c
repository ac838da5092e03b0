#include "runtime/engine/broker/taking.h"

#include "runtime/base/bounds.h"
#include "runtime/engine/broker/flaws.h"
#include "runtime/engine/broker/inlet_state.h"
#include "runtime/engine/pace.h"
#include "runtime/engine/pressure.h"
#include "runtime/engine/replies.h"
#include "runtime/engine/settlement.h"
#include "runtime/engine/suspects.h"
#include "runtime/engine/undeliverable.h"

#define REST_MS 200

typedef struct {
    hop_inlet *inlet;
    hop_turn *turn;
    hop_shift *work; /* NULL for what is late, and so goes to the export's own queue. */
    hop_intake_room room;
    uint64_t taken_count; /* Of those that add to what lies ahead, and are not yet counted there. */
} taking;

static hop_log_line line_of(const hop_inlet *inlet, const char *event) {
    return (hop_log_line){
        .level = HOP_LEVEL_INFO, .event = event, .destination = inlet->listener->destination->name};
}

static bool find_room(taking *self, const hop_arrival *arrival) {
    if (hop_room_take(&self->room, arrival->payload.size + arrival->headers.size) == NULL)
        return true;
    self->inlet->rest_tick = self->turn->now.tick + REST_MS;
    return false;
}

/* ---- One that waits */

static void drop(const taking *self, hop_arrival *arrival) {
    const char *id = hop_headers_find(arrival->headers, HOP_AMQP_ID_HEADER);
    hop_queue_amend(self->inlet->listener->queue)->discarded++;
    hop_turn_note(self->turn, line_of(self->inlet, "drop"), NULL,
                  "dropped: the message with the id \"%s\" has come before", id == NULL ? "?" : id);
    hop_inlet_decide(self->inlet, self->turn, arrival, HOP_FATE_ACKNOWLEDGE);
}

/* The recents have this too, for each return address that a request has come with. */
static hop_imprint return_imprint_of(const hop_arrival *arrival) {
    return (hop_imprint){arrival->imprint.high, arrival->imprint.low ^ arrival->return_hash};
}

static void note_return(hop_inlet *inlet, const hop_arrival *arrival) {
    if (arrival->wants_answer && arrival->has_id)
        hop_recents_add(&inlet->recents, return_imprint_of(arrival));
}

/* An error must not overtake the answer that is on its way to the same address. */
static bool awaits_own_reply(const hop_inlet *inlet, const hop_arrival *arrival) {
    return arrival->wants_answer && arrival->flaw == NULL && !arrival->is_redelivered &&
           !hop_recents_have(&inlet->recents, return_imprint_of(arrival));
}

/* Returns false if its reply has to wait for room in the store. */
static bool turn_away(taking *self, hop_arrival *arrival) {
    hop_turn *turn = self->turn;
    if (awaits_own_reply(self->inlet, arrival)) {
        if (!find_room(self, arrival))
            return false;
        arrival->id = hop_turn_new_id(turn);
        hop_reply_with_answer(
            turn, hop_inlet_message(self->inlet, turn, arrival),
            hop_answer_failure(
                turn->arena, HOP_ANSWER(REJECTED),
                "a request with this message_id and body has come before, and the answer goes to "
                "that one. To ask again, give it a new message_id"));
    }
    drop(self, arrival);
    return true;
}

static void note_begun(hop_inlet *inlet, hop_turn *turn, hop_arrival *arrival) {
    arrival->journal_entry = hop_queue_record_of(inlet->listener->queue)->journal_end;
    hop_journal_note_begun(&inlet->page, hop_journal_imprint_of(arrival), arrival->id.number,
                           turn->arena);
}

static void run(taking *self, hop_arrival *arrival) {
    hop_turn *turn = self->turn;
    arrival->id = hop_turn_new_id(turn);
    note_begun(self->inlet, turn, arrival);
    note_return(self->inlet, arrival);
    hop_shift_deliver(self->work, (hop_slot){0}, hop_inlet_message(self->inlet, turn, arrival),
                      arrival->payload);
    hop_departure *departure = &turn->departures[turn->departure_count - 1];
    departure->dispatch.arrival = arrival;
    hop_inlet_decide(self->inlet, turn, arrival, HOP_FATE_RUN)->delivery = departure->delivery;
    self->taken_count++;
}

/* One that has begun here before gets its id and its history back. */
static hop_message *resume(const taking *self, const hop_arrival *arrival,
                           const hop_sighting *sighting) {
    hop_turn *turn = self->turn;
    hop_message *message = hop_arena_message(turn->arena, &twohop__store__message__descriptor);
    if (sighting != NULL && sighting->message != NULL) {
        message = sighting->message;
        hop_sighting_forget(turn->transaction, arrival->imprint);
    }
    hop_turn_identify(turn, message);
    hop_inlet_fill(self->inlet, turn, arrival, message);
    hop_message_set_payload(turn->transaction, message, arrival->payload);
    message->interrupted |= arrival->is_redelivered && message->attempts == 0;
    return message;
}

/* Where order may count, nothing passes what is on the export's own queue. */
static bool has_to_queue(const taking *self) {
    const hop_listener *export = self->inlet->listener;
    return self->work == NULL ||
           (hop_queue_record_of(export->queue)->depth > 0 &&
            !hop_route_may_bypass(self->turn->engine->assembly, export->destination));
}

static void store(taking *self, hop_arrival *arrival, const hop_sighting *sighting) {
    hop_turn *turn = self->turn;
    const hop_listener *export = self->inlet->listener;
    hop_message *message = resume(self, arrival, sighting);
    uint64_t wait_ms = message->retry_tick - hop_min(message->retry_tick, turn->now.tick);
    hop_inlet_keep(self->inlet, turn, arrival, HOP_FATE_ACKNOWLEDGE);
    note_return(self->inlet, arrival);
    if (!has_to_queue(self)) {
        hop_pass_to_target(turn, export, message, hop_route_from_export(false, message), wait_ms);
        hop_pace_count(export, turn->now.tick);
        return;
    }
    message->retry_tick = wait_ms == 0 ? 0 : turn->now.tick + wait_ms;
    hop_queue_append(export->queue, turn->transaction, message);
    self->taken_count++;
    if (self->work == NULL)
        self->inlet->backlog_end = hop_queue_record_of(export->queue)->next_position;
}

static bool is_repeat(const hop_inlet *inlet, const hop_arrival *arrival,
                      const hop_sighting *sighting) {
    return arrival->has_id && (hop_recents_have(&inlet->recents, arrival->imprint) ||
                               (sighting != NULL && sighting->kind == HOP_SIGHTING(TAKEN)));
}

/* Returns false if it has to wait for room in the store. */
static bool take_one(taking *self, hop_arrival *arrival) {
    const hop_sighting *sighting =
        arrival->is_redelivered ? hop_sighting_find(self->turn->transaction, arrival->imprint)
                                : NULL;
    if (is_repeat(self->inlet, arrival, sighting))
        return turn_away(self, arrival);
    if (arrival->flaw != NULL)
        hop_flaw_judge(self->inlet, self->turn, arrival, sighting, &self->room);
    else if (!find_room(self, arrival))
        return false;
    else if (self->work != NULL && self->work->may_bypass && !arrival->is_redelivered)
        run(self, arrival);
    else
        store(self, arrival, sighting);
    return true;
}

static hop_arrival *first_open(hop_arrival *arrival) {
    while (arrival != NULL && arrival->fate != HOP_FATE_OPEN)
        arrival = arrival->next;
    return arrival;
}

static bool is_indexed(const hop_inlet *inlet) {
    return inlet->is_indexing || inlet->indexed_connection == inlet->connection;
}

/* When it may take a message that is not late, if the consumer has `room`; or HOP_NEVER. */
static uint64_t allowed_tick(const hop_inlet *inlet, hop_room room, uint64_t taken_count,
                             uint64_t tick) {
    const hop_engine *engine = inlet->engine;
    const hop_listener *export = inlet->listener;
    bool lacks_room = (room.count == 0 || room.bytes == 0) &&
                      hop_route_may_bypass(engine->assembly, export->destination);
    if (lacks_room || !is_indexed(inlet) || hop_inlet_is_stopped(inlet, tick) ||
        hop_pressure_allowance(engine, export) <= taken_count ||
        hop_undeliverable_blocker(engine, export) != NULL)
        return HOP_NEVER;
    return hop_max(hop_pace_due_tick(export), inlet->rest_tick);
}

static bool may_take(const taking *self) {
    const hop_turn *turn = self->turn;
    return allowed_tick(self->inlet, self->work->room, self->taken_count, turn->now.tick) <=
               turn->now.tick &&
           !hop_suspect_stops_others(turn->engine, turn->suspect);
}

bool hop_inlet_take(hop_inlet *inlet, hop_shift *work, size_t step_limit) {
    hop_turn *turn = work->turn;
    const hop_queue *queue = inlet->listener->queue;
    hop_arrival *arrival = first_open(inlet->waiting.first);
    bool is_due =
        hop_min(hop_queue_next_untried(queue), hop_queue_next_retry(queue)) <= turn->now.tick;
    if (arrival == NULL || (inlet->has_had_turn && is_due)) {
        inlet->has_had_turn = false;
        return false;
    }

    taking self = {.inlet = inlet, .turn = turn, .work = work, .room = hop_room_for_intake(turn)};
    size_t step = 0;
    for (; arrival != NULL && step < step_limit && may_take(&self);
         arrival = first_open(arrival->next)) {
        if (!take_one(&self, arrival))
            break;
        step++;
        if (hop_turn_is_full(turn))
            break;
    }
    inlet->has_had_turn = step > 0;
    return step > 0;
}

/* ---- What is late */

static bool is_cut_off(const hop_inlet *inlet, const hop_arrival *arrival) {
    return arrival->connection != inlet->connection;
}

/* One that is cut off will come again, and is then to be known as a repeat. */
static uint64_t late_tick(const hop_inlet *inlet, const hop_arrival *arrival) {
    if (arrival == NULL)
        return HOP_NEVER;
    return is_cut_off(inlet, arrival) ? 0 : arrival->tick + inlet->amqp->store_after_ms;
}

static void adopt(const taking *self, hop_arrival *arrival) {
    hop_inlet *inlet = self->inlet;
    hop_turn *turn = self->turn;
    const hop_listener *target = hop_target_listener(turn->engine, inlet->listener);
    hop_decision parked = hop_inlet_park(inlet, turn, arrival, target->queue);
    *hop_inlet_keep(inlet, turn, arrival, HOP_FATE_ADOPT) = parked;
    hop_message named = {.id_run = arrival->id.run, .id_number = arrival->id.number};
    hop_turn_note(turn, line_of(inlet, "reroute"), &named, "rerouted to %s while it runs, as %s",
                  target->destination->name,
                  is_cut_off(inlet, arrival) ? "its connection has ended" : "it takes long");
}

/* Returns whether none is left. */
static bool adopt_late(taking *self, size_t step_limit) {
    hop_inlet *inlet = self->inlet;
    size_t step = 0;
    for (hop_arrival *arrival = inlet->running.first;
         late_tick(inlet, arrival) <= self->turn->now.tick; arrival = arrival->next) {
        if (arrival->fate != HOP_FATE_OPEN)
            continue;
        if (step++ == step_limit || hop_turn_is_full(self->turn) || !find_room(self, arrival))
            return false;
        adopt(self, arrival);
    }
    return true;
}

static void index_journal(hop_inlet *inlet, hop_turn *turn) {
    hop_inlet_write_journal(inlet, turn);
    hop_journal_index(inlet->listener->queue, turn->transaction, turn->now.tick);
    inlet->is_indexing = true;
}

/* A broker may put what is returned behind later messages, so none is where order counts. */
static bool hands_back(const hop_inlet *inlet) {
    const hop_listener *export = inlet->listener;
    const hop_listener *target = hop_target_listener(inlet->engine, export);
    return (hop_is_halted(export) || hop_is_halted(target)) &&
           !hop_destination_has_order(export->destination) &&
           !hop_destination_has_order(target->destination);
}

/* No sound message is returned twice. */
static hop_arrival *first_returnable(hop_arrival *arrival) {
    while (arrival != NULL && (arrival->fate != HOP_FATE_OPEN || arrival->is_redelivered))
        arrival = arrival->next;
    return arrival;
}

/* Another engine would not know a repeat for one. */
static void hand_back(taking *self) {
    hop_inlet *inlet = self->inlet;
    for (hop_arrival *arrival = inlet->waiting.first;
         (arrival = first_returnable(arrival)) != NULL;) {
        if (!is_repeat(inlet, arrival, NULL))
            hop_inlet_decide(inlet, self->turn, arrival, HOP_FATE_RETURN);
        else if (!turn_away(self, arrival))
            return;
    }
}

static void store_late(taking *self, size_t step_limit) {
    hop_arrival *arrival = first_open(self->inlet->waiting.first);
    for (size_t step = 0; step < step_limit; step++, arrival = first_open(arrival->next))
        if (late_tick(self->inlet, arrival) > self->turn->now.tick ||
            hop_turn_is_full(self->turn) || !take_one(self, arrival))
            return;
}

/* Quick messages can push the entry of a slow one out of the journal. */
static void renew_entries(hop_inlet *inlet, hop_turn *turn) {
    uint64_t end = hop_queue_record_of(inlet->listener->queue)->journal_end;
    for (hop_arrival *arrival = inlet->running.first; arrival != NULL; arrival = arrival->next)
        if (arrival->fate == HOP_FATE_OPEN &&
            arrival->journal_entry + inlet->recents.window / 2 < end)
            note_begun(inlet, turn, arrival);
}

static uint64_t next_tending(const hop_inlet *inlet) {
    uint64_t tick = late_tick(inlet, inlet->running.first);
    if (inlet->connection != 0)
        tick = hop_min(tick, is_indexed(inlet) ? late_tick(inlet, inlet->waiting.first) : 0);
    if (inlet->waiting.count > 0 && hands_back(inlet) &&
        first_returnable(inlet->waiting.first) != NULL)
        tick = 0;
    return hop_max(tick, inlet->rest_tick);
}

void hop_inlet_tend(hop_inlet *inlet, hop_turn *turn, size_t step_limit) {
    if (turn->engine->is_draining)
        return;
    renew_entries(inlet, turn);
    if (next_tending(inlet) > turn->now.tick)
        return;
    taking self = {.inlet = inlet, .turn = turn, .room = hop_room_with_reserve(turn)};
    if (!adopt_late(&self, step_limit) || inlet->connection == 0)
        return;
    if (!is_indexed(inlet))
        index_journal(inlet, turn);
    self.room = hop_room_for_intake(turn);
    if (hands_back(inlet))
        hand_back(&self);
    store_late(&self, step_limit);
}

uint64_t hop_inlet_next_tick(const hop_inlet *inlet, uint64_t tick) {
    const hop_engine *engine = inlet->engine;
    uint64_t next = hop_min(next_tending(inlet), hop_shelf_next_tick(&inlet->shelf));
    if (inlet->waiting.count == 0 || hop_suspect_stops_others(engine, engine->suspect))
        return next;
    return hop_min(next, allowed_tick(inlet, hop_shift_room(inlet->listener, engine), 0, tick));
}
