#include "runtime/engine/intake.h"

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/destinations/producers.h"
#include "runtime/engine/admission.h"
#include "runtime/engine/link_intake.h"
#include "runtime/engine/pressure.h"
#include "runtime/engine/room.h"
#include "runtime/engine/turn.h"
#include "runtime/schema/payload.h"

/* Enough for HOP_MAX_BATCH_COUNT messages. */
#define MAX_REQUEST_GROWTH (16 * HOP_MIB)

static size_t count_messages(const Twohop__Wire__Request *request) {
    if (request->kind_case == TWOHOP__WIRE__REQUEST__KIND_BATCH)
        return request->batch->n_messages;
    bool is_commit = request->kind_case == TWOHOP__WIRE__REQUEST__KIND_STEP &&
                     request->step->kind_case == TWOHOP__WIRE__STEP__KIND_COMMIT;
    return is_commit ? request->step->commit->n_messages : 0;
}

const Twohop__Wire__Request *hop_intake_read(hop_bytes frame, hop_arena *arena, hop_error *error) {
    const ProtobufCMessageDescriptor *type = &twohop__wire__request__descriptor;
    if (!hop_payload_check(type, frame, error))
        return NULL;

    const Twohop__Wire__Request *request =
        hop_arena_unpack_within(arena, type, frame, MAX_REQUEST_GROWTH);
    if (request != NULL && count_messages(request) <= HOP_MAX_BATCH_COUNT)
        return request;
    hop_error_set(error, HOP_INVALID, "a request is past the limit of %d messages or fields",
                  HOP_MAX_BATCH_COUNT);
    return NULL;
}

void hop_reply_problem(Twohop__Wire__Reply *reply, Twohop__Wire__Problem__Code code,
                       const char *text, hop_arena *arena) {
    reply->kind_case = TWOHOP__WIRE__REPLY__KIND_PROBLEM;
    reply->problem = hop_arena_message(arena, &twohop__wire__problem__descriptor);
    reply->problem->code = code;
    reply->problem->text = hop_text_keep(arena, text);
}

/* The batch is of the producer's round, and leaves no gap. Returns why the rest has to wait, or
 * NULL. */
static const char *store_batch(hop_turn *turn, const Twohop__Wire__Batch *batch,
                               hop_producer *producer) {
    hop_intake_room room = hop_room_for_intake(turn);
    uint64_t duplicate_count = producer->stored_through + 1 - batch->first_sequence;
    for (uint64_t index = duplicate_count; index < batch->n_messages; index++) {
        hop_parcel parcel;
        hop_error refusal;
        const hop_listener *export =
            hop_admit(turn->engine, batch->messages[index], &parcel, turn->arena, &refusal);
        if (export == NULL) {
            producer->round++;
            producer->refusal = hop_text_keep(turn->arena, refusal.text);
            return NULL;
        }

        const char *wait_reason = hop_pressure_refusal(turn->engine, export, turn->arena);
        if (wait_reason == NULL)
            wait_reason = hop_room_take(&room, parcel.payload.size + parcel.headers.size);
        if (wait_reason != NULL)
            return wait_reason;
        hop_turn_send(turn, export->queue, &parcel);
        producer->stored_through++;
    }
    return NULL;
}

static Twohop__Wire__Receipt *take_batch(hop_turn *turn, const Twohop__Wire__Batch *batch,
                                         hop_id id, hop_producer *producer) {
    Twohop__Wire__Receipt *receipt =
        hop_arena_message(turn->arena, &twohop__wire__receipt__descriptor);
    hop_producer earlier = *producer;
    bool is_current = batch->round == producer->round;
    receipt->has_gap = is_current && batch->first_sequence > producer->stored_through + 1;

    const char *wait_reason =
        is_current && !receipt->has_gap ? store_batch(turn, batch, producer) : NULL;
    if (producer->stored_through != earlier.stored_through || producer->round != earlier.round)
        hop_producers_save(turn->transaction, id, producer, turn->now.tick);

    receipt->stored_through = producer->stored_through;
    receipt->round = producer->round;
    if (batch->round != producer->round)
        receipt->refusal = producer->refusal;
    if (wait_reason != NULL)
        receipt->wait_reason = (char *)wait_reason;
    return receipt;
}

static void serve_batch(hop_turn *turn, const Twohop__Wire__Batch *batch,
                        Twohop__Wire__Reply *reply) {
    hop_id id = {0};
    hop_producer *producer =
        hop_id_parse(batch->producer, &id) ? hop_producers_find(turn->transaction, id) : NULL;
    if (producer == NULL) {
        hop_reply_problem(reply, TWOHOP__WIRE__PROBLEM__CODE__FORGOTTEN,
                          "outcome unknown: the engine has forgotten this producer", turn->arena);
        return;
    }
    if (batch->first_sequence == 0) {
        hop_reply_problem(reply, TWOHOP__WIRE__PROBLEM__CODE__INVALID,
                          "first_sequence is 0, but sequence numbers start at 1", turn->arena);
        return;
    }

    reply->kind_case = TWOHOP__WIRE__REPLY__KIND_RECEIPT;
    reply->receipt = take_batch(turn, batch, id, producer);
}

static bool awaits_sessions(const hop_engine *engine) {
    for (size_t index = 0; index < engine->listener_count; index++)
        if (engine->listeners[index].destination->is_for_clients &&
            hop_queue_record_of(engine->listeners[index].queue)->depth > 0)
            return true;
    return false;
}

/* A store that is full of messages for sessions drains only if a session can begin. */
static void serve_hello(hop_turn *turn, Twohop__Wire__Reply *reply) {
    hop_intake_room room = hop_room_for_intake(turn);
    const char *wait_reason = hop_room_take(&room, 0);
    if (wait_reason != NULL && !awaits_sessions(turn->engine)) {
        hop_reply_problem(reply, TWOHOP__WIRE__PROBLEM__CODE__TRY_AGAIN, wait_reason, turn->arena);
        return;
    }

    hop_id id = hop_producers_add(turn->transaction, turn->engine->run, turn->now.tick);
    reply->kind_case = TWOHOP__WIRE__REPLY__KIND_WELCOME;
    reply->welcome = hop_arena_message(turn->arena, &twohop__wire__welcome__descriptor);
    reply->welcome->producer = hop_text_keep(turn->arena, hop_id_format(id).text);
    reply->welcome->max_message_size = turn->engine->assembly->max_message_size;
}

static void serve_goodbye(hop_turn *turn, const Twohop__Wire__Goodbye *goodbye,
                          Twohop__Wire__Reply *reply) {
    hop_id id = {0};
    if (hop_id_parse(goodbye->producer, &id))
        hop_producers_forget(turn->transaction, id);
    reply->kind_case = TWOHOP__WIRE__REPLY__KIND_GOODBYE;
    reply->goodbye = hop_arena_message(turn->arena, &twohop__wire__goodbye__descriptor);
}

static void serve_describe(hop_turn *turn, const Twohop__Wire__Describe *describe,
                           Twohop__Wire__Reply *reply) {
    hop_error error;
    const hop_assembly *assembly = turn->engine->assembly;
    const hop_listener *named = hop_listener_named(turn->engine, describe->export_name);
    const hop_destination_model *export =
        named != NULL && !hop_has_handlers(named)
            ? named->destination
            : hop_assembly_entrance(assembly, describe->export_name, &error);
    if (export == NULL) {
        hop_reply_problem(reply, TWOHOP__WIRE__PROBLEM__CODE__INVALID, error.text, turn->arena);
        return;
    }
    reply->kind_case = TWOHOP__WIRE__REPLY__KIND_DESCRIPTION;
    reply->description = hop_arena_message(turn->arena, &twohop__wire__description__descriptor);
    reply->description->service = (char *)assembly->components[export->component].service->name;
    reply->description->schema = hop_field_of_bytes(assembly->descriptor_set);
    reply->description->max_message_size = assembly->max_message_size;
    for (size_t index = 0; index < export->operation_count; index++)
        HOP_PUSH(turn->arena, reply->description->operations, reply->description->n_operations,
                 (char *)export->operations[index]->name);
}

void hop_intake_serve(hop_turn *turn, const Twohop__Wire__Request *request,
                      Twohop__Wire__Reply *reply) {
    switch (request->kind_case) {
    case TWOHOP__WIRE__REQUEST__KIND_HELLO:
        serve_hello(turn, reply);
        break;
    case TWOHOP__WIRE__REQUEST__KIND_BATCH:
        serve_batch(turn, request->batch, reply);
        break;
    case TWOHOP__WIRE__REQUEST__KIND_GOODBYE:
        serve_goodbye(turn, request->goodbye, reply);
        break;
    case TWOHOP__WIRE__REQUEST__KIND_DESCRIBE:
        serve_describe(turn, request->describe, reply);
        break;
    case TWOHOP__WIRE__REQUEST__KIND_FORWARD:
        reply->kind_case = TWOHOP__WIRE__REPLY__KIND_VERDICTS;
        reply->verdicts = hop_link_receive(turn, request->forward);
        break;
    default:
        hop_reply_problem(reply, TWOHOP__WIRE__PROBLEM__CODE__INVALID,
                          "this endpoint does not offer that request", turn->arena);
    }
}
