/* An input replaces one record of a store that has every kind: a byte picks the record, a second
 * says whether the checksum is right, and the rest is its content.
 *
 * With a wrong checksum the engine must carry on and drain the rest. With a right one the
 * content is a lie that it cannot always see through, and it must only not crash or hang. */
#include "runtime/store/seal.h"
#include "tests/fuzz/flow_rig.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/targets.h"

#include <assert.h>

#define HEADER_SIZE 2
#define ROUNDS 6
#define ROUND_MS 2000

typedef struct {
    hop_entry *items;
    size_t count;
} entries;

/* Leaves a failed event, a retry, a delayed message, one that may have begun, and instances. */
static entries fill(rig *module) {
    rig_start(module, NULL);
    rig_serve(module, rig_hello(&module->arena));
    rig_serve(module, rig_batch(&module->arena));
    rig_fail_one(module, TWOHOP__REASON__REJECTED);
    rig_fail_one(module, TWOHOP__REASON__EXCEPTION);
    rig_begin_flow(module);
    rig_add_every_instance(module);
    rig_kill(module);

    entries all = {0};
    hop_transaction *transaction = hop_store_begin(module->store, &module->arena);
    for (hop_entry entry; hop_transaction_walk(transaction, &entry);) {
        hop_entry copy = {hop_arena_copy(&module->arena, entry.key),
                          hop_arena_copy(&module->arena, entry.value)};
        HOP_PUSH(&module->arena, all.items, all.count, copy);
    }
    hop_transaction_roll_back(transaction);
    return all;
}

static void replace(rig *module, hop_bytes key, hop_bytes content, bool is_sealed) {
    uint8_t *value = hop_arena_take(&module->arena, content.size + HOP_SEAL_SIZE);
    memcpy(value, content.data, content.size);
    hop_bytes sealed = hop_seal(key, value, content.size);
    value[content.size] ^= !is_sealed;

    hop_transaction *transaction = hop_store_begin(module->store, &module->arena);
    hop_transaction_put(transaction, key, sealed);
    bool is_committed = hop_transaction_commit(transaction, &(hop_error){0});
    assert(is_committed);
}

/* Returns the number of open events. */
static size_t look_at_events(rig *module) {
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_LIST_EVENTS;
    request.list_events = hop_arena_message(&module->arena, &twohop__admin__list__descriptor);
    request.list_events->search =
        hop_arena_message(&module->arena, &twohop__remedy__search__descriptor);
    request.list_events->search->where = "label = '' OR destination = build OR TRUE";
    rig_admin(module, &request);
    request.list_events->search->where = "";
    const Twohop__Admin__Response *list = rig_admin(module, &request);
    for (size_t index = 0; list != NULL && index < list->events->n_events; index++) {
        request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_SHOW_EVENT;
        request.show_event = hop_arena_message(&module->arena, &twohop__admin__show__descriptor);
        request.show_event->id = list->events->events[index]->id;
        rig_admin(module, &request);
    }
    return list == NULL ? 0 : list->events->n_events;
}

/* Returns whether every destination is empty in the end. */
static bool drain(rig *module) {
    for (size_t round = 0; round < ROUNDS; round++) {
        rig_succeed(module);
        if (round % 2 == 1)
            rig_terminate_instances(module);
        fake_clock_advance(&module->clock, ROUND_MS);
    }
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_GET_STATUS;
    request.get_status = hop_arena_message(&module->arena, &twohop__admin__nothing__descriptor);
    const Twohop__Admin__Response *response = rig_admin(module, &request);
    bool is_drained = response != NULL;
    for (size_t index = 0; is_drained && index < response->status->n_destinations; index++) {
        const Twohop__Admin__Status__Destination *destination =
            response->status->destinations[index];
        is_drained = destination->depth == 0 && destination->retrying == 0;
    }
    return is_drained;
}

static void resubmit_all(rig *module) {
    Twohop__Admin__Start start = TWOHOP__ADMIN__START__INIT;
    start.search = hop_arena_message(&module->arena, &twohop__remedy__search__descriptor);
    start.order = hop_arena_message(&module->arena, &twohop__remedy__order__descriptor);
    start.order->action = TWOHOP__REMEDY__ORDER__ACTION__RESUBMIT;
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_START_BATCH;
    request.start_batch = &start;
    rig_admin(module, &request);
}

static bool run(hop_bytes input) {
    if (input.size < HEADER_SIZE)
        return false;
    rig module = {0};
    entries all = fill(&module);
    assert(all.count > 0 && all.count <= UINT8_MAX);
    bool is_sealed = input.data[1] % 2 == 1;
    replace(&module, all.items[input.data[0] % all.count].key, hop_bytes_after(input, HEADER_SIZE),
            is_sealed);
    bool is_sound = rig_is_sound(&module, &(uint64_t){0});
    assert(is_sealed || !is_sound);

    bool has_carried_on = rig_start(&module, NULL) && drain(&module) && look_at_events(&module) > 0;
    assert(is_sealed || has_carried_on);
    if (module.engine != NULL) {
        resubmit_all(&module);
        drain(&module);
    }
    rig_free(&module);
    return is_sound;
}

/* The schemas are left out, as they are large and libprotobuf reads them. */
static void add_examples(fuzz_examples *examples) {
    rig module = {0};
    entries all = fill(&module);
    for (size_t index = 0; index < all.count; index++) {
        size_t size = all.items[index].value.size - HOP_SEAL_SIZE;
        uint8_t example[HEADER_SIZE + 2048] = {(uint8_t)index, true};
        if (size > sizeof example - HEADER_SIZE)
            continue;
        memcpy(example + HEADER_SIZE, all.items[index].value.data, size);
        fuzz_add(examples, hop_bytes_at(example, HEADER_SIZE + size));
    }
    rig_free(&module);
}

const fuzz_target fuzz_record = {run, add_examples};
