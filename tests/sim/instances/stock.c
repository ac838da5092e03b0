#include "tests/sim/instances/stock.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/store/key.h"
#include "runtime/store/seal.h"

typedef struct {
    sim_stock *stock;
    sim_roster *roster;
    hop_transaction *transaction;
} reading;

/* The id comes first, since a call of `on_unknown` may have another payload. */
sim_item *stock_identify(const sim_roster *roster, uint64_t id_number, hop_bytes payload,
                         hop_arena *arena) {
    for (size_t tag = roster->item_count; tag-- > 1;)
        if (roster->items[tag]->id.number == id_number)
            return roster->items[tag];
    sim_tag tag = sim_tag_of(payload, arena);
    return roster->items[tag < roster->item_count ? tag : 0];
}

static hop_bytes without_seal(hop_bytes value) {
    return hop_bytes_at(value.data, value.size - HOP_SEAL_SIZE);
}

static void *unpack(const reading *self, const ProtobufCMessageDescriptor *type, hop_entry entry) {
    return hop_arena_unpack(&self->stock->arena, type, without_seal(entry.value));
}

static hop_bytes read_apart(const reading *self, hop_store_key key) {
    hop_bytes value = {0};
    return hop_transaction_get(self->transaction, hop_key_bytes(&key), &value)
               ? hop_arena_copy(&self->stock->arena, without_seal(value))
               : value;
}

static void add_whereabouts(const reading *self, sim_whereabouts found) {
    const Twohop__Store__Message *message = found.message;
    hop_bytes payload = message->payload_is_apart
                            ? read_apart(self, HOP_KEY(HOP_KEY_PAYLOAD, message->id_number))
                            : hop_bytes_of_field(message->payload);
    sim_item *item = stock_identify(self->roster, message->id_number, payload, &self->stock->arena);
    sim_require(self->roster->journal, self->stock->whereabouts[item->tag].message == NULL,
                "m%" PRIu32 " is stored twice", item->tag);
    item->id = (hop_id){message->id_run, message->id_number};
    self->stock->whereabouts[item->tag] = found;
}

static void read_message(const reading *self, hop_entry entry) {
    const Twohop__Store__Message *message =
        unpack(self, &twohop__store__message__descriptor, entry);
    sim_fate fate = message->lined_tick == 0 ? SIM_ARRIVING : SIM_LINED;
    add_whereabouts(self,
                    (sim_whereabouts){.fate = *entry.key.data == HOP_KEY_LEFTOVER ? SIM_KEPT : fate,
                                      .message = message,
                                      .place = hop_key_number(entry.key, 0),
                                      .position = hop_key_number(entry.key, 1)});
}

static void read_event(const reading *self, hop_entry entry) {
    const Twohop__Store__FailedEvent *event =
        unpack(self, &twohop__store__failed_event__descriptor, entry);
    if (event->state == TWOHOP__REMEDY__STATE__OPEN)
        add_whereabouts(self, (sim_whereabouts){.fate = SIM_EVENT,
                                                .message = event->message,
                                                .reason = event->reason});
}

static void add_instance(const reading *self, const char *key,
                         const Twohop__Store__Instance *record) {
    sim_stock *stock = self->stock;
    sim_stocked_instance found = {key, record, hop_bytes_of_field(record->state)};
    if (record->state_is_apart)
        found.state = read_apart(self, HOP_KEY(HOP_KEY_STATE, record->number));
    HOP_PUSH(&stock->arena, stock->instances, stock->instance_count, found);
}

static void read_record(const reading *self, hop_entry entry) {
    uint8_t kind = *entry.key.data;
    self->stock->record_count += kind >= HOP_KEY_EVENT;
    if (kind == HOP_KEY_QUEUED || kind == HOP_KEY_SCHEDULED || kind == HOP_KEY_LEFTOVER) {
        read_message(self, entry);
    } else if (kind == HOP_KEY_EVENT) {
        read_event(self, entry);
    } else if (kind == HOP_KEY_LINE) {
        const Twohop__Store__Line *line = unpack(self, &twohop__store__line__descriptor, entry);
        if (line->instance != NULL)
            add_instance(self, line->key, line->instance);
    } else if (kind == HOP_KEY_ZOMBIE || kind == HOP_KEY_ENDED) {
        const Twohop__Store__Instance *ended =
            unpack(self, &twohop__store__instance__descriptor, entry);
        add_instance(self, ended->key, ended);
    }
}

static int compare_instances(const void *first, const void *second) {
    uint64_t left = ((const sim_stocked_instance *)first)->record->number;
    uint64_t right = ((const sim_stocked_instance *)second)->record->number;
    return (left > right) - (left < right);
}

void stock_take(sim_stock *self, hop_store *store, sim_roster *roster) {
    hop_arena_reset(&self->arena);
    *self = (sim_stock){.arena = self->arena, .item_count = roster->item_count};
    self->whereabouts = HOP_NEW_ARRAY(&self->arena, sim_whereabouts, self->item_count);
    reading pass = {self, roster, hop_store_begin(store, &self->arena)};
    for (hop_entry entry; hop_transaction_walk(pass.transaction, &entry);)
        read_record(&pass, entry);
    hop_transaction_roll_back(pass.transaction);
    if (self->instance_count > 0)
        qsort(self->instances, self->instance_count, sizeof *self->instances, compare_instances);
}
