#include "runtime/destinations/sightings.h"

#include "runtime/base/bounds.h"
#include "runtime/destinations/requests.h"
#include "runtime/store/record.h"

#include <stdlib.h>

#define HOUR_MS (UINT64_C(3600) * 1000)
#define WEEK_MS (HOUR_MS * 24 * 7)
#define SWEEP_STEP 1024
#define NUMBERS_PER_ENTRY 3

static hop_store_key key_of(hop_imprint imprint) {
    return HOP_KEY(HOP_KEY_SIGHTING, imprint.high, imprint.low);
}

hop_sighting *hop_sighting_find(hop_transaction *transaction, hop_imprint imprint) {
    return hop_record_get(transaction, key_of(imprint), &twohop__store__sighting__descriptor);
}

void hop_sighting_save(hop_transaction *transaction, hop_imprint imprint,
                       const hop_sighting *sighting) {
    hop_record_put(transaction, key_of(imprint), &sighting->base);
}

void hop_sighting_forget(hop_transaction *transaction, hop_imprint imprint) {
    hop_record_remove(transaction, key_of(imprint));
}

/* A message that another engine holds is back within the hour. Age alone proves nothing, as a
 * module may stand still for weeks; but a queue that stays stopped must not let the store fill. */
static bool has_lapsed(const hop_sighting *sighting, hop_sighting_times times) {
    uint64_t age_ms = times.now_tick - hop_min(times.now_tick, sighting->tick);
    uint64_t gone_tick =
        sighting->kind == HOP_SIGHTING(RECOVERED) ? times.cleared_tick : times.passed_tick;
    if (sighting->kind == HOP_SIGHTING(FLAWED) || sighting->tick + HOUR_MS < gone_tick)
        return age_ms >= HOUR_MS;
    return hop_min(age_ms, times.now_tick - times.start_tick) >= WEEK_MS;
}

bool hop_sightings_sweep(hop_transaction *transaction, hop_imprint *from,
                         hop_sighting_times times) {
    for (size_t step = 0; step < SWEEP_STEP; step++) {
        hop_store_key key = key_of(*from);
        const hop_sighting *sighting =
            hop_record_seek(transaction, &key, 0, &twohop__store__sighting__descriptor);
        if (sighting == NULL)
            return false;
        *from = (hop_imprint){hop_key_number(hop_key_bytes(&key), 0),
                              hop_key_number(hop_key_bytes(&key), 1) + 1};
        if (!has_lapsed(sighting, times))
            continue;
        if (sighting->message != NULL)
            hop_requests_release(transaction, sighting->message->id_number);
        hop_record_remove(transaction, key);
    }
    return true;
}

/* ---- The journal */

void hop_journal_note_begun(hop_journal_page *page, hop_imprint imprint, uint64_t id_number,
                            hop_arena *arena) {
    const uint64_t entry[NUMBERS_PER_ENTRY] = {imprint.high, imprint.low, id_number};
    for (size_t index = 0; index < NUMBERS_PER_ENTRY; index++)
        HOP_PUSH(arena, page->numbers, page->count, entry[index]);
}

void hop_journal_note_taken(hop_journal_page *page, hop_imprint imprint, hop_arena *arena) {
    hop_journal_note_begun(page, imprint, 0, arena);
}

static void trim(hop_queue *queue, hop_transaction *transaction, uint64_t window) {
    hop_queue_record *record = hop_queue_amend(queue);
    hop_store_key key = HOP_KEY(HOP_KEY_JOURNAL, record->number, record->journal_start + 1);
    while (hop_record_seek_key(transaction, &key, 1)) {
        uint64_t page_end = hop_key_number(hop_key_bytes(&key), 1);
        if (page_end + window > record->journal_end)
            return;
        hop_record_remove(transaction, key);
        record->journal_start = page_end;
    }
}

void hop_journal_write(hop_queue *queue, hop_transaction *transaction, hop_journal_page *page,
                       uint32_t run, uint64_t window) {
    if (page->count == 0)
        return;
    Twohop__Store__JournalPage stored = TWOHOP__STORE__JOURNAL_PAGE__INIT;
    stored.id_run = run;
    stored.entries = page->numbers;
    stored.n_entries = page->count;
    hop_queue_record *record = hop_queue_amend(queue);
    record->journal_end += page->count / NUMBERS_PER_ENTRY;
    hop_record_put(transaction, HOP_KEY(HOP_KEY_JOURNAL, record->number, record->journal_end),
                   &stored.base);
    *page = (hop_journal_page){0};
    /* Pages go a few at a time, so that most turns need not look for them. */
    if (record->journal_end - record->journal_start > window + window / 8)
        trim(queue, transaction, window);
}

typedef struct {
    hop_imprint imprint;
    size_t order;
    hop_id id; /* Its number is 0 if the message has been taken. */
} journal_entry;

static journal_entry *read_entries(const hop_queue *queue, hop_transaction *transaction,
                                   uint64_t from, size_t *count) {
    const hop_queue_record *record = hop_queue_record_of(queue);
    journal_entry *entries = NULL;
    while (from < record->journal_end) {
        hop_store_key key = HOP_KEY(HOP_KEY_JOURNAL, record->number, from + 1);
        const Twohop__Store__JournalPage *page =
            hop_record_seek(transaction, &key, 1, &twohop__store__journal_page__descriptor);
        if (page == NULL)
            break;
        for (size_t at = 0; at + NUMBERS_PER_ENTRY <= page->n_entries; at += NUMBERS_PER_ENTRY) {
            const uint64_t *numbers = page->entries + at;
            journal_entry entry = {{numbers[0], numbers[1]}, *count, {page->id_run, numbers[2]}};
            HOP_PUSH(hop_transaction_arena(transaction), entries, *count, entry);
        }
        from = hop_key_number(hop_key_bytes(&key), 1);
    }
    return entries;
}

static bool is_taken_by_id(const journal_entry *entry) {
    return entry->id.number == 0 && entry->imprint.high != 0;
}

static int compare_numbers(uint64_t left, uint64_t right) {
    return (left > right) - (left < right);
}

static int compare_imprints(hop_imprint left, hop_imprint right) {
    int order = compare_numbers(left.high, right.high);
    return order != 0 ? order : compare_numbers(left.low, right.low);
}

static int compare_entries(const void *left, const void *right) {
    const journal_entry *first = left;
    const journal_entry *second = right;
    int order = compare_imprints(first->imprint, second->imprint);
    return order != 0 ? order : compare_numbers(first->order, second->order);
}

/* A sighting that is there already knows more: how the delivery has failed. */
static void index_begun(hop_transaction *transaction, const journal_entry *entry, uint64_t tick) {
    if (hop_sighting_find(transaction, entry->imprint) != NULL)
        return;
    hop_message message = TWOHOP__STORE__MESSAGE__INIT;
    message.id_run = entry->id.run;
    message.id_number = entry->id.number;
    message.interrupted = true;
    hop_sighting sighting = TWOHOP__STORE__SIGHTING__INIT;
    sighting.kind = HOP_SIGHTING(UNFINISHED);
    sighting.tick = tick;
    sighting.message = &message;
    hop_sighting_save(transaction, entry->imprint, &sighting);
}

void hop_journal_index(hop_queue *queue, hop_transaction *transaction, uint64_t tick) {
    size_t count = 0;
    journal_entry *entries =
        read_entries(queue, transaction, hop_queue_record_of(queue)->journal_indexed, &count);
    if (count == 0)
        return;
    hop_queue_amend(queue)->journal_indexed = hop_queue_record_of(queue)->journal_end;
    qsort(entries, count, sizeof *entries, compare_entries);

    hop_sighting taken = TWOHOP__STORE__SIGHTING__INIT;
    taken.kind = HOP_SIGHTING(TAKEN);
    taken.tick = tick;
    for (const journal_entry *entry = entries; entry < entries + count; entry++) {
        if (entry + 1 < entries + count && compare_imprints(entry->imprint, entry[1].imprint) == 0)
            continue; /* The last entry of a message says how it stands. */
        if (entry->id.number != 0)
            index_begun(transaction, entry, tick);
        else if (is_taken_by_id(entry))
            hop_sighting_save(transaction, entry->imprint, &taken);
    }
}

const hop_imprint *hop_journal_list_taken(const hop_queue *queue, hop_transaction *transaction,
                                          size_t *count) {
    size_t entry_count = 0;
    const journal_entry *entries =
        read_entries(queue, transaction, hop_queue_record_of(queue)->journal_start, &entry_count);
    hop_imprint *imprints = NULL;
    *count = 0;
    for (size_t index = 0; index < entry_count; index++)
        if (is_taken_by_id(&entries[index]))
            HOP_PUSH(hop_transaction_arena(transaction), imprints, *count, entries[index].imprint);
    return imprints;
}

void hop_journal_close(hop_queue *queue, hop_transaction *transaction, uint64_t tick) {
    if (hop_queue_record_of(queue)->journal_start == hop_queue_record_of(queue)->journal_end)
        return;
    hop_journal_index(queue, transaction, tick);
    trim(queue, transaction, 0);
}
