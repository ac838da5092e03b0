/* Instances as their handlers meet them: state, correlation, timers and completion. */
#include "tests/support/descriptors.h"
#include "tests/support/world_instances.h"

SUITE(instances);

#define TIMER_MS 5000
#define ALL_RETRIES_MS (1000 + 2000 + 4000 + 8000)
#define ZOMBIE "completed_with_discarded_messages"

#define ASKING_FLOW(keys)                                                                          \
    "components:\n"                                                                                \
    "  f: {implementation: asking_flow, references: {self: f, query: q}, " FLOW_KEY ",\n"          \
    "      instance: {starts: [Begin], " keys "}}\n"                                               \
    "  q: {implementation: answerer, style: async}\n"                                              \
    "exports: {in: {target: f}}\n"

static bool refuse(void *self, size_t size) {
    (void)self;
    return size > 0;
}

Test(instances, state_commits_with_the_message) {
    world *module = world_start(LONE_FLOW("", ""));
    world_step(module, "Begin", "x", "note(a)");
    world_step(module, "Go", "x", "note(b) alarm(say(never)) once(complete fail) cancel");
    EXPECT_TEXT(world_notes(module, "x"), "a");
    EXPECT_NUMBER(world_instance(module, "x")->n_timers, 0);
    world_settle(module);
    EXPECT_TEXT(world_notes(module, "x"), "ab");

    world_post_to(module, "Go", "x", "note(c)");
    hop_engine_report(module->engine, world_handle(module));
    module->watch.refuses = refuse;
    world_turn(module);
    module->watch.refuses = NULL;
    world_restart(module, NULL);
    EXPECT_TEXT(world_notes(module, "x"), "ab");
    world_settle(module);
    EXPECT_TEXT(world_notes(module, "x"), "abc");
    EXPECT_NUMBER(world_instance(module, "x")->steps, 3);
    EXPECT_TEXT(world_said(module), "");
}

Test(instances, a_large_state_lies_apart_and_has_a_limit) {
    world *module = world_start("max_message_size: 6KiB\n" LONE_FLOW("", ""));
    world_step(module, "Begin", "x", "hoard");
    world_step(module, "Go", "x", "note(a)");
    EXPECT_TEXT(world_notes(module, "x"), text_of("%sa", repeated(".", 4000)));
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_STATE), 1);
    world_step(module, "Go", "x", "hoard");
    EXPECT_CONTAINS(world_only_event(module)->error, "is past the max_message_size of 6KiB");
}

Test(instances, state_needs_an_instance) {
    world *module = world_start(LONE_A("key: label"));
    world_step(module, "Run", "x", "note(a)");
    EXPECT_CONTAINS(world_only_event(module)->error, "hop_set_state needs an instance");
}

static world *world_with_stray(const char *descriptor) {
    world *module = world_start(descriptor);
    world_step(module, "Go", "x", "say(stray)");
    world_advance_ms(module, ALL_RETRIES_MS - 1);
    EXPECT_TEXT(world_messages(module, "component.f"), "say(stray):awaiting_retry");
    world_advance_ms(module, 1);
    EXPECT_TEXT(world_messages(module, "component.f"), "");
    return module;
}

Test(instances, only_a_starting_operation_makes_an_instance) {
    world *module = world_start(LONE_FLOW("", ""));
    world_step(module, "Go", "x", "note(b)");
    world_step(module, "Go", "x", "note(c)");
    EXPECT_TEXT(world_instances(module, NULL), "");
    world_step(module, "Begin", "x", "note(a)");
    world_step(module, "Begin", "x", "note(d)");
    EXPECT_TEXT(world_instances(module, NULL), "x:dehydrated");
    EXPECT_TEXT(world_notes(module, "x"), "abcd");
    EXPECT_LACKS(world_take_runs(module), "*");

    module = world_with_stray(LONE_FLOW("", ""));
    const Twohop__Admin__Event *event = world_only_event(module);
    EXPECT_NUMBER(event->reason, TWOHOP__REASON__UNROUTED);
    cr_expect_not(event->holds_key);
    world_step(module, "Begin", "x", "say(begun)");
    EXPECT_TEXT(world_resubmit(module, event->id), "");
    world_run(module);
    EXPECT_TEXT(world_said(module), "begun stray");

    module = world_with_stray(LONE_FLOW("on_unknown: discard", ""));
    EXPECT_NUMBER(world_status(module)->failed, 0);
    EXPECT_NUMBER(world_destination(module, "component.f")->discarded, 1);

    module = world_with_stray(LONE_FLOW("on_unknown: Stray", ""));
    EXPECT_CONTAINS(world_log(module), "stray Go of key x, unrouted, without state");
    EXPECT_TEXT(world_instances(module, NULL), "");

    module = world_with_stray(LONE_FLOW("on_unknown: Begin", ""));
    EXPECT_TEXT(world_said(module), "stray");
    EXPECT_TEXT(world_instances(module, NULL), "x:dehydrated");
}

Test(instances, messages_for_an_unknown_key_wait_side_by_side) {
    world *module = world_start(LONE_FLOW("", ""));
    for (size_t index = 0; index < 5; index++)
        world_step(module, "Go", "x", "");
    world_advance_ms(module, ALL_RETRIES_MS);
    EXPECT_NUMBER(world_status(module)->failed, 5);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_LINE), 0);
}

Test(instances, a_start_that_never_succeeds_leaves_no_instance) {
    world *module = world_start(LONE_FLOW("", ""));
    world_step(module, "Begin", "x", "reject(no)");
    world_step(module, "Go", "x", "say(never)");
    EXPECT_TEXT(world_discard(module, world_only_event(module)->id), "");
    world_settle(module);
    EXPECT_TEXT(world_instance(module, "x")->state, "terminated");
    EXPECT_NUMBER(world_only_event(module)->reason, TWOHOP__REASON__UNROUTED);
    EXPECT_TEXT(world_said(module), "");
}

/* What a start of the engine reads, with so many instances. */
static uint64_t cost_of_restart(size_t count) {
    world *module = world_start(LONE_FLOW("", ""));
    world_post_many(module, "Begin", NULL, "note(a) alarm()", count);
    world_run(module);
    EXPECT_NUMBER(world_destination(module, "component.f")->instances, count);
    uint64_t before = module->watch.seek_count;
    world_restart(module, NULL);
    world_run(module);
    return module->watch.seek_count - before;
}

/* What a start does not read cannot be in memory. The benchmark measures the heap. */
Test(instances, idle_instance_is_dehydrated) {
    EXPECT_NUMBER(cost_of_restart(300), cost_of_restart(3));

    world *module = world_start(ASKING_FLOW(""));
    world_pause(module, "component.q");
    world_step(module, "Begin", "x", "note(a) call_back() alarm(note(t))");
    EXPECT_TEXT(world_instance(module, "x")->state, "dehydrated");
    world_restart(module, NULL);
    world_step(module, "Go", "x", "note(m)");
    world_restart(module, NULL);
    world_resume(module, "component.q");
    world_run(module);
    world_restart(module, NULL);
    world_settle(module);
    EXPECT_TEXT(world_notes(module, "x"), "am!t");
    EXPECT_TEXT(world_instance(module, "x")->state, "dehydrated");
}

static world *world_with_late_answer(const char *descriptor) {
    world *module = world_start(descriptor);
    world_pause(module, "component.q");
    world_step(module, "Begin", "x", "call_back() complete");
    world_step(module, "Begin", "x", "note(a)");
    world_resume(module, "component.q");
    world_run(module);
    return module;
}

Test(instances, an_answer_for_an_instance_that_has_ended_misses_its_successor) {
    world *module = world_with_late_answer(ASKING_FLOW(""));
    EXPECT_TEXT(world_resubmit(module, world_only_event(module)->id), "");
    world_run(module);
    EXPECT_TEXT(world_notes(module, "x"), "a");
    EXPECT_TEXT(world_only_event(module)->error, "the instance that it was for has ended");

    module = world_with_late_answer(ASKING_FLOW("on_unknown: Stray"));
    EXPECT_CONTAINS(world_log(module), "stray query.Ask of key x, unrouted, without state");
}

/* One message arrives just before the alarm falls due and one just after, while `paused` is. */
static const char *notes_after_pause(const char *const *paused, const char *early_script) {
    world *module = world_start(LONE_FLOW("", ""));
    world_step(module, "Begin", "x", "alarm(note(t))");
    Twohop__Admin__Pause pause = TWOHOP__ADMIN__PAUSE__INIT;
    pause.destinations = (char **)paused;
    pause.n_destinations = paused[1] == NULL ? 1 : 2;
    WORLD_ADMIN(module, PAUSE, &pause);
    world_advance_ms(module, TIMER_MS - 1);
    world_step(module, "Go", "x", early_script);
    world_advance_ms(module, 2);
    world_step(module, "Go", "x", "note(b)");
    world_settle(module);

    world_restart(module, NULL);
    pause.resumes = true;
    WORLD_ADMIN(module, PAUSE, &pause);
    world_settle(module);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_TIMER), 0);
    world_expect_sound_store(module);
    return world_notes(module, "x");
}

Test(instances, timer_takes_its_turn_by_due_time) {
    const char *const component[] = {"component.f", NULL};
    const char *const both[] = {"component.f", "export.in"};
    EXPECT_TEXT(notes_after_pause(component, "note(a)"), "atb");
    EXPECT_TEXT(notes_after_pause(both, "note(a)"), "atb");
    EXPECT_TEXT(notes_after_pause(component, "note(a) cancel"), "ab");
    EXPECT_TEXT(notes_after_pause(both, "note(a) cancel"), "ab");

    world *module = world_start(LONE_FLOW("", ""));
    world_step(module, "Begin", "x", "alarm(say(first))");
    world_step(module, "Begin", "y", "alarm(say(never)) remind(say(never))");
    world_advance_ms(module, 1000);
    world_step(module, "Go", "x", "alarm(say(second))");
    world_step(module, "Go", "y", "complete");
    EXPECT_NUMBER(world_destination(module, "component.f")->depth, 1);
    EXPECT_TEXT(world_instance(module, "x")->timers[0]->name, "alarm");
    world_advance_ms(module, TIMER_MS - 1);
    EXPECT_TEXT(world_said(module), "");
    world_settle(module);
    EXPECT_TEXT(world_said(module), "second");
    EXPECT_TEXT(world_instance(module, "y")->state, "completed");
}

static world *world_with_leftovers(const char *descriptor) {
    world *module = world_start(descriptor);
    world_post_to(module, "Begin", "x", "note(a) complete");
    world_post_to(module, "Go", "x", "say(left)");
    world_post_to(module, "Go", "x", "say(over)");
    world_post_to(module, "Begin", "x", "note(b)");
    world_step(module, "Go", "x", "note(c)");
    EXPECT_TEXT(world_notes(module, "x"), "bc");
    EXPECT_TEXT(world_said(module), "");
    return module;
}

Test(instances, leftover_messages_make_a_zombie) {
    world *module = world_with_leftovers(LONE_FLOW("", ""));
    world_advance_ms(module, UINT64_C(30) * 24 * 3600 * 1000);
    EXPECT_TEXT(world_instances(module, NULL), "x:" ZOMBIE " x:dehydrated");
    EXPECT_NUMBER(world_destination(module, "component.f")->stopped_instances, 1);
    EXPECT_TEXT(world_messages_of(module, world_instance_numbered(module, "x", 1)),
                "say(left):suspended_not_resumable say(over):suspended_not_resumable");

    EXPECT_CONTAINS(world_steer_numbered(module, "x", 1, STEER(RESUME)), "allows only: terminate");
    EXPECT_CONTAINS(world_steer(module, "x", STEER(TERMINATE)), "the key has two. Add --id 1 ");
    EXPECT_TEXT(world_steer_numbered(module, "x", 1, STEER(TERMINATE)), "");
    EXPECT_TEXT(world_instances(module, NULL), "x:dehydrated");
    EXPECT_NUMBER(world_destination(module, "component.f")->stopped_instances, 0);
    world_expect_sound_store(module);

    module = world_with_leftovers(LONE_FLOW("on_unknown: discard", ""));
    EXPECT_TEXT(world_instance_numbered(module, "x", 1)->state, "completed");
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_LEFTOVER), 0);
}

Test(instances, many_leftovers_are_cleared_turn_by_turn) {
    world *module = world_start(LONE_FLOW("", ""));
    world_post_to(module, "Begin", "x", "complete");
    world_post_many(module, "Go", "x", "say(never)", 5000);
    world_step(module, "Begin", "x", "say(next)");
    EXPECT_TEXT(world_said(module), "next");
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_LEFTOVER), 5000);
    world_expect_sound_store(module);
}

Test(instances, a_wait_for_a_key_that_the_caller_holds_is_rejected) {
    world *module = world_start(LONE_FLOW("", ""));
    uint64_t start_ms = module->clock.steady_ms;
    world_step(module, "Begin", "y", "note(why)");
    world_step(module, "Begin", "x", "peek(y) peek(x)");
    EXPECT_CONTAINS(world_log(module), "peeked why");
    EXPECT_NUMBER(world_only_event(module)->reason, TWOHOP__REASON__REJECTED);
    EXPECT_CONTAINS(world_only_event(module)->error, "holds the key that it needs");
    EXPECT_NUMBER(module->clock.steady_ms, start_ms);
}

Test(instances, a_request_draws_those_before_it_along) {
    world *module = world_start(LONE_FLOW("", ""));
    world_post_to(module, "Begin", "x", "peek(y)");
    module->has_no_room = true;
    world_post_to(module, "Begin", "y", "note(a)");
    world_step(module, "Go", "y", "note(b)");
    EXPECT_CONTAINS(world_log(module), "peeked ab");
}

Test(instances, instances_follow_a_rename_and_wait_out_a_removal) {
    world *module =
        world_start("components: {e: {implementation: flow, references: {self: e}, " FLOW_KEY ",\n"
                    "                 instance: {starts: [Begin]}}}\n"
                    "exports: {in: {target: e}}\n");
    world_step(module, "Begin", "x", "note(a) alarm(note(t))");
    world_restart(module, LONE_FLOW("", "renamed_from: e"));
    world_settle(module);
    EXPECT_TEXT(world_notes(module, "x"), "at");

    world_restart(module, LONE_A(""));
    EXPECT_TEXT(world_instances(module, NULL), "x:dehydrated");
    world_restart(module, LONE_FLOW("", ""));
    world_step(module, "Go", "x", "note(b)");
    EXPECT_TEXT(world_notes(module, "x"), "atb");
    world_expect_sound_store(module);
}
