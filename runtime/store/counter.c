#include "runtime/store/counter.h"

#include "runtime/store/record.h"
#include "twohop/store.pb-c.h"

uint64_t hop_counter_get(hop_transaction *transaction, hop_counter counter) {
    const Twohop__Store__Counter *record = hop_record_get(
        transaction, HOP_KEY(HOP_KEY_COUNTER, counter), &twohop__store__counter__descriptor);
    return record == NULL ? 0 : record->value;
}

void hop_counter_set(hop_transaction *transaction, hop_counter counter, uint64_t value) {
    Twohop__Store__Counter record = TWOHOP__STORE__COUNTER__INIT;
    record.value = value;
    hop_record_put(transaction, HOP_KEY(HOP_KEY_COUNTER, counter), &record.base);
}

uint64_t hop_counter_add(hop_transaction *transaction, hop_counter counter, int64_t change) {
    uint64_t value = hop_counter_get(transaction, counter);
    value = change < 0 && value < (uint64_t)-change ? 0 : value + (uint64_t)change;
    hop_counter_set(transaction, counter, value);
    return value;
}
