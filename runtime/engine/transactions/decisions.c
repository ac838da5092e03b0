#include "runtime/engine/transactions/decisions.h"

#include "runtime/base/memory.h"
#include "runtime/engine/broker/bypass.h"
#include "runtime/engine/settlement.h"
#include "runtime/engine/steps.h"
#include "runtime/engine/transactions/coordinator.h"
#include "runtime/store/record.h"

/* What a dispatch becomes once its decision is on disk. */
struct hop_fresh_decision {
    const hop_outcome *outcome;
    hop_slot slot;
    bool payload_is_apart;
};

/* ---- Records */

static hop_store_key key_of(hop_branch_name name) {
    return HOP_KEY(HOP_KEY_COMMIT, name.epoch, name.token);
}

static hop_branch_name name_of(const hop_engine *engine, uint64_t epoch, uint64_t token) {
    return (hop_branch_name){
        .store = hop_engine_branch_origin(engine).store, .epoch = epoch, .token = token};
}

hop_commit_record *hop_commit_record_next(hop_transaction *transaction, hop_store_key *key) {
    hop_bytes last = hop_key_bytes(key);
    *key = HOP_KEY(HOP_KEY_COMMIT, hop_key_number(last, 0), hop_key_number(last, 1) + 1);
    return hop_record_seek(transaction, key, 0, &twohop__store__commit_record__descriptor);
}

hop_outcome *hop_commit_record_outcome(const hop_commit_record *record, hop_arena *arena) {
    return *record->damaged_record != '\0'
               ? NULL
               : hop_arena_unpack(arena, &twohop__worker__outcome__descriptor,
                                  hop_bytes_of_field(record->outcome));
}

/* A component's index holds for one descriptor, and the number of its destination for good. */
typedef uint32_t translation(const hop_engine *engine, uint32_t from);

static uint32_t number_of_index(const hop_engine *engine, uint32_t index) {
    return hop_queue_record_of(engine->listeners[index].queue)->number;
}

static uint32_t index_of_number(const hop_engine *engine, uint32_t number) {
    return (uint32_t)hop_listener_of(engine, engine->directory.queues[number - 1])->index;
}

static void *copy_of(const void *message, hop_arena *arena) {
    size_t size = ((const ProtobufCMessage *)message)->descriptor->sizeof_message;
    return memcpy(hop_arena_take(arena, size), message, size);
}

static hop_outcome *translate(const hop_turn *turn, const hop_outcome *outcome,
                              translation *renumber) {
    hop_outcome *copy = copy_of(outcome, turn->arena);
    copy->sends = HOP_NEW_ARRAY(turn->arena, Twohop__Worker__Send *, outcome->n_sends);
    for (size_t index = 0; index < outcome->n_sends; index++) {
        Twohop__Worker__Send *send = copy_of(outcome->sends[index], turn->arena);
        copy->sends[index] = send;
        send->target = renumber(turn->engine, send->target);
        if (send->callback == NULL)
            continue;
        send->callback = copy_of(send->callback, turn->arena);
        send->callback->caller = renumber(turn->engine, send->callback->caller);
    }
    return copy;
}

static hop_decided_unit *new_unit(hop_branch_name name, uint64_t token,
                                  const hop_outcome *outcome) {
    size_t size = protobuf_c_message_get_packed_size(&outcome->base);
    hop_decided_unit *unit = hop_reallocate(NULL, sizeof *unit + size);
    *unit = (hop_decided_unit){.name = name, .token = token, .outcome_size = size};
    protobuf_c_message_pack(&outcome->base, unit->outcome);
    return unit;
}

/* ---- Deciding */

static void lock_message(hop_turn *turn, const hop_dispatch *dispatch, hop_fresh_decision *decision,
                         hop_commit_record *record) {
    hop_queue *queue = turn->engine->listeners[dispatch->destination].queue;
    hop_slot slot = dispatch->arrival != NULL ? hop_bypass_store(turn, dispatch) : dispatch->slot;
    hop_message *message = hop_queue_read(queue, turn->transaction, slot);
    if (message == NULL)
        return;
    hop_queue_place_stand_in(queue, turn->transaction, slot, message);
    decision->slot = hop_queue_lock(queue, turn->transaction, slot, message, 0);
    decision->payload_is_apart = message->payload_is_apart;
    record->position = slot.position;
    record->id_run = message->id_run;
}

static void add_branch(hop_turn *turn, hop_commit_record *record, uint32_t database) {
    Twohop__Store__CommitRecord__Branch *branch =
        hop_arena_message(turn->arena, &twohop__store__commit_record__branch__descriptor);
    branch->database = (char *)turn->engine->assembly->databases[database].name;
    branch->number = database;
    HOP_PUSH(turn->arena, record->branches, record->n_branches, branch);
}

void hop_decide(hop_turn *turn, const hop_dispatch *dispatch, const hop_outcome *outcome) {
    const hop_engine *engine = turn->engine;
    hop_commit_record record = TWOHOP__STORE__COMMIT_RECORD__INIT;
    record.decided_at_ms = turn->now.wall_ms;
    record.destination = number_of_index(engine, (uint32_t)dispatch->destination);
    record.is_call = dispatch->is_call;
    record.id_run = dispatch->id_run;
    record.id_number = dispatch->id_number;
    record.outcome = hop_field_of_bytes(
        hop_arena_pack(turn->arena, &translate(turn, outcome, number_of_index)->base));
    for (size_t index = 0; index < outcome->n_databases; index++)
        add_branch(turn, &record, outcome->databases[index]);

    hop_fresh_decision decision = {.outcome = outcome};
    if (!dispatch->is_call)
        lock_message(turn, dispatch, &decision, &record);
    hop_record_put(turn->transaction, key_of(name_of(engine, engine->start_number, outcome->token)),
                   &record.base);
    HOP_PUSH(turn->arena, turn->fresh_decisions, turn->fresh_decision_count, decision);
}

static void pass_on(hop_engine *engine, const hop_fresh_decision *decision) {
    const hop_outcome *outcome = decision->outcome;
    hop_dispatch *dispatch = hop_dispatches_find(&engine->dispatches, outcome->token);
    dispatch->is_decided = true;
    dispatch->arrival = NULL;
    dispatch->slot = decision->slot;
    dispatch->payload_is_apart = decision->payload_is_apart;

    hop_decided_unit *unit =
        new_unit(name_of(engine, engine->start_number, outcome->token), outcome->token, outcome);
    for (size_t index = 0; index < outcome->n_databases; index++)
        unit->branches[unit->branch_count++] = (hop_decided_branch){
            .database = outcome->databases[index], .number = outcome->databases[index]};
    hop_coordinator_add(engine->coordinator, unit);
}

void hop_decisions_pass_on(const hop_turn *turn) {
    for (size_t index = 0; index < turn->fresh_decision_count; index++)
        pass_on(turn->engine, &turn->fresh_decisions[index]);
}

void hop_decision_erase(hop_turn *turn, uint64_t token) {
    hop_record_remove(turn->transaction,
                      key_of(hop_coordinator_unit(turn->engine->coordinator, token)->name));
}

/* ---- At a start */

static bool refuse_without(const char *kind, const char *name, hop_error *error) {
    return hop_error_set(error, HOP_CONFLICT,
                         "the descriptor no longer has %s%s, which a transaction in doubt still "
                         "needs. Run the earlier descriptor until \"twohop transactions list\" is "
                         "empty",
                         kind, name);
}

static bool check_destination(const hop_engine *engine, uint32_t number, hop_error *error) {
    const hop_queue_record *record = hop_queue_record_of(engine->directory.queues[number - 1]);
    return record->is_of_client ||
           hop_assembly_destination(engine->assembly, record->name) != NULL ||
           refuse_without("", record->name, error);
}

static bool check_record(const hop_turn *turn, const hop_commit_record *record, hop_error *error) {
    const hop_engine *engine = turn->engine;
    const hop_outcome *outcome = hop_commit_record_outcome(record, turn->arena);
    if (outcome == NULL)
        return true;
    for (size_t index = 0; index < record->n_branches; index++) {
        const char *name = record->branches[index]->database;
        if (hop_assembly_database(engine->assembly, name) == engine->assembly->database_count)
            return refuse_without("the database ", name, error);
    }
    for (size_t index = 0; index < outcome->n_sends; index++) {
        const Twohop__Worker__Send *send = outcome->sends[index];
        if (!check_destination(engine, send->target, error) ||
            (send->callback != NULL && !check_destination(engine, send->callback->caller, error)))
            return false;
    }
    return check_destination(engine, record->destination, error);
}

static bool check_all(const hop_turn *turn, hop_error *error) {
    const hop_directory *directory = &turn->engine->directory;
    for (size_t index = 0; index < directory->count; index++) {
        const hop_queue_record *queue = hop_queue_record_of(directory->queues[index]);
        if (queue->locked > 0 && !check_destination(turn->engine, queue->number, error))
            return false;
    }
    hop_store_key key = hop_key_alone(HOP_KEY_COMMIT);
    for (const hop_commit_record *record;
         (record = hop_commit_record_next(turn->transaction, &key)) != NULL;)
        if (!check_record(turn, record, error))
            return false;
    return true;
}

bool hop_decisions_check(hop_engine *engine, hop_error *error) {
    hop_turn turn = hop_turn_begin(engine);
    bool fits = check_all(&turn, error);
    return hop_turn_commit(&turn, error) && fits;
}

/* The numbers of calls without a key begin anew in each run, and the caller is gone. */
static hop_dispatch dispatch_of_call(hop_engine *engine, const hop_commit_record *record) {
    bool has_key = record->id_number < HOP_FIRST_CALL_NUMBER;
    return (hop_dispatch){.id_run = record->id_run,
                          .id_number = has_key ? record->id_number
                                               : HOP_FIRST_CALL_NUMBER + ++engine->last_call_number,
                          .is_call = true,
                          .wants_answer = true};
}

/* One whose message has been lost to damage still has its sends, as a call does. */
static hop_dispatch dispatch_of(hop_turn *turn, const hop_listener *listener,
                                const hop_commit_record *record) {
    hop_slot slot = {.position = record->position};
    const hop_message *message =
        record->is_call ? NULL
                        : hop_queue_next_locked(listener->queue, turn->transaction, 0, &slot);
    if (message == NULL || slot.position != record->position)
        return dispatch_of_call(turn->engine, record);
    hop_departure departure = {.dispatch = {.slot = slot,
                                            .id_number = record->id_number,
                                            .wants_answer = hop_message_wants_answer(message),
                                            .payload_is_apart = message->payload_is_apart,
                                            .resubmitted = message->resubmitted},
                               .delivery = HOP_NEW(turn->arena, hop_delivery),
                               .message = message};
    if (hop_message_is_in_line(message))
        hop_step_prepare(turn, listener, &departure);
    return departure.dispatch;
}

static void resume(hop_turn *turn, hop_bytes key, const hop_commit_record *record,
                   const hop_outcome *outcome) {
    hop_engine *engine = turn->engine;
    hop_listener *listener = &engine->listeners[index_of_number(engine, record->destination)];
    hop_dispatch dispatch = dispatch_of(turn, listener, record);
    dispatch.destination = listener->index;
    dispatch.may_have_asked = true;
    dispatch.is_reported = true;
    dispatch.is_decided = true;
    listener->in_flight++;

    hop_decided_unit *unit =
        new_unit(name_of(engine, hop_key_number(key, 0), hop_key_number(key, 1)),
                 hop_dispatches_add(&engine->dispatches, dispatch),
                 translate(turn, outcome, index_of_number));
    for (size_t index = 0; index < record->n_branches; index++)
        unit->branches[unit->branch_count++] = (hop_decided_branch){
            .database = hop_assembly_database(engine->assembly, record->branches[index]->database),
            .number = record->branches[index]->number,
            .may_have_committed = true};
    hop_coordinator_add(engine->coordinator, unit);
}

static void fail_orphans(hop_turn *turn, const hop_listener *listener) {
    hop_slot slot = {0};
    for (hop_message *message;
         (message = hop_queue_next_locked(listener->queue, turn->transaction, 0, &slot)) != NULL;
         slot.position++)
        if (hop_dispatches_token_of(&turn->engine->dispatches, message->id_number) == 0)
            hop_settle_for_good(turn, listener, slot, message, TWOHOP__REASON__DECODE,
                                "its commit record is damaged, and its sends are lost. Its rows "
                                "may have been committed: look before you resubmit it");
}

void hop_decisions_resume(hop_turn *turn) {
    hop_store_key key = hop_key_alone(HOP_KEY_COMMIT);
    for (const hop_commit_record *record;
         (record = hop_commit_record_next(turn->transaction, &key)) != NULL;) {
        const hop_outcome *outcome = hop_commit_record_outcome(record, turn->arena);
        if (outcome != NULL)
            resume(turn, hop_key_bytes(&key), record, outcome);
        else
            hop_record_remove(turn->transaction, key);
    }
    for (size_t index = 0; index < turn->engine->listener_count; index++) {
        const hop_listener *listener = &turn->engine->listeners[index];
        if (hop_queue_record_of(listener->queue)->locked > listener->decided_count)
            fail_orphans(turn, listener);
    }
}
