#include "runtime/instances/line.h"

#include "runtime/store/record.h"

#include <endian.h>
#include <sodium.h>

static uint64_t space_of(const hop_queue *queue) {
    return hop_queue_record_of(queue)->line_space;
}

hop_line_id hop_line_id_of(const hop_queue *queue, const char *key) {
    uint64_t secret[2] = {htole64(space_of(queue))};
    uint64_t hash[2];
    crypto_shorthash_siphashx24((uint8_t *)hash, (const uint8_t *)key, strlen(key),
                                (const uint8_t *)secret);
    return (hop_line_id){le64toh(hash[0]), le64toh(hash[1])};
}

static hop_store_key key_of(hop_key_kind kind, const hop_queue *queue, hop_line_id id) {
    return HOP_KEY(kind, space_of(queue), id.high, id.low);
}

static hop_line_marks marks_of(const Twohop__Store__Line *record) {
    const hop_instance *instance = record->instance;
    return (hop_line_marks){
        .is_stored = record->has_front || record->holder != 0 || instance != NULL ||
                     record->clearing != NULL || record->is_unsure,
        .has_instance = instance != NULL,
        .is_stopped = instance != NULL && instance->standing != HOP_STANDING(RUNNING),
        .is_pending = instance != NULL && instance->pending != HOP_PENDING(NOTHING),
        .is_clearing = record->clearing != NULL,
        .holder = record->holder};
}

/* Starting afresh would run the next message against a state that is gone. */
static void replace_stand_in(hop_line *line) {
    Twohop__Store__Line *record = line->record;
    line->saved.is_stored = true;
    line->saved.has_instance = *hop_queue_record_of(line->queue)->state_type != '\0';
    if (line->saved.has_instance) {
        record->instance = hop_instance_new(line->transaction, (hop_moment){0});
        record->instance->standing = HOP_STANDING(NOT_RESUMABLE);
        record->instance->error =
            hop_describe_stand_in(record->damaged_record, hop_transaction_arena(line->transaction));
    }
    record->is_unsure = true;
    record->damaged_record = "";
    hop_line_save(line);
}

/* Operators name an instance by its key, which a damaged record has lost. */
static void recover_key(hop_line *line) {
    const hop_message *waiting = hop_line_waiting(line, 0).message;
    if (waiting != NULL)
        line->record->key = waiting->key;
}

hop_line hop_line_open_by_id(hop_queue *queue, hop_transaction *transaction, hop_line_id id) {
    const ProtobufCMessageDescriptor *type = &twohop__store__line__descriptor;
    hop_line line = {.queue = queue,
                     .transaction = transaction,
                     .id = id,
                     .record = hop_record_get(transaction, key_of(HOP_KEY_LINE, queue, id), type)};
    if (line.record == NULL)
        line.record = hop_arena_message(hop_transaction_arena(transaction), type);
    line.saved = marks_of(line.record);
    if (*line.record->damaged_record != '\0')
        replace_stand_in(&line);
    if (line.record->instance != NULL && *line.record->key == '\0')
        recover_key(&line);
    return line;
}

hop_line hop_line_open(hop_queue *queue, hop_transaction *transaction, const char *key) {
    hop_line line = hop_line_open_by_id(queue, transaction, hop_line_id_of(queue, key));
    line.record->key = (char *)key;
    return line;
}

static bool open_first(hop_store_key key, hop_queue *queue, hop_transaction *transaction,
                       hop_line *line) {
    if (!hop_record_seek_key(transaction, &key, 1))
        return false;
    hop_bytes found = hop_key_bytes(&key);
    *line = hop_line_open_by_id(queue, transaction,
                                (hop_line_id){hop_key_number(found, 1), hop_key_number(found, 2)});
    return true;
}

bool hop_line_next(hop_queue *queue, hop_transaction *transaction, hop_line_id from,
                   hop_line *line) {
    return open_first(key_of(HOP_KEY_LINE, queue, from), queue, transaction, line);
}

bool hop_line_next_pending(hop_queue *queue, hop_transaction *transaction, hop_line_id after,
                           hop_line *line) {
    hop_line_id from = {after.high + (after.low == UINT64_MAX), after.low + 1};
    if (!open_first(key_of(HOP_KEY_PENDING, queue, from), queue, transaction, line))
        return false;
    line->saved.is_pending = true; /* Whatever its record says, so that saving removes the entry. */
    return true;
}

bool hop_line_first_clearing(hop_queue *queue, hop_transaction *transaction, hop_line *line) {
    if (hop_queue_record_of(queue)->clearings == 0)
        return false;
    if (!open_first(key_of(HOP_KEY_CLEARING, queue, (hop_line_id){0}), queue, transaction, line)) {
        hop_queue_amend(queue)->clearings = 0; /* Damage has left it wrong. */
        return false;
    }
    line->saved.is_clearing = true; /* Likewise. */
    return true;
}

/* An index tells, since a damaged event knows neither its destination nor its key. */
bool hop_line_held_by(const hop_directory *directory, hop_transaction *transaction,
                      uint64_t id_number, hop_line *line) {
    hop_bytes key = {0};
    if (!hop_record_get_bytes(transaction, HOP_KEY(HOP_KEY_HOLDER, id_number), &key) ||
        key.size == 0)
        return false;
    for (size_t index = 0; index < directory->count; index++) {
        if (space_of(directory->queues[index]) != hop_key_number(key, 0))
            continue;
        *line = hop_line_open_by_id(directory->queues[index], transaction,
                                    (hop_line_id){hop_key_number(key, 1), hop_key_number(key, 2)});
        if (line->record->is_unsure && !line->record->has_front) {
            line->record->holder = id_number;
            line->saved.holder = id_number;
        }
        return line->record->holder == id_number;
    }
    return false;
}

static void update_index(const hop_line *line, hop_key_kind kind, bool before, bool after) {
    if (after && !before)
        hop_record_put_bytes(line->transaction, key_of(kind, line->queue, line->id),
                             (hop_bytes){0});
    if (before && !after)
        hop_record_remove(line->transaction, key_of(kind, line->queue, line->id));
}

/* After damage a count may be too low. */
static void recount(uint64_t *count, bool before, bool after) {
    *count += after;
    *count -= before && *count > 0;
}

void hop_line_save(hop_line *line) {
    hop_line_marks before = line->saved;
    hop_line_marks after = marks_of(line->record);
    hop_store_key key = key_of(HOP_KEY_LINE, line->queue, line->id);
    if (after.is_stored)
        hop_record_put(line->transaction, key, &line->record->base);
    else if (before.is_stored)
        hop_record_remove(line->transaction, key);

    update_index(line, HOP_KEY_PENDING, before.is_pending, after.is_pending);
    update_index(line, HOP_KEY_CLEARING, before.is_clearing, after.is_clearing);
    if (before.holder != 0 && before.holder != after.holder)
        hop_record_remove(line->transaction, HOP_KEY(HOP_KEY_HOLDER, before.holder));
    if (after.holder != 0 && after.holder != before.holder)
        hop_record_put_bytes(line->transaction, HOP_KEY(HOP_KEY_HOLDER, after.holder),
                             hop_key_bytes(&key));

    hop_queue_record *counts = hop_queue_amend(line->queue);
    recount(&counts->lines, before.is_stored, after.is_stored);
    recount(&counts->instances, before.has_instance, after.has_instance);
    recount(&counts->stopped_instances, before.is_stopped, after.is_stopped);
    recount(&counts->clearings, before.is_clearing, after.is_clearing);
    line->saved = after;
}

hop_lined hop_line_front(hop_line *line) {
    Twohop__Store__Line *record = line->record;
    hop_message *message =
        record->has_front ? hop_queue_at(line->queue, line->transaction, record->front) : NULL;
    record->has_front = message != NULL && hop_message_is_in_line(message);
    return (hop_lined){record->has_front ? message : NULL, record->front};
}

/* Starting messages have a list of their own, so that one is found at once behind any number of
 * others. */
static uint64_t list_tick(const hop_line *line, bool is_of_starters) {
    return HOP_LINED_TICK + line->id.low % (HOP_LINED_TICK / 2) * 2 + is_of_starters;
}

/* Returns HOP_NEVER if the list has none. */
static uint64_t first_in_list(const hop_line *line, uint64_t tick, uint64_t position) {
    bool is_there = hop_queue_record_of(line->queue)->lined > 0 &&
                    hop_queue_find_waiting(line->queue, line->transaction, tick, &position);
    return is_there ? position : HOP_NEVER;
}

static hop_lined read_listed(const hop_line *line, uint64_t tick, uint64_t position) {
    if (position == HOP_NEVER)
        return (hop_lined){0};
    hop_slot slot = {.position = position, .retry_tick = tick};
    hop_message *message = hop_queue_read(line->queue, line->transaction, slot);
    if (message != NULL)
        hop_queue_place_stand_in(line->queue, line->transaction, slot, message);
    return (hop_lined){message, position};
}

hop_lined hop_line_waiting(const hop_line *line, uint64_t position) {
    uint64_t plain = first_in_list(line, list_tick(line, false), position);
    uint64_t starter = first_in_list(line, list_tick(line, true), position);
    return read_listed(line, list_tick(line, starter < plain), starter < plain ? starter : plain);
}

hop_lined hop_line_first_starter(const hop_line *line) {
    uint64_t tick = list_tick(line, true);
    return read_listed(line, tick, first_in_list(line, tick, 0));
}

void hop_line_hold_back(const hop_line *line, hop_lined lined) {
    hop_queue_refile(line->queue, line->transaction, lined.position, lined.message,
                     list_tick(line, lined.message->starts));
}

void hop_line_call_up(hop_line *line, hop_lined lined, uint64_t tick) {
    line->record->has_front = true;
    line->record->front = lined.position;
    hop_queue_refile(line->queue, line->transaction, lined.position, lined.message, tick);
}
