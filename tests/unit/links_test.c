/* The two ends of a link, frame by frame. The simulator and the tests with two engines do the rest.
 */
#include "runtime/engine/forwarder.h"
#include "tests/support/descriptors.h"
#include "tests/support/world.h"

SUITE(links);

Test(links, rate_holds_when_an_outage_ends) {
    world *module =
        world_start("components: {a: {implementation: relay, references: {next: far}}}\n"
                    "imports:\n"
                    "  far: {service: probe.Step, zmq: 'tcp://127.0.0.1:1', export: in, rate: "
                    "20/s}\n" EXPORT_IN);
    world_send(module, repeated("next() ", 50));
    world_advance_ms(module, 10000);
    EXPECT_NUMBER(hop_forwarder_count(hop_engine_forwarder(module->engine, 1)), 2);
}

/* The numbers lie apart, so that each needs a verdict of its own. */
static const Twohop__Wire__Verdicts *forward_to_nowhere(world *module, uint64_t link) {
    Twohop__Wire__Forward forward = TWOHOP__WIRE__FORWARD__INIT;
    forward.link = link;
    for (uint64_t number = 1; number < 2048; number += 2) {
        Twohop__Wire__Forward__Item *item =
            hop_arena_message(test_arena(), &twohop__wire__forward__item__descriptor);
        item->number = number;
        item->message = wire_message("nowhere", "Run", (hop_bytes){0});
        HOP_PUSH(test_arena(), forward.items, forward.n_items, item);
    }
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_FORWARD;
    request.forward = &forward;
    return world_ask(module, &request)->verdicts;
}

Test(links, refusals_stay_within_the_quota) {
    world *module = world_start("store: {quota: 256KiB}\n" LONE_A(""));
    EXPECT_CONTAINS(forward_to_nowhere(module, 1)->verdicts[0]->error, "no export \"nowhere\"");
    for (uint64_t link = 2; link < 100; link++)
        forward_to_nowhere(module, link);
    EXPECT_CONTAINS(forward_to_nowhere(module, 100)->wait_reason, "store.quota");

    hop_transaction *transaction = hop_store_begin(module->watch.memory, test_arena());
    uint64_t used = hop_transaction_space(transaction).used;
    hop_transaction_roll_back(transaction);
    cr_expect_lt(used, 256 << 10);
}
