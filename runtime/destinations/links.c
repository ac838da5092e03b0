#include "runtime/destinations/links.h"

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/store/record.h"

#define ERRORS_KEPT 4

static hop_store_key link_key(const hop_queue *queue) {
    return HOP_KEY(HOP_KEY_LINK, hop_queue_record_of(queue)->number);
}

uint64_t hop_link_id(const hop_queue *queue, hop_transaction *transaction) {
    const Twohop__Store__Link *record =
        hop_record_get(transaction, link_key(queue), &twohop__store__link__descriptor);
    return record == NULL ? 0 : record->id;
}

void hop_link_set_id(const hop_queue *queue, hop_transaction *transaction, uint64_t link) {
    Twohop__Store__Link record = TWOHOP__STORE__LINK__INIT;
    record.id = link;
    hop_record_put(transaction, link_key(queue), &record.base);
}

void hop_link_inherit(hop_queue *heir, const hop_queue *former, hop_transaction *transaction) {
    uint64_t link = hop_link_id(former, transaction);
    if (link == 0 || hop_link_id(heir, transaction) != 0)
        return;
    hop_link_set_id(heir, transaction, link);
    hop_queue_amend(heir)->last_link_number = hop_queue_record_of(former)->last_link_number;
}

bool hop_link_awaits(hop_transaction *transaction, uint64_t link, const hop_message *message) {
    hop_store_key key =
        HOP_KEY(HOP_KEY_TRANSMITTED, link, message->link_number, message->id_number);
    return message->link_number != 0 && hop_record_seek_key(transaction, &key, 3);
}

void hop_link_number(hop_queue *queue, hop_transaction *transaction, uint64_t link, hop_slot slot,
                     hop_message *message) {
    if (hop_link_awaits(transaction, link, message))
        return;
    message->link_number = ++hop_queue_amend(queue)->last_link_number;
    hop_queue_rewrite(queue, transaction, slot, message);
    hop_record_put_bytes(
        transaction, HOP_KEY(HOP_KEY_TRANSMITTED, link, message->link_number, message->id_number),
        (hop_bytes){0});
}

uint64_t hop_link_floor(hop_transaction *transaction, uint64_t link) {
    hop_store_key key = HOP_KEY(HOP_KEY_TRANSMITTED, link, 0, 0);
    return hop_record_seek_key(transaction, &key, 1) ? hop_key_number(hop_key_bytes(&key), 1) : 0;
}

void hop_link_settle(hop_transaction *transaction, uint64_t link, uint64_t number,
                     uint64_t id_number) {
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_TRANSMITTED, link, number, id_number));
}

void hop_link_clear(hop_transaction *transaction, uint64_t link) {
    hop_store_key key = HOP_KEY(HOP_KEY_TRANSMITTED, link, 0, 0);
    while (hop_record_seek_key(transaction, &key, 1))
        hop_record_remove(transaction, key);
}

hop_linked *hop_linked_load(hop_transaction *transaction, uint64_t link, uint64_t floor) {
    hop_arena *arena = hop_transaction_arena(transaction);
    hop_linked *linked = hop_arena_message(arena, &twohop__store__linked__descriptor);
    const hop_linked *stored = hop_record_get(transaction, HOP_KEY(HOP_KEY_LINKED, link),
                                              &twohop__store__linked__descriptor);
    linked->floor = hop_max(floor, stored == NULL ? 0 : stored->floor);
    for (size_t index = 0; stored != NULL && index < stored->n_verdicts; index++)
        if (stored->verdicts[index]->last >= linked->floor)
            HOP_PUSH(arena, linked->verdicts, linked->n_verdicts, stored->verdicts[index]);
    return linked;
}

void hop_linked_save(hop_transaction *transaction, uint64_t link, const hop_linked *linked) {
    hop_arena *arena = hop_transaction_arena(transaction);
    hop_linked kept = *linked;
    kept.verdicts = HOP_NEW_ARRAY(arena, hop_verdict *, linked->n_verdicts);
    for (size_t index = 0; index < linked->n_verdicts; index++) {
        kept.verdicts[index] = HOP_NEW(arena, hop_verdict);
        *kept.verdicts[index] = *linked->verdicts[index];
        if (index + ERRORS_KEPT < linked->n_verdicts)
            kept.verdicts[index]->error = "";
    }
    hop_record_put(transaction, HOP_KEY(HOP_KEY_LINKED, link), &kept.base);
}

void hop_linked_add(hop_linked *linked, uint64_t number, Twohop__Wire__Verdict__Kind kind,
                    const char *error, hop_arena *arena) {
    hop_verdict *latest = linked->n_verdicts == 0 ? NULL : linked->verdicts[linked->n_verdicts - 1];
    if (latest != NULL && latest->last < number && number - latest->last == 1 &&
        latest->kind == kind && hop_text_equals(latest->error, error)) {
        latest->last = number;
        return;
    }
    hop_verdict *verdict = hop_arena_message(arena, &twohop__wire__verdict__descriptor);
    verdict->first = number;
    verdict->last = number;
    verdict->kind = kind;
    verdict->error = hop_text_keep(arena, error);
    HOP_PUSH(arena, linked->verdicts, linked->n_verdicts, verdict);
}

const hop_verdict *hop_verdict_of(hop_verdict *const *verdicts, size_t count, uint64_t number) {
    for (size_t index = 0; index < count; index++)
        if (verdicts[index]->first <= number && number <= verdicts[index]->last)
            return verdicts[index];
    return NULL;
}
