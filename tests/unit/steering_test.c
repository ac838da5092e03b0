/* Instances as operators meet them. */
#include "runtime/base/text.h"
#include "tests/support/descriptors.h"
#include "tests/support/world_instances.h"

SUITE(steering);

#define DAY_MS (UINT64_C(24) * 3600 * 1000)
#define ZOMBIE "completed_with_discarded_messages"
#define REFUSED NULL

static const char *state_of(world *module, const char *key) {
    const Twohop__Admin__Instance *instance = world_instance(module, key);
    return *instance->pending == '\0' ? instance->state : text_of("pending %s", instance->pending);
}

/* ---- Each of these brings the dehydrated instance "x" into one state. */

static void leave_dehydrated(world *module) {
    (void)module;
}

static void make_ready(world *module) {
    module->has_no_room = true;
    world_post_to(module, "Go", "x", "");
}

static void make_scheduled(world *module) {
    world_step(module, "Go", "x", "fail(not yet)");
}

static void make_active(world *module) {
    world_post_to(module, "Go", "x", "");
}

static void make_pending_suspend(world *module) {
    make_active(module);
    world_steer(module, "x", STEER(SUSPEND));
}

static void make_pending_terminate(world *module) {
    make_active(module);
    world_steer(module, "x", STEER(TERMINATE));
}

static void make_in_breakpoint(world *module) {
    world_break(module, "", "", false);
    world_post_to(module, "Go", "x", "");
}

static void make_suspended_and_idle(world *module) {
    world_steer(module, "x", STEER(SUSPEND));
}

static void make_exhausted(world *module) {
    world_step(module, "Go", "x", "reject(no)");
}

static void make_not_resumable(world *module) {
    world_step(module, "Go", "x", "doom(no)");
}

static void make_zombie(world *module) {
    world_post_to(module, "Go", "x", "complete");
    world_step(module, "Go", "x", "");
}

static void make_completed(world *module) {
    world_step(module, "Go", "x", "complete");
}

/* After: suspend, resume, resume in breakpoint, continue, attach, terminate. */
static const struct {
    const char *state;
    void (*make)(world *module);
    const char *after[6];
} table[] = {
    {"ready", make_ready, {"suspended", [5] = "terminated"}},
    {"scheduled", make_scheduled, {"suspended", [5] = "terminated"}},
    {"dehydrated", leave_dehydrated, {"suspended", [5] = "terminated"}},
    {"active", make_active, {"pending suspend", [5] = "pending terminate"}},
    {"pending suspend", make_pending_suspend, {REFUSED}},
    {"pending terminate", make_pending_terminate, {REFUSED}},
    {"in_breakpoint",
     make_in_breakpoint,
     {"suspended", REFUSED, REFUSED, "ready", "in_breakpoint", "terminated"}},
    {"suspended", make_exhausted, {REFUSED, "ready", "in_breakpoint", [5] = "terminated"}},
    {"suspended",
     make_suspended_and_idle,
     {REFUSED, "dehydrated", "in_breakpoint", [5] = "terminated"}},
    {"suspended_not_resumable", make_not_resumable, {[5] = "terminated"}},
    {ZOMBIE, make_zombie, {[5] = "terminated"}},
    {"completed", make_completed, {REFUSED}},
};

static void expect_cell(size_t row, size_t operation) {
    world *module = world_start(LONE_FLOW("", ""));
    world_step(module, "Begin", "x", "");
    table[row].make(module);
    module->has_no_room = true;
    EXPECT_TEXT(state_of(module, "x"), table[row].state);

    const char *refusal =
        world_steer(module, "x", (Twohop__Admin__SteerInstance__Operation)operation);
    const char *wanted = table[row].after[operation];
    EXPECT_TEXT(state_of(module, "x"), wanted == REFUSED ? table[row].state : wanted);
    if (wanted == REFUSED)
        EXPECT_CONTAINS(refusal, table[row].state);
    else
        EXPECT_TEXT(refusal, "");
    world_expect_sound_store(module);
}

Test(steering, instance_operations_follow_the_table) {
    for (size_t row = 0; row < HOP_COUNT(table); row++)
        for (size_t operation = 0; operation < HOP_COUNT(table[row].after); operation++)
            expect_cell(row, operation);
}

static world *world_pending(const char *script, Twohop__Admin__SteerInstance__Operation operation) {
    world *module = world_start(LONE_FLOW("", ""));
    world_step(module, "Begin", "x", "note(a)");
    world_post_to(module, "Go", "x", script);
    world_post_to(module, "Go", "x", "note(c)");
    EXPECT_TEXT(world_steer(module, "x", operation), "");
    return module;
}

Test(steering, one_pending_operation_at_a_time) {
    world *module = world_pending("note(b)", STEER(SUSPEND));
    EXPECT_CONTAINS(world_steer(module, "x", STEER(TERMINATE)), "with a pending suspend");
    world_settle(module);
    EXPECT_TEXT(state_of(module, "x"), "suspended");
    EXPECT_TEXT(world_notes(module, "x"), "ab");

    module = world_pending("fail(no)", STEER(TERMINATE));
    world_run(module);
    EXPECT_TEXT(state_of(module, "x"), "terminated");
    EXPECT_TEXT(world_messages_of(module, world_instance(module, "x")),
                "fail(no):suspended_not_resumable note(c):suspended_not_resumable");

    module = world_pending("note(b)", STEER(SUSPEND));
    world_restart(module, NULL);
    world_settle(module);
    EXPECT_TEXT(state_of(module, "x"), "suspended");
    EXPECT_TEXT(world_notes(module, "x"), "a");
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_PENDING), 0);
    EXPECT_TEXT(world_steer(module, "x", STEER(RESUME)), "");
    world_run(module);
    EXPECT_TEXT(world_notes(module, "x"), "abc");
}

static world *world_exhausted(void) {
    world *module = world_start(LONE_FLOW("", ""));
    world_step(module, "Begin", "x", "note(a)");
    world_post_to(module, "Go", "x", text_of("requires(%s) note(b)", scratch_path("mended")));
    world_post_to(module, "Go", "x", "note(c)");
    world_settle(module);
    return module;
}

static void expect_resumed(world *module, const char *id) {
    world_run(module);
    EXPECT_TEXT(world_notes(module, "x"), "abc");
    EXPECT_TEXT(world_event(module, id)->state, "resolved");
}

Test(steering, exhausted_instance_is_suspended) {
    world *resumed = world_exhausted();
    world *resubmitted = world_exhausted();
    const Twohop__Admin__Instance *instance = world_instance(resumed, "x");
    EXPECT_TEXT(instance->state, "suspended");
    EXPECT_TEXT(instance->error, "it is broken");
    EXPECT_TEXT(instance->event, world_only_event(resumed)->id);
    write_scratch("mended", "");
    EXPECT_TEXT(world_steer(resumed, "x", STEER(RESUME)), "");
    expect_resumed(resumed, instance->event);
    const char *id = world_only_event(resubmitted)->id;
    EXPECT_TEXT(world_resubmit(resubmitted, id), "");
    expect_resumed(resubmitted, id);

    world_step(resumed, "Go", "x", "doom(beyond repair)");
    EXPECT_TEXT(state_of(resumed, "x"), "suspended_not_resumable");
    cr_expect_not(world_only_event(resumed)->resumable);
    EXPECT_CONTAINS(world_force(resumed, world_only_event(resumed)->id), "for good");
    EXPECT_TEXT(world_discard(resumed, world_only_event(resumed)->id), "");
    EXPECT_TEXT(state_of(resumed, "x"), "suspended_not_resumable");

    world_restart(resubmitted,
                  "components: {f: {implementation: changed_flow, references: {self: f},\n"
                  "  on_failure: skip, " FLOW_KEY ", instance: {starts: [Begin]}}}\n"
                  "exports: {in: {target: f}}\n");
    EXPECT_CONTAINS(world_instance(resubmitted, "x")->error, "probe.Memory.notes has changed");
    EXPECT_TEXT(world_steer(resubmitted, "x", STEER(RESUME)), "");
    world_step(resubmitted, "Go", "x", "say(never)");
    EXPECT_TEXT(state_of(resubmitted, "x"), "suspended_not_resumable");
    EXPECT_CONTAINS(world_instance(resubmitted, "x")->error, "the state no longer decodes");
    EXPECT_TEXT(world_said(resubmitted), "");
}

static const Twohop__Admin__Response *attach(world *module, const char *key, bool reveals) {
    Twohop__Admin__InstanceName name = TWOHOP__ADMIN__INSTANCE_NAME__INIT;
    name.component = "f";
    name.key = (char *)key;
    Twohop__Admin__ShowInstance show = TWOHOP__ADMIN__SHOW_INSTANCE__INIT;
    show.name = &name;
    show.attaches = true;
    show.reveal = reveals;
    return WORLD_ADMIN(module, SHOW_INSTANCE, &show);
}

/* Which of two keys and two operations get past it. */
static const char *said_with_breakpoint(const char *key, const char *operation) {
    world *module = world_start(LONE_FLOW("", ""));
    EXPECT_TEXT(world_break(module, key, operation, false), "");
    world_step(module, "Begin", "x", "say(x1)");
    world_step(module, "Go", "x", "say(x2)");
    world_step(module, "Begin", "y", "say(y1)");
    world_step(module, "Go", "y", "say(y2)");
    return world_said(module);
}

Test(steering, breakpoint_stops_before_the_handler) {
    EXPECT_TEXT(said_with_breakpoint("", ""), "");
    EXPECT_TEXT(said_with_breakpoint("", "Go"), "x1 y1");
    EXPECT_TEXT(said_with_breakpoint("x", ""), "y1 y2");
    EXPECT_TEXT(said_with_breakpoint("x", "Go"), "x1 y1 y2");

    world *module = world_start(LONE_FLOW("", ""));
    world_step(module, "Begin", "x", "note(a) hide(1234)");
    EXPECT_CONTAINS(refusal_of(attach(module, "x", false)), "it is dehydrated");
    EXPECT_CONTAINS(world_break(module, "", "Goo", false), "has no operation \"Goo\"");
    world_break(module, "", "Go", false);
    world_step(module, "Go", "x", "once(fail) note(b)");
    world_step(module, "Go", "x", "note(c)");
    EXPECT_NUMBER(module->delivery_count, 1);
    world_restart(module, NULL);
    world_settle(module);
    const Twohop__Admin__Instance *instance = attach(module, "x", false)->instance;
    EXPECT_TEXT(instance->data->json, "{\"notes\":\"a\",\"pin\":\"" HOP_MASK "\"}");
    EXPECT_CONTAINS(attach(module, "x", true)->instance->data->json, "1234");
    EXPECT_CONTAINS(world_messages_of(module, instance),
                    "once(fail) note(b):awaiting_order note(c)");

    EXPECT_TEXT(world_steer(module, "x", STEER(CONTINUE)), "");
    world_settle(module);
    EXPECT_TEXT(world_notes(module, "x"), "ab");
    EXPECT_TEXT(world_break(module, "", "", true), "");
    EXPECT_TEXT(world_steer(module, "x", STEER(CONTINUE)), "");
    world_step(module, "Go", "x", "note(d)");
    EXPECT_TEXT(world_notes(module, "x"), "abcd");
    EXPECT_CONTAINS(world_audit(module, "component.f"),
                    "tester reveal component.f the instance of key x");
    EXPECT_CONTAINS(world_audit(module, "component.f"), "tester continue component.f");
}

static const char *listed(world *module, const char *key, const char *state) {
    Twohop__Admin__ListInstances search = TWOHOP__ADMIN__LIST_INSTANCES__INIT;
    search.has_ended_too = true;
    search.key = (char *)key;
    search.state = (char *)state;
    return world_instances(module, &search);
}

Test(steering, tracking_outlives_the_instance) {
    world *module = world_start("retention: {instances: 2d}\n" LONE_FLOW("", ""));
    world_step(module, "Begin", "x", "note(a) complete");
    world_step(module, "Begin", "y", "hoard alarm(say(never))");
    world_advance_ms(module, 1000);
    world_step(module, "Go", "y", "reject(no)");
    world_step(module, "Go", "y", "say(never)");
    EXPECT_TEXT(world_steer(module, "y", STEER(TERMINATE)), "");
    world_step(module, "Begin", "x", "");
    world_restart(module, NULL);
    world_advance_ms(module, 2 * DAY_MS - 2000);

    EXPECT_TEXT(world_instances(module, NULL), "x:dehydrated");
    EXPECT_TEXT(listed(module, "", ""), "x:completed y:terminated x:dehydrated");
    EXPECT_TEXT(listed(module, "x", ""), "x:completed x:dehydrated");
    EXPECT_TEXT(listed(module, "", "Terminated"), "y:terminated");
    EXPECT_CONTAINS(listed(module, "", "dead"), "an instance has no state \"dead\"");
    const Twohop__Admin__Instance *ended = world_instance(module, "y");
    EXPECT_NUMBER(ended->ended_ms - ended->started_ms, 1000);
    EXPECT_TEXT(ended->changed_by, "tester");
    EXPECT_TEXT(world_messages_of(module, ended),
                "reject(no):suspended_not_resumable say(never):suspended_not_resumable");
    EXPECT_NUMBER(world_status(module)->failed, 0);
    EXPECT_TEXT(world_said(module), "");

    world_advance_ms(module, 5000);
    EXPECT_TEXT(listed(module, "", ""), "x:dehydrated");
    for (hop_key_kind kind = HOP_KEY_STATE; kind <= HOP_KEY_LEFTOVER; kind++)
        EXPECT_NUMBER(world_record_count(module, kind), 0);
}

Test(steering, message_state_says_why_it_waits) {
    world *module = world_start(LONE_FLOW("", ""));
    world_step(module, "Begin", "a", "doom(no)");
    world_step(module, "Go", "a", "a");
    world_step(module, "Begin", "b", "reject(no)");
    world_step(module, "Go", "b", "b");
    world_step(module, "Begin", "c", "fail(c)");
    world_step(module, "Begin", "d", "remind(d)");
    world_post_to(module, "Begin", "e", "e");
    world_post_to(module, "Go", "e", "e");
    world_post_to(module, "Begin", "f", "f");
    module->has_no_room = true;
    world_post_to(module, "Begin", "g", "g");
    module->is_busy = true;
    EXPECT_TEXT(world_messages(module, "component.f"),
                "a:suspended_not_resumable b:suspended fail(c):awaiting_retry e:consumed "
                "e:awaiting_order f:in_process g:ready d:scheduled");
}
