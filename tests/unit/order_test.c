/* `key` and `ordered`, without instances. */
#include "runtime/base/bounds.h"
#include "runtime/schema/json.h"
#include "runtime/schema/key_field.h"
#include "tests/support/descriptors.h"
#include "tests/support/reading.h"
#include "tests/support/world_instances.h"

SUITE(order);

static size_t out_count(const world *module) {
    return module->delivery_count - module->next_delivery;
}

static void run(world *module, const char *key, const char *script) {
    world_step(module, "Run", key, script);
}

Test(order, same_key_runs_in_order) {
    world *module = world_start(LONE_A("key: label"));
    world_send_labelled(module, "x", "once(fail) say(x1)");
    world_send_labelled(module, "x", "say(x2)");
    world_send_labelled(module, "y", "say(y1)");
    world_send_labelled(module, "y", "say(y2)");
    EXPECT_NUMBER(out_count(module), 2); /* One of each key. */
    world_run(module);
    EXPECT_TEXT(world_said(module), "y1 y2");

    world_restart(module, NULL);
    world_send_labelled(module, "x", "say(x3)");
    world_send_labelled(module, "z", "say(z1)");
    world_send_labelled(module, "z", "say(z2)");
    world_restart(module, NULL); /* z1 was out. */
    world_settle(module);
    EXPECT_TEXT(world_said(module), "y1 y2 z1 z2 x1 x2 x3");
    EXPECT_CONTAINS(world_log(module), "ran z component.a#1*\n");
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_LINE), 0);
    world_expect_sound_store(module);
}

#define KEYED_CHAIN(b_style)                                                                       \
    "components:\n"                                                                                \
    "  a: {implementation: relay, references: {next: b}, key: label}\n"                            \
    "  b: {implementation: relay, references: {next: c}, style: " b_style "}\n"                    \
    "  c: {implementation: leaf, ordered: true}\n" EXPORT_IN

static const char *warnings_of(const char *descriptor) {
    const hop_assembly *assembly = sound(text_of("module: probe\n%s", descriptor));
    return assembly->warnings.count == 0 ? "" : assembly->warnings.items[0];
}

Test(order, check_warns_of_an_unordered_component_in_between) {
    EXPECT_CONTAINS(warnings_of(A_THEN_B("key: label")),
                    ":3:3: warning: \"b\" keeps order, but its messages pass through \"a\"");
    EXPECT_TEXT(warnings_of(LONE_A("key: label")), "");

    EXPECT_TEXT(warnings_of(KEYED_CHAIN("sync")), "");
    EXPECT_CONTAINS(warnings_of(KEYED_CHAIN("async")), "pass through \"b\"");
}

Test(order, ordered_makes_one_line_of_all) {
    world *module = world_start(LONE_A("ordered: true"));
    world_send_labelled(module, "x", "once(fail) say(1) key");
    world_send_labelled(module, "y", "say(2)");
    EXPECT_NUMBER(out_count(module), 1);
    world_settle(module);
    EXPECT_TEXT(world_said(module), "1 2");
    EXPECT_CONTAINS(world_log(module), "key is \n");
}

Test(order, keyed_component_is_entered_only_by_its_queue) {
    world *module = world_start(LONE_A("key: label"));
    run(module, "x", "key");
    EXPECT_TEXT(world_take_runs(module), "a<component.a#1");
    EXPECT_CONTAINS(world_log(module), "key is x");

    module = world_start(A_THEN_B("key: label"));
    run(module, "x", "key next(key) try(next_sync(say(never)))");
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1 b<component.b#1");
    EXPECT_CONTAINS(world_log(module), "key is absent");
    EXPECT_CONTAINS(world_log(module), "caught \"b\" keeps order, so it cannot be called directly");

    module = world_start("components: {q: {implementation: answerer, ordered: true}}\n"
                         "exports: {ask: {target: q}}\n");
    const world_reply *reply = world_call(module, "", "");
    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "q<component.q#1");
    cr_assert_not_null(reply->answer);

    module = world_start("components: {a: {implementation: leaf, key: label}}\n"
                         "topics: {news: {service: probe.Step}}\n"
                         "subscriptions: {all: {topic: news, target: a}}\n"
                         "exports: {in: {target: news}}\n");
    run(module, "x", "");
    EXPECT_TEXT(world_take_runs(module), "a<component.a#1");

    EXPECT_CONTAINS(mistakes_in("module: probe\n" LONE_A("key: label, style: sync")),
                    "\"a\" keeps order, so only its queue leads to it");
}

static world *blocked_world(const char *descriptor) {
    world *module = world_start(descriptor);
    world_send_labelled(module, "x", "reject(no)");
    world_send_labelled(module, "x", "say(x2)");
    run(module, "y", "say(y1)");
    return module;
}

static const char *mend(world *module, const char *id, const char *field, const char *value) {
    return world_act(module, id,
                     setting(setting(ORDER(RESUBMIT), "script", "say(x1)"), field, value), 0);
}

Test(order, failed_event_holds_its_key) {
    world *module = blocked_world(LONE_A("key: label"));
    world_restart(module, NULL);
    run(module, "x", "say(x3)");
    world_settle(module);
    EXPECT_TEXT(world_said(module), "y1");
    const Twohop__Admin__Event *event = world_only_event(module);
    EXPECT_TEXT(event->key, "x");
    cr_expect(event->holds_key);
    EXPECT_TEXT(mend(module, event->id, "count", "1"), "");
    world_run(module);
    EXPECT_TEXT(world_said(module), "y1 x1 x2 x3");

    module = blocked_world(LONE_A("key: label"));
    EXPECT_TEXT(world_discard(module, world_only_event(module)->id), "");
    world_run(module);
    EXPECT_TEXT(world_said(module), "y1 x2");

    module = blocked_world(LONE_A("key: label, on_failure: skip"));
    EXPECT_TEXT(world_said(module), "y1 x2");
    cr_expect_not(world_only_event(module)->holds_key);
    world_expect_sound_store(module);
}

Test(order, an_event_that_is_resubmitted_with_a_delay_still_goes_first) {
    world *module = blocked_world(LONE_A("key: label"));
    Twohop__Remedy__Order *order = setting(ORDER(RESUBMIT), "script", "say(x1)");
    order->delay_ms = 5000;
    EXPECT_TEXT(world_act(module, world_only_event(module)->id, order, 0), "");
    world_advance_ms(module, 4999);
    EXPECT_TEXT(world_said(module), "y1");
    world_advance_ms(module, 1);
    EXPECT_TEXT(world_said(module), "y1 x1 x2");
}

Test(order, an_event_whose_key_is_edited_changes_lines) {
    world *module = blocked_world(LONE_A("key: label"));
    const char *first = text_of("%s", world_only_event(module)->id);
    run(module, "z", "reject(no)");
    EXPECT_TEXT(mend(module, first, "label", "z"), "");
    world_run(module);
    EXPECT_TEXT(world_said(module), "y1 x2");
    EXPECT_TEXT(world_discard(module, world_only_event(module)->id), "");
    world_run(module);
    EXPECT_TEXT(world_said(module), "y1 x2 x1");
    world_expect_sound_store(module);
}

Test(order, none_blocks_only_the_key_that_fails) {
    world *module = blocked_world(LONE_A("key: label, exception_destination: none"));
    world_settle(module);
    EXPECT_TEXT(world_said(module), "y1");
    EXPECT_NUMBER(world_status(module)->failed, 0);
}

/* What a restart and one message of another key ask of the store. */
static uint64_t cost_beside(size_t blocked_count) {
    world *module = world_start(LONE_A("key: label"));
    run(module, "x", "reject(no)");
    world_post_many(module, "Run", "x", "", blocked_count);
    world_run(module);
    EXPECT_NUMBER(world_destination(module, "component.a")->awaiting_order, blocked_count);

    uint64_t before = module->watch.put_count + module->watch.seek_count;
    world_restart(module, NULL);
    run(module, "y", "say(free)");
    EXPECT_TEXT(world_said(module), "free");
    cr_expect_gt(world_turn(module), 1000);
    return module->watch.put_count + module->watch.seek_count - before;
}

/* The cost does not depend on the number at all. The benchmark has the million. */
Test(order, blocked_key_costs_others_nothing) {
    EXPECT_NUMBER(cost_beside(16000), cost_beside(10));
}

Test(order, keys_take_turns) {
    world *module = world_start(LONE_A("key: label"));
    world_pause(module, "component.a");
    for (size_t index = 0; index < 3; index++)
        world_send_labelled(module, "x", "say(x)");
    world_send_labelled(module, "y", "say(y)");
    world_resume(module, "component.a");
    world_run(module);
    EXPECT_TEXT(world_said(module), "x y x x");
}

Test(order, a_message_without_a_usable_key_fails_alone) {
    world *module = world_start(LONE_A("key: label"));
    run(module, "", "say(never)");
    run(module, repeated("k", HOP_MAX_KEY_LENGTH + 1), "say(never)");
    run(module, repeated("k", HOP_MAX_KEY_LENGTH), "say(longest)");
    EXPECT_TEXT(world_said(module), "longest");
    const Twohop__Admin__EventPage *page = world_events(module);
    cr_assert_eq(page->n_events, 2);
    EXPECT_TEXT(page->events[0]->error, "it has no key: field \"label\" is empty");
    EXPECT_CONTAINS(page->events[1]->error, "is past the limit of 256 bytes");
}

static const char *key_in(const char *type_name, const char *path, const char *json) {
    const hop_type *type = hop_schema_type(sound("module: probe\n" LONE_A(""))->schema, type_name);
    hop_key_field field;
    hop_bytes payload = {0};
    hop_error error;
    if (!hop_key_field_find(type, path, &field, test_arena(), &error))
        return text_of("%s", error.text);
    cr_assert(hop_json_to_payload(type, hop_bytes_of_text(json), test_arena(), &payload, &error));
    const char *key = NULL;
    cr_assert(hop_key_field_read(&field, payload, test_arena(), &key));
    if (key == NULL)
        return hop_key_field_defaults_to_zero(&field) ? "zero" : "none";
    return key;
}

Test(order, a_key_is_a_string_an_integer_or_an_enum) {
    EXPECT_TEXT(
        key_in("probe.Job", "note.inner.text", "{\"note\": {\"inner\": {\"text\": \"å\"}}}"), "å");
    EXPECT_TEXT(key_in("probe.Job", "note.text", "{}"), "none");
    EXPECT_TEXT(key_in("probe.Job", "count", "{\"count\": 4294967295}"), "4294967295");
    EXPECT_TEXT(key_in("probe.Job", "count", "{}"), "zero");
    EXPECT_TEXT(key_in("probe.Job", "big_number", "{\"big_number\": -7}"), "-7");
    EXPECT_TEXT(key_in("probe.Sundry", "debt", "{\"debt\": -3}"), "-3");
    EXPECT_TEXT(key_in("probe.Sundry", "debt", "{}"), "none");
    EXPECT_TEXT(key_in("probe.Sundry", "serial", "{\"serial\": \"18446744073709551615\"}"),
                "18446744073709551615");
    EXPECT_TEXT(key_in("probe.Sundry", "colour", "{\"colour\": \"GREEN\"}"), "1");

    EXPECT_CONTAINS(key_in("probe.Job", "lable", ""), "Did you mean \"label\"?");
    EXPECT_CONTAINS(key_in("probe.Job", "notes.text", ""), "is a list or a map");
    EXPECT_CONTAINS(key_in("probe.Job", "label.size", ""), "has no fields");
    EXPECT_CONTAINS(key_in("probe.Sundry", "ratio", ""), "cannot be a key");
    EXPECT_CONTAINS(key_in("probe.Secret", "pin", ""), "is sensitive");
}

Test(order, check_finds_mistakes_in_keys_and_instances) {
    const char *lines = mistakes_in(
        "module: probe\n"
        "components:\n"
        "  a: {implementation: leaf, key: label, ordered: true}\n"
        "  b: {implementation: leaf, on_failure: skip}\n"
        "  c: {implementation: leaf, key: label, instance: {starts: [Run]}}\n"
        "  d: {implementation: vault, key: {Keep: label, Talley: count}}\n"
        "  e: {implementation: flow, references: {self: e}}\n"
        "  f: {implementation: flow, references: {self: f}, key: label, instance: {}}\n"
        "  g: {implementation: flow, references: {self: g}, key: {Go: label},\n"
        "      instance: {starts: [Begin], on_unknown: Peek}}\n"
        "  h: {implementation: flow, references: {self: h}, instance: {starts: [Begin]}}\n"
        "imports:\n"
        "  i: {service: probe.Step, http: \"http://127.0.0.1:1\", key: label, backup: j}\n"
        "  j: {service: probe.Step, http: \"http://127.0.0.1:1\"}\n");
    const char *const wanted[] = {
        ":3:34: key keeps order for each key, and ordered for all",
        ":4:41: on_failure says",
        ":5:51: an instance needs a type for its state",
        ":6:35: key: Tally has none",
        ":6:49: key: probe.Vault has no operation \"Talley\"",
        ":7:3: HOP_COMPONENT(flow) has a .state",
        ":8:57: key of Stray: twohop.FailedEvent has no field \"label\"",
        ":8:74: nothing starts an instance",
        ":9:57: key: Begin has none",
        ":10:47: on_unknown: Peek cannot stand in",
        ":11:62: an instance is found by its key",
        "backup: import.i keeps order",
    };
    for (size_t index = 0; index < HOP_COUNT(wanted); index++)
        EXPECT_CONTAINS(lines, wanted[index]);
}

Test(order, lines_outlast_a_change_of_the_descriptor) {
    world *module = blocked_world(LONE_A("key: label"));
    world_restart(module, LONE_A(""));
    EXPECT_TEXT(mend(module, world_only_event(module)->id, "count", "1"), "");
    world_run(module);
    EXPECT_TEXT(world_said(module), "y1 x1 x2");

    module = blocked_world(LONE_A("key: label"));
    world_pause(module, "component.a");
    EXPECT_TEXT(mend(module, world_only_event(module)->id, "count", "1"), "");
    world_restart(module, "components: {b: {implementation: leaf, key: label, renamed_from: a}}\n");
    world_resume(module, "component.b");
    world_run(module);
    EXPECT_TEXT(world_said(module), "y1 x1 x2");
    world_expect_sound_store(module);
}
