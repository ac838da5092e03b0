#include "runtime/destinations/producers.h"

#include "runtime/store/counter.h"
#include "runtime/store/record.h"

#define SWEEP_STEP 1024

hop_id hop_producers_add(hop_transaction *transaction, uint32_t run, uint64_t tick) {
    hop_id id = {.run = run, .number = hop_counter_add(transaction, HOP_COUNTER_PRODUCERS, 1)};
    hop_producer producer = TWOHOP__STORE__PRODUCER__INIT;
    producer.id_run = run;
    hop_producers_save(transaction, id, &producer, tick);
    return id;
}

hop_producer *hop_producers_find(hop_transaction *transaction, hop_id id) {
    hop_producer *producer = hop_record_get(transaction, HOP_KEY(HOP_KEY_PRODUCER, id.number),
                                            &twohop__store__producer__descriptor);
    return producer != NULL && producer->id_run == id.run && producer->seen_tick != 0 ? producer
                                                                                      : NULL;
}

void hop_producers_save(hop_transaction *transaction, hop_id id, hop_producer *producer,
                        uint64_t tick) {
    producer->seen_tick = tick;
    hop_record_put(transaction, HOP_KEY(HOP_KEY_PRODUCER, id.number), &producer->base);
}

void hop_producers_forget(hop_transaction *transaction, hop_id id) {
    if (hop_producers_find(transaction, id) != NULL)
        hop_record_remove(transaction, HOP_KEY(HOP_KEY_PRODUCER, id.number));
}

uint64_t hop_producers_sweep(hop_transaction *transaction, uint64_t from, uint64_t tick) {
    for (size_t count = 0; count < SWEEP_STEP; count++) {
        hop_store_key key = HOP_KEY(HOP_KEY_PRODUCER, from);
        const hop_producer *producer =
            hop_record_seek(transaction, &key, 0, &twohop__store__producer__descriptor);
        if (producer == NULL)
            return 0;
        if (producer->seen_tick + HOP_PRODUCER_LIFETIME_MS <= tick)
            hop_record_remove(transaction, key);
        from = hop_key_number(hop_key_bytes(&key), 0) + 1;
    }
    return from;
}
