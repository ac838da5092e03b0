#include "runtime/engine/turn.h"

#include "runtime/base/bounds.h"
#include "runtime/store/counter.h"

#define FULL_TURN_SIZE (32 * HOP_MIB)

hop_turn hop_turn_begin(hop_engine *engine) {
    hop_arena_reset(&engine->turn_arena);
    return (hop_turn){
        .engine = engine,
        .transaction = hop_store_begin(engine->store, &engine->turn_arena),
        .arena = &engine->turn_arena,
        .now = hop_timeline_now(&engine->timeline),
        .suspect = engine->suspect,
        .batches = engine->batches,
        .retention_tick = engine->retention_tick,
        .branch_tick = engine->branch_tick,
        .levels = hop_arena_copy(&engine->turn_arena, hop_buffer_bytes(&engine->levels)),
    };
}

bool hop_turn_commit(hop_turn *turn, hop_error *error) {
    hop_engine *engine = turn->engine;
    hop_directory_save(&engine->directory, turn->transaction);
    if (turn->last_message_number != 0)
        hop_counter_set(turn->transaction, HOP_COUNTER_MESSAGES, turn->last_message_number);
    if (hop_transaction_has_written(turn->transaction))
        hop_timeline_save(turn->transaction, turn->now);

    bool is_committed = hop_transaction_commit(turn->transaction, error);
    hop_directory_end_transaction(&engine->directory, is_committed);
    engine->turn_number++;
    if (!is_committed)
        return false;

    engine->write_count += hop_transaction_has_written(turn->transaction);
    engine->suspect = turn->suspect;
    engine->batches = turn->batches;
    engine->retention_tick = turn->retention_tick;
    engine->branch_tick = turn->branch_tick;
    hop_buffer_clear(&engine->levels);
    hop_buffer_append(&engine->levels, turn->levels);
    hop_log_remarks(engine, turn->transaction);
    for (size_t index = 0; index < turn->note_count; index++)
        engine->logger.write(engine->logger.self, &turn->notes[index]);
    return true;
}

void hop_log_remarks(const hop_engine *engine, const hop_transaction *committed) {
    hop_remarks remarks = hop_transaction_remarks(committed);
    for (size_t index = 0; index < remarks.count; index++)
        hop_logger_printf(engine->logger, HOP_LEVEL_ERROR, "store", "%s", remarks.texts[index]);
}

hop_id hop_turn_new_id(hop_turn *turn) {
    if (turn->last_message_number == 0)
        turn->last_message_number = hop_counter_get(turn->transaction, HOP_COUNTER_MESSAGES);
    return (hop_id){.run = turn->engine->run, .number = ++turn->last_message_number};
}

void hop_turn_identify(hop_turn *turn, hop_message *message) {
    if (message->id_number != 0)
        return;
    hop_id id = hop_turn_new_id(turn);
    message->id_run = id.run;
    message->id_number = id.number;
}

static void set_terms(const hop_turn *turn, hop_message *message, const hop_parcel *parcel) {
    const hop_terms *terms = parcel->terms;
    hop_terms *kept = hop_terms_copy(terms, turn->arena);
    kept->expires_ms = 0;
    kept->has_expired = false;
    message->terms = hop_terms_if_any(kept);
    if (terms->expires_ms != 0 || terms->has_expired)
        message->expiry_tick = turn->now.tick + terms->expires_ms;
    hop_message_fit(message, parcel->service, turn->arena);
}

hop_message hop_turn_make_message(hop_turn *turn, const hop_parcel *parcel) {
    hop_message message = TWOHOP__STORE__MESSAGE__INIT;
    hop_turn_identify(turn, &message);
    message.operation = (char *)parcel->operation;
    message.sent_at_ms = turn->now.wall_ms;
    if (parcel->headers.size > 0)
        message.headers = hop_field_of_bytes(parcel->headers);
    message.callback = parcel->callback;
    message.notice = parcel->notice;
    message.is_request = parcel->is_request;
    message.level = parcel->level;
    if (parcel->key != NULL) {
        message.key = (char *)parcel->key;
        message.is_bound = true;
        message.instance = parcel->instance;
    }
    if (parcel->terms != NULL)
        set_terms(turn, &message, parcel);
    hop_message_arrive(&message, turn->now.wall_ms);
    hop_message_set_payload(turn->transaction, &message, parcel->payload);
    return message;
}

hop_id hop_turn_send(hop_turn *turn, hop_queue *queue, const hop_parcel *parcel) {
    if (parcel->is_for_nobody) {
        hop_queue_amend(queue)->discarded++;
        return (hop_id){0};
    }
    hop_message message = hop_turn_make_message(turn, parcel);
    if (parcel->delay_ms == 0)
        hop_queue_append(queue, turn->transaction, &message);
    else
        hop_queue_schedule(queue, turn->transaction, &message, turn->now.tick + parcel->delay_ms);
    return hop_message_id_of(&message);
}

char *hop_turn_id_of(const hop_turn *turn, const hop_message *message) {
    hop_id_text id = hop_id_format(hop_message_id_of(message));
    return hop_arena_text(turn->arena, hop_bytes_of_text(id.text));
}

void hop_turn_note(hop_turn *turn, hop_log_line line, const hop_message *message,
                   const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    line.text = hop_arena_vprintf(turn->arena, format, arguments);
    va_end(arguments);
    if (message != NULL)
        line.message_id = hop_turn_id_of(turn, message);
    HOP_PUSH(turn->arena, turn->notes, turn->note_count, line);
}

bool hop_turn_is_full(const hop_turn *turn) {
    /* All that a turn reads passes through its arena. */
    size_t size = turn->arena->used + hop_transaction_written_size(turn->transaction);
    return size >= FULL_TURN_SIZE || hop_transaction_has_failed(turn->transaction);
}
