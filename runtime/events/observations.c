#include "runtime/events/observations.h"

#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"
#include "runtime/store/counter.h"
#include "runtime/store/record.h"

/* What the keys and the index take. */
#define ENVELOPE_SIZE 128

const char *hop_observation_kind_name(Twohop__Monitoring__Observation__Kind kind) {
    static const char *const names[] = {
        [HOP_KIND(ENTRY)] = "entry", [HOP_KIND(EXIT)] = "exit", [HOP_KIND(FAILURE)] = "failure"};
    return (size_t)kind < HOP_COUNT(names) ? names[kind] : "unknown";
}

static uint64_t size_of(const hop_observation *observation) {
    return protobuf_c_message_get_packed_size(&observation->base) + ENVELOPE_SIZE;
}

typedef struct {
    hop_store_key keys[2];
    size_t count;
} index_keys;

static hop_store_key traced_key(hop_trace_id trace, uint64_t number) {
    return HOP_KEY(HOP_KEY_TRACED_OBSERVATION, trace.high, trace.low, number);
}

static index_keys index_keys_of(const hop_observation *observation) {
    index_keys index = {0};
    hop_trace_id trace = {0};
    hop_id message = {0};
    if (hop_trace_id_parse(observation->trace, &trace))
        index.keys[index.count++] = traced_key(trace, observation->number);
    if (observation->depth == 1 && hop_id_parse_any(observation->message_id, &message))
        index.keys[index.count++] =
            traced_key(hop_trace_of(message, (hop_bytes){0}).id, observation->number);
    return index;
}

hop_observation *hop_observations_get(hop_transaction *transaction, uint64_t number) {
    hop_observation *observation = hop_record_get(transaction, HOP_KEY(HOP_KEY_OBSERVATION, number),
                                                  &twohop__monitoring__observation__descriptor);
    if (observation != NULL)
        observation->number = number;
    return observation;
}

static const hop_observation *oldest(hop_transaction *transaction) {
    return hop_observations_get(transaction,
                                hop_index_next(transaction, HOP_KEY(HOP_KEY_OBSERVATION, 0)));
}

/* Returns how much is left of `kept_size`. */
static uint64_t remove_oldest(hop_transaction *transaction, uint64_t kept_size) {
    const hop_observation *observation = oldest(transaction);
    if (observation == NULL)
        return 0;
    index_keys index = index_keys_of(observation);
    for (size_t each = 0; each < index.count; each++)
        hop_record_remove(transaction, index.keys[each]);
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_OBSERVATION, observation->number));
    return kept_size - hop_min(kept_size, size_of(observation));
}

static void put(hop_transaction *transaction, const hop_observation *observation) {
    hop_record_put(transaction, HOP_KEY(HOP_KEY_OBSERVATION, observation->number),
                   &observation->base);
    index_keys index = index_keys_of(observation);
    for (size_t each = 0; each < index.count; each++)
        hop_record_put_bytes(transaction, index.keys[each], (hop_bytes){0});
}

void hop_observations_add(hop_transaction *transaction, hop_observation *const *observations,
                          size_t count, uint64_t tick, uint64_t max_size) {
    uint64_t number = hop_counter_get(transaction, HOP_COUNTER_OBSERVATIONS);
    uint64_t size = hop_counter_get(transaction, HOP_COUNTER_OBSERVED_SIZE);
    /* After the limit has been lowered, the excess goes little by little. */
    uint64_t limit = hop_max(max_size, size - hop_min(size, HOP_MIB));
    for (size_t index = 0; index < count; index++) {
        observations[index]->number = ++number;
        observations[index]->tick = tick;
        put(transaction, observations[index]);
        size += size_of(observations[index]);
    }
    while (size > limit)
        size = remove_oldest(transaction, size);
    hop_counter_set(transaction, HOP_COUNTER_OBSERVATIONS, number);
    hop_counter_set(transaction, HOP_COUNTER_OBSERVED_SIZE, size);
}

uint64_t hop_observations_next_in_trace(hop_transaction *transaction, hop_trace_id trace,
                                        uint64_t from) {
    return hop_index_next(transaction, traced_key(trace, from));
}

uint64_t hop_observations_oldest_tick(hop_transaction *transaction) {
    const hop_observation *observation = oldest(transaction);
    return observation == NULL ? HOP_NEVER : observation->tick;
}

void hop_observations_expire_oldest(hop_transaction *transaction) {
    uint64_t size = hop_counter_get(transaction, HOP_COUNTER_OBSERVED_SIZE);
    hop_counter_set(transaction, HOP_COUNTER_OBSERVED_SIZE, remove_oldest(transaction, size));
}
