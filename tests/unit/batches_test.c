/* Groups of failed events, and the batches that work through them. */
#include "runtime/engine/state.h"
#include "runtime/recovery/batches.h"
#include "tests/support/descriptors.h"
#include "tests/support/world.h"

SUITE(batches);

#define SECOND_MS UINT64_C(1000)

static Twohop__Remedy__Search *search_in(const Twohop__Remedy__Group *group) {
    Twohop__Remedy__Search *search = search_of("");
    search->group = group->id;
    return search;
}

Test(batches, events_group_by_cause) {
    world *module = world_start(A_THEN_B(""));
    world_run_many(module, 9999, "balk(this)");
    world_run_many(module, 1, "balk(that)");
    world_run_many(module, 3, "reject(this is too much)");
    world_run_many(module, 2, "next(balk(this))");

    const Twohop__Admin__Groups *list = world_groups(module);
    cr_assert_eq(list->n_groups, 3);
    EXPECT_NUMBER(list->groups[0]->count, 10000);
    EXPECT_TEXT(list->groups[0]->cause, "%s is too much");
    EXPECT_TEXT(list->groups[0]->error, "that is too much");
    EXPECT_NUMBER(list->groups[1]->count, 3);
    EXPECT_TEXT(list->groups[2]->component, "b");
    EXPECT_NUMBER(world_search(module, search_in(list->groups[2]))->n_events, 2);
    EXPECT_CONTAINS(world_resubmit(module, list->groups[2]->id), "For a group, write --group");

    world_start_batch(module, ORDER(DISCARD), search_in(list->groups[1]), 0);
    world_run(module);
    EXPECT_NUMBER(world_groups(module)->n_groups, 2);
    EXPECT_NUMBER(world_status(module)->failed, 10002);
}

Test(batches, event_that_fails_in_a_new_way_changes_its_group) {
    world *module = world_start(LONE_A(""));
    world_run_many(module, 1, "once(reject) balk");
    const char *first_group = world_only_event(module)->group;
    const char *filter =
        text_of("group = '%s' AND trace = '%s'", first_group, world_only_event(module)->trace);
    EXPECT_NUMBER(world_search(module, search_of(filter))->n_events, 1);
    world_resubmit(module, world_only_event(module)->id);
    world_run(module);
    cr_assert_eq(world_groups(module)->n_groups, 1);
    cr_expect_str_neq(world_groups(module)->groups[0]->id, first_group);
}

Test(batches, bulk_action_takes_a_frozen_selection) {
    world *module = world_start(LONE_A(""));
    world_run_many(module, 1, "once(reject) reject(again)");
    const char *early = world_only_event(module)->id;
    /* This one is on its way while the batch begins, and fails again before that gets to it. */
    world_run_many(module, 1, "reject(late)");
    world_run_many(module, 10, "reject");
    const char *late = world_search(module, search_of("error = 'late'"))->events[0]->id;
    world_pause(module, "export.in");
    world_resubmit(module, late);

    uint64_t id = world_start_batch(module, ORDER(RESUBMIT), search_of("attempts > 0"), SECOND_MS);
    world_resume(module, "export.in");
    world_run_many(module, 5, "reject(newer)");
    world_settle(module);

    EXPECT_NUMBER(world_batch(module, id)->phase, HOP_PHASE(DONE));
    EXPECT_NUMBER(world_batch(module, id)->total, 11);
    EXPECT_NUMBER(world_batch(module, id)->done, 11);
    EXPECT_NUMBER(world_event(module, early)->attempts, 2);
    EXPECT_NUMBER(world_event(module, late)->attempts, 2);
    EXPECT_NUMBER(world_search(module, search_of("error = 'newer' AND attempts = 1"))->n_events, 5);
    EXPECT_NUMBER(world_status(module)->failed, 17);
}

Test(batches, batch_passes_over_what_changes_before_it_gets_there) {
    world *module = world_start(LONE_A(""));
    world_run_many(module, 4, "reject");
    const Twohop__Admin__EventPage *page = world_events(module);
    uint64_t id = world_start_batch(module, ORDER(DISCARD), search_of(""), SECOND_MS);
    world_set_field(module, page->events[1]->id, "count", "7");
    world_resubmit(module, page->events[2]->id);
    world_settle(module);

    EXPECT_NUMBER(world_batch(module, id)->total, 4);
    EXPECT_NUMBER(world_batch(module, id)->done, 2);
    EXPECT_TEXT(world_event(module, page->events[1]->id)->state, "open");
    EXPECT_TEXT(world_event(module, page->events[2]->id)->state, "open");
}

Test(batches, batch_keeps_its_pace_through_a_restart_until_it_is_cancelled) {
    world *module = world_start(LONE_A(""));
    world_run_many(module, 10, "once(reject)");
    uint64_t id = world_start_batch(module, ORDER(RESUBMIT), search_of(""), SECOND_MS);
    world_advance_ms(module, 2500);
    EXPECT_NUMBER(world_batch(module, id)->done, 3);
    EXPECT_NUMBER(world_status(module)->batches, 1);

    world_restart(module, NULL);
    world_advance_ms(module, 2000);
    EXPECT_NUMBER(world_batch(module, id)->done, 5);

    EXPECT_TEXT(world_cancel_batch(module, id), "");
    world_settle(module);
    EXPECT_NUMBER(world_status(module)->failed, 5);
    EXPECT_NUMBER(world_destination(module, "export.in")->completed, 5);
    EXPECT_CONTAINS(world_cancel_batch(module, id), "is cancelled already");
}

Test(batches, batches_take_turns) {
    world *module = world_start(LONE_A(""));
    world_run_many(module, 5000, "reject");
    world_run_many(module, 1, "balk");
    uint64_t large =
        world_start_batch(module, ORDER(DISCARD), search_in(world_groups(module)->groups[0]), 0);
    uint64_t small =
        world_start_batch(module, ORDER(DISCARD), search_in(world_groups(module)->groups[1]), 0);
    EXPECT_NUMBER(world_batch(module, small)->done, 1);
    EXPECT_NUMBER(world_batch(module, large)->phase, HOP_PHASE(RUNNING));
}

Test(batches, batch_takes_what_its_dry_run_has_counted) {
    world *module = world_start(LONE_A(""));
    world_run_many(module, 3, "reject");
    Twohop__Admin__Act act = TWOHOP__ADMIN__ACT__INIT;
    act.order = setting(ORDER(EDIT), "count", "7");
    act.search = search_of("");
    act.dry_run = true;
    uint64_t put_count = module->watch.put_count;
    const Twohop__Admin__Result *trial = WORLD_ADMIN(module, ACT, &act)->result;
    EXPECT_NUMBER(trial->done, 3);
    EXPECT_TEXT(trial->changes[0]->after, "7");
    EXPECT_NUMBER(module->watch.put_count, put_count);

    world_run_many(module, 2, "reject");
    world_start_batch(module, act.order, trial->frozen, 0);
    world_run(module);
    EXPECT_NUMBER(world_search(module, search_of("count = 7"))->n_events, 3);
}

Test(batches, one_bad_event_does_not_stop_a_batch) {
    world *module = world_start(LONE_A(""));
    world_run_many(module, 2, "reject");
    world_send_message(module, wire_message("in", "Run", hop_bytes_of_text("\xff")));
    world_settle(module);
    world_run_many(module, 2, "reject");

    uint64_t id =
        world_start_batch(module, setting(ORDER(RESUBMIT), "script", ""), search_of(""), 0);
    world_run(module);
    const hop_batch *batch = world_batch(module, id);
    EXPECT_NUMBER(batch->done, 4);
    cr_assert_eq(batch->refused, 1);
    EXPECT_TEXT(batch->refusals[0]->id, world_only_event(module)->id);
    EXPECT_CONTAINS(batch->refusals[0]->text, "it does not decode");
    EXPECT_NUMBER(world_destination(module, "export.in")->completed, 4);
}

static bool is_large(void *self, size_t size) {
    (void)self;
    return size > 4000;
}

Test(batches, batch_takes_smaller_steps_while_commits_fail) {
    world *module = world_start(LONE_A(""));
    world_run_many(module, 300, "reject");
    module->watch.refuses = is_large;
    world_start_batch(module, ORDER(DISCARD), search_of(""), 0);
    world_advance_ms(module, 60 * SECOND_MS);
    EXPECT_NUMBER(world_status(module)->failed, 0);
}

Test(batches, too_many_batches_are_refused) {
    world *module = world_start(LONE_A(""));
    world_run_many(module, 40, "reject");
    for (size_t count = 0; count < HOP_MAX_BATCHES; count++)
        world_start_batch(module, ORDER(DISCARD), search_of(""), SECOND_MS);
    Twohop__Admin__Start start = TWOHOP__ADMIN__START__INIT;
    start.order = ORDER(DISCARD);
    start.search = search_of("");
    EXPECT_CONTAINS(refusal_of(WORLD_ADMIN(module, START_BATCH, &start)), "16 batches are running");
}

/* Each look at the clock takes a quarter of a millisecond. */
static uint64_t slow_steady_ns(void *argument) {
    static uint64_t spent_ns;
    spent_ns += HOP_NS_PER_MS / 4;
    return ((const fake_clock *)argument)->steady_ms * HOP_NS_PER_MS + spent_ns;
}

Test(batches, search_beside_traffic_works_briefly_and_then_rests) {
    world *module = world_start(LONE_A(""));
    world_run_many(module, 100, "reject");
    module->engine->timeline.clock.steady_ns = slow_steady_ns;
    Twohop__Admin__List list = TWOHOP__ADMIN__LIST__INIT;
    const Twohop__Admin__Response *busy = WORLD_ADMIN(module, LIST_EVENTS, &list);
    cr_expect_leq(busy->events->n_events, 4);
    cr_expect_geq(busy->rest_ms, 4);

    fake_clock_advance(&module->clock, 2 * SECOND_MS);
    const Twohop__Admin__Response *quiet = WORLD_ADMIN(module, LIST_EVENTS, &list);
    cr_expect_gt(quiet->events->n_events, 30);
    EXPECT_NUMBER(quiet->rest_ms, 0);
}

Test(batches, bulk_edit_leaves_room_for_messages) {
    world *module = world_start("store: {quota: 1MiB}\n" LONE_A(""));
    world_run_many(module, 24, text_of("reject %s", repeated("x", 30000)));
    uint64_t id = world_start_batch(module, setting(ORDER(EDIT), "count", "1"), search_of(""), 0);
    world_run(module);
    cr_assert_gt(world_batch(module, id)->refused, 0);
    EXPECT_CONTAINS(world_batch(module, id)->refusals[0]->text, "the store is nearly full");
    world_send(module, "");
}

static void damage_event(world *module, const char *id) {
    hop_id parsed;
    cr_assert(hop_id_parse(id, &parsed));
    hop_store_key key = HOP_KEY(HOP_KEY_EVENT, parsed.number);
    hop_transaction *transaction = hop_store_begin(module->store, test_arena());
    hop_transaction_put(transaction, hop_key_bytes(&key), hop_bytes_of_text("no longer an event"));
    cr_assert(hop_transaction_commit(transaction, &(hop_error){0}));
}

Test(batches, damaged_events_leave_the_counts_right) {
    world *module = world_start(LONE_A(""));
    world_run_many(module, 3, "once(reject)");
    const Twohop__Admin__EventPage *page = world_events(module);
    world_resubmit(module, page->events[0]->id);
    damage_event(module, page->events[0]->id);
    damage_event(module, page->events[1]->id);
    world_run(module);
    EXPECT_NUMBER(world_status(module)->failed, 2);

    uint64_t id = world_start_batch(module, ORDER(DISCARD), search_of(""), 0);
    world_run(module);
    EXPECT_NUMBER(world_batch(module, id)->done, 2);
    EXPECT_NUMBER(world_groups(module)->n_groups, 0);
}

Test(batches, unknown_operations_are_one_group) {
    world *module = world_start(LONE_A(""));
    world_send_message(module, wire_message("in", "One", (hop_bytes){0}));
    world_send_message(module, wire_message("in", "Other", (hop_bytes){0}));
    world_settle(module);
    EXPECT_NUMBER(world_groups(module)->groups[0]->count, 2);
}
