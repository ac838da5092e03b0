/* Starting on a store that another descriptor has left. */
#include "runtime/store/identity.h"
#include "runtime/store/record.h"
#include "tests/support/descriptors.h"
#include "tests/support/world.h"
#include "twohop/store.pb-c.h"

SUITE(deployment);

#define A_THEN_HEIR                                                                                \
    "components:\n"                                                                                \
    "  a: {implementation: relay, references: {next: heir}}\n"                                     \
    "  heir: {implementation: leaf, style: async, renamed_from: [b]}\n" EXPORT_IN

/* Leaves an event of `b`, and on it a message that is retrying, one scheduled and one untried. */
static world *start_with_backlog_on_b(void) {
    world *module = world_start(A_THEN_B("style: async"));
    world_send(module, "next(once(reject)) next(once(fail)) later()");
    world_run(module);
    world_send(module, "next()");
    hop_engine_report(module->engine, world_handle(module));
    EXPECT_NUMBER(world_destination(module, "component.b")->depth, 3);
    world_take_runs(module);
    return module;
}

Test(deployment, removed_destination_loses_nothing) {
    world *module = start_with_backlog_on_b();
    world_restart(module, LONE_A(""));

    const Twohop__Admin__EventPage *page = world_events(module);
    cr_assert_eq(page->n_events, 4);
    for (size_t index = 1; index < page->n_events; index++) {
        EXPECT_NUMBER(page->events[index]->reason, TWOHOP__REASON__REMOVED);
        EXPECT_TEXT(page->events[index]->destination, "component.b");
    }
    EXPECT_CONTAINS(world_event(module, page->events[1]->id)->payload->json, "once(fail)");
    EXPECT_CONTAINS(world_resubmit(module, page->events[1]->id), "has been removed");

    world_restart(module, A_THEN_B(""));
    EXPECT_TEXT(world_resubmit(module, page->events[1]->id), "");
    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "b<component.b#1*");
}

Test(deployment, removed_destinations_share_one_schema_until_they_return) {
    const char *many = "components:\n"
                       "  a: {implementation: leaf}\n"
                       "  b: {implementation: leaf}\n"
                       "  c: {implementation: leaf}\n"
                       "exports: {in: {target: a}, to_b: {target: b}, to_c: {target: c}}\n";
    world *module = world_start(many);
    world_restart(module, LONE_A(""));
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_SCHEMA), 2);
    world_restart(module, many);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_SCHEMA), 1);
}

Test(deployment, renamed_from_carries_messages_and_events_over) {
    world *module = start_with_backlog_on_b();
    world_restart(module, A_THEN_HEIR);
    EXPECT_NUMBER(world_destination(module, "component.heir")->depth, 3);

    const Twohop__Admin__Event *event = world_only_event(module);
    EXPECT_TEXT(event->destination, "component.heir");
    EXPECT_TEXT(world_resubmit(module, event->id), "");
    world_restart(module, NULL);
    world_settle(module);
    EXPECT_NUMBER(count_of(world_take_runs(module), "heir<component.heir"), 4);
    EXPECT_NUMBER(world_status(module)->failed, 0);
}

Test(deployment, store_of_a_newer_format_is_refused_untouched) {
    world *module = world_start(LONE_A(""));
    Twohop__Store__Identity identity = TWOHOP__STORE__IDENTITY__INIT;
    identity.format = HOP_STORE_FORMAT + 1;
    identity.module = "probe";
    hop_transaction *transaction = hop_store_begin(module->store, test_arena());
    hop_record_put(transaction, hop_key_alone(HOP_KEY_IDENTITY), &identity.base);
    hop_error error;
    cr_assert(hop_transaction_commit(transaction, &error));

    uint64_t earlier_count = module->watch.commit_count;
    hop_engine_options options = {.store = module->store,
                                  .assembly = module->assembly,
                                  .clock = fake_clock_interface(&module->clock)};
    cr_assert_null(hop_engine_open(options, &error));
    EXPECT_CONTAINS(error.text, "Run the newer release");
    EXPECT_NUMBER(module->watch.commit_count, earlier_count);
}
