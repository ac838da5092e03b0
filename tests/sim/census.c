#include "tests/sim/census.h"

#include "probe.pb-c.h"
#include "runtime/base/headers.h"
#include "runtime/store/record.h"
#include "runtime/store/seal.h"
#include "tests/sim/backups.h"
#include "twohop/store.pb-c.h"

static hop_bytes without_seal(hop_bytes value) {
    return hop_bytes_at(value.data, value.size - HOP_SEAL_SIZE);
}

static const Probe__Job *job_in(hop_bytes payload, hop_arena *arena) {
    static const Probe__Job none = PROBE__JOB__INIT;
    const Probe__Job *job = hop_arena_unpack(arena, &probe__job__descriptor, payload);
    return job == NULL ? &none : job;
}

sim_tag sim_tag_of(hop_bytes payload, hop_arena *arena) {
    return job_in(payload, arena)->count;
}

/* Only what is sent to the link has this header. */
static bool is_copy(hop_bytes headers, sim_outlet outlet) {
    return outlet == SIM_NO_OUTLET && hop_headers_find(headers, "via") != NULL;
}

sim_tag sim_tag_of_delivery(const hop_delivery *delivery, sim_outlet outlet, hop_arena *arena) {
    if (delivery->callback.size == 0)
        return sim_tag_of(delivery->payload, arena) + is_copy(delivery->headers, outlet);
    const Twohop__Callback *callback =
        hop_arena_unpack(arena, &twohop__callback__descriptor, delivery->callback);
    return sim_tag_of(hop_bytes_of_field(callback->context), arena);
}

static const char *name_at(hop_transaction *transaction, uint64_t destination) {
    const Twohop__Store__Destination *record = hop_record_peek(
        transaction, HOP_KEY(HOP_KEY_DESTINATION, destination),
        &twohop__store__destination__descriptor, hop_transaction_arena(transaction));
    return record->name;
}

static sim_sighting sight(hop_transaction *transaction, hop_bytes key, uint64_t destination,
                          const Twohop__Store__Message *message) {
    hop_bytes payload = hop_bytes_of_field(message->payload);
    hop_store_key apart = HOP_KEY(HOP_KEY_PAYLOAD, message->id_number);
    if (message->payload_is_apart &&
        hop_transaction_get(transaction, hop_key_bytes(&apart), &payload))
        payload = without_seal(payload);
    if (message->callback != NULL && message->callback->answer != NULL)
        payload = hop_bytes_of_field(message->callback->context);

    const Probe__Job *job = job_in(payload, hop_transaction_arena(transaction));
    const char *name = name_at(transaction, destination);
    sim_outlet outlet = sim_outlet_of(name);
    sim_sighting sighting = {
        .tag = job->count + is_copy(hop_bytes_of_field(message->headers), outlet),
        .destination = name,
        .outlet = outlet,
        .id = {message->id_run, message->id_number},
        .key.size = key.size,
        .attempts = message->attempts,
        .error = message->n_history == 0 ? "" : message->history[message->n_history - 1]->error,
        .padding_size = job->padding.len,
    };
    memcpy(sighting.key.data, key.data, key.size);
    return sighting;
}

/* Returns false for an entry that is no message, or is a notice. */
static bool sight_entry(hop_transaction *transaction, hop_entry entry, sim_sighting *sighting) {
    hop_arena *arena = hop_transaction_arena(transaction);
    hop_bytes content = without_seal(entry.value);
    uint8_t kind = entry.key.data[0];
    if (kind == HOP_KEY_QUEUED || kind == HOP_KEY_SCHEDULED) {
        const Twohop__Store__Message *message =
            hop_arena_unpack(arena, &twohop__store__message__descriptor, content);
        *sighting = sight(transaction, entry.key, hop_key_number(entry.key, 0), message);
        return message->notice == NULL;
    }
    if (kind != HOP_KEY_EVENT)
        return false;

    const Twohop__Store__FailedEvent *event =
        hop_arena_unpack(arena, &twohop__store__failed_event__descriptor, content);
    *sighting = sight(transaction, entry.key, event->destination, event->message);
    sighting->is_failed_event = true;
    sighting->reason = event->reason;
    return event->state == TWOHOP__REMEDY__STATE__OPEN && event->message->notice == NULL;
}

sim_census sim_take_census(hop_store *store, hop_arena *arena) {
    sim_census census = {0};
    hop_transaction *transaction = hop_store_begin(store, arena);
    for (hop_entry entry; hop_transaction_walk(transaction, &entry);) {
        if (entry.key.data[0] < HOP_KEY_EVENT)
            continue;
        sim_sighting sighting;
        if (sight_entry(transaction, entry, &sighting))
            HOP_PUSH(arena, census.sightings, census.count, sighting);
        else
            census.remnant_count++;
    }
    hop_transaction_roll_back(transaction);
    return census;
}
