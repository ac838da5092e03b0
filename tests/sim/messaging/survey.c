#include "tests/sim/messaging/survey.h"

#include "runtime/base/headers.h"
#include "runtime/base/text.h"
#include "runtime/destinations/message.h"
#include "runtime/store/seal.h"

#include <stdlib.h>

static hop_bytes without_seal(hop_bytes value) {
    return hop_bytes_at(value.data, value.size - HOP_SEAL_SIZE);
}

sim_find survey_identify(hop_bytes headers, hop_bytes payload, hop_arena *arena) {
    sim_find find = {.origin = hop_headers_find(headers, HOP_ORIGIN_HEADER),
                     .reason = hop_headers_find(headers, HOP_ORIGIN_REASON_HEADER)};
    const char *reply = hop_headers_find(headers, HOP_REPLY_HEADER);
    const char *correlation = hop_headers_find(headers, HOP_CORRELATION_HEADER);
    if (reply != NULL)
        find.role = hop_text_equals(reply, "report") ? SIM_ITS_REPORT : SIM_ITS_REPLY;
    if (find.role != SIM_ITS_REPLY)
        find.tag = sim_tag_of(payload, arena);
    else if (correlation != NULL)
        find.tag = (sim_tag)strtoul(correlation, NULL, 10);
    return find;
}

static sim_find *add_find(sim_survey *self, hop_transaction *transaction, uint64_t place,
                          const Twohop__Store__Message *message) {
    hop_bytes payload = hop_bytes_of_field(message->payload);
    hop_store_key apart = HOP_KEY(HOP_KEY_PAYLOAD, message->id_number);
    if (message->payload_is_apart &&
        hop_transaction_get(transaction, hop_key_bytes(&apart), &payload))
        payload = without_seal(payload);
    sim_find find = survey_identify(hop_bytes_of_field(message->headers), payload, &self->arena);
    find.id = message->id_number;
    find.id_run = message->id_run;
    find.place = (uint32_t)place;
    find.attempts = message->attempts;
    find.is_doomed = message->is_doomed;
    HOP_PUSH(&self->arena, self->finds, self->find_count, find);
    return &self->finds[self->find_count - 1];
}

static void *unpack(sim_survey *self, const ProtobufCMessageDescriptor *type, hop_entry entry) {
    return hop_arena_unpack(&self->arena, type, without_seal(entry.value));
}

static void read_message(sim_survey *self, hop_transaction *transaction, hop_entry entry) {
    const Twohop__Store__Message *message =
        unpack(self, &twohop__store__message__descriptor, entry);
    sim_find *find = add_find(self, transaction, hop_key_number(entry.key, 0), message);
    find->is_queued = entry.key.data[0] == HOP_KEY_QUEUED;
    find->position = find->is_queued ? hop_key_number(entry.key, 1) : 0;
    self->expiring_count += find->is_queued && message->expiry_tick != 0;
}

static void read_event(sim_survey *self, hop_transaction *transaction, hop_entry entry) {
    const Twohop__Store__FailedEvent *event =
        unpack(self, &twohop__store__failed_event__descriptor, entry);
    if (event->state != TWOHOP__REMEDY__STATE__OPEN) {
        self->remnant_count++;
        return;
    }
    sim_find *find = add_find(self, transaction, event->destination, event->message);
    find->is_failed_event = true;
    find->reason = hop_reason_name(event->reason);
}

void survey_take(sim_survey *self, hop_store *store, const hop_assembly *assembly) {
    hop_arena_reset(&self->arena);
    *self = (sim_survey){.arena = self->arena, .assembly = assembly};
    hop_transaction *transaction = hop_store_begin(store, &self->arena);
    for (hop_entry entry; hop_transaction_walk(transaction, &entry);) {
        uint8_t kind = entry.key.data[0];
        if (kind == HOP_KEY_DESTINATION)
            HOP_PUSH(&self->arena, self->places, self->place_count,
                     unpack(self, &twohop__store__destination__descriptor, entry));
        else if (kind == HOP_KEY_QUEUED || kind == HOP_KEY_SCHEDULED)
            read_message(self, transaction, entry);
        else if (kind == HOP_KEY_EVENT)
            read_event(self, transaction, entry);
        else
            self->remnant_count += kind > HOP_KEY_EVENT;
        self->expiry_entry_count += kind == HOP_KEY_EXPIRY;
    }
    hop_transaction_roll_back(transaction);
}

uint32_t survey_named(const sim_survey *self, const char *name) {
    for (size_t index = 0; index < self->place_count; index++)
        if (!self->places[index]->retired && hop_text_equals(self->places[index]->name, name))
            return self->places[index]->number;
    return 0;
}

uint32_t survey_heir(const sim_survey *self, uint32_t number) {
    if (number == 0 || number > self->place_count)
        return 0;
    while (survey_place(self, number)->successor != 0)
        number = survey_place(self, number)->successor;
    return survey_place(self, number)->retired ? 0 : number;
}

const hop_destination_model *survey_model(const sim_survey *self, uint32_t number) {
    const sim_place *place = survey_place(self, number);
    for (size_t index = 0; !place->retired && index < self->assembly->destination_count; index++)
        if (hop_text_equals(self->assembly->destinations[index].name, place->name))
            return &self->assembly->destinations[index];
    return NULL;
}
