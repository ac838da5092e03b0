#include "runtime/instances/instance.h"

#include "runtime/store/counter.h"
#include "runtime/store/record.h"

#define LARGEST_INLINE_STATE 1024

hop_instance *hop_instance_new(hop_transaction *transaction, hop_moment now) {
    hop_instance *instance =
        hop_arena_message(hop_transaction_arena(transaction), &twohop__store__instance__descriptor);
    instance->number = hop_counter_add(transaction, HOP_COUNTER_INSTANCES, 1);
    instance->started_at_ms = now.wall_ms;
    return instance;
}

bool hop_instance_state(hop_transaction *transaction, const hop_instance *instance,
                        hop_bytes *state) {
    *state = hop_bytes_of_field(instance->state);
    return !instance->state_is_apart ||
           (hop_record_get_bytes(transaction, HOP_KEY(HOP_KEY_STATE, instance->number), state) &&
            state->size > 0);
}

void hop_instance_set_state(hop_transaction *transaction, hop_instance *instance, hop_bytes state) {
    hop_store_key key = HOP_KEY(HOP_KEY_STATE, instance->number);
    bool is_apart = state.size > LARGEST_INLINE_STATE;
    if (is_apart)
        hop_record_put_bytes(transaction, key, state);
    else if (instance->state_is_apart)
        hop_record_remove(transaction, key);
    instance->state_is_apart = is_apart;
    instance->state = hop_field_of_bytes(is_apart ? (hop_bytes){0} : state);
}

hop_phase hop_instance_phase(const hop_instance *instance) {
    static const hop_phase phases[] = {
        [HOP_STANDING(RUNNING)] = HOP_PHASE_NONE,
        [HOP_STANDING(IN_BREAKPOINT)] = HOP_PHASE_IN_BREAKPOINT,
        [HOP_STANDING(SUSPENDED)] = HOP_PHASE_SUSPENDED,
        [HOP_STANDING(NOT_RESUMABLE)] = HOP_PHASE_NOT_RESUMABLE,
        [HOP_STANDING(ZOMBIE)] = HOP_PHASE_ZOMBIE,
        [HOP_STANDING(COMPLETED)] = HOP_PHASE_COMPLETED,
        [HOP_STANDING(TERMINATED)] = HOP_PHASE_TERMINATED,
    };
    if (instance->pending != HOP_PENDING(NOTHING))
        return instance->pending == HOP_PENDING(SUSPEND) ? HOP_PHASE_PENDING_SUSPEND
                                                         : HOP_PHASE_PENDING_TERMINATE;
    return (size_t)instance->standing < HOP_COUNT(phases) ? phases[instance->standing]
                                                          : HOP_PHASE_NOT_RESUMABLE;
}
