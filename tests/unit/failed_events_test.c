/* Reading, editing, resubmitting and discarding failed events. */
#include "probe.hop.h"
#include "tests/support/descriptors.h"
#include "tests/support/linked_probe.h"
#include "tests/support/world.h"

SUITE(failed_events);

static const char *fail_for_good(world *module, const char *script) {
    world_send(module, script);
    world_settle(module);
    world_take_runs(module);
    return world_only_event(module)->id;
}

Test(failed_events, failed_event_tells_the_whole_story) {
    world *module = world_start(A_THEN_B(""));
    int64_t sent_ms = module->clock.wall_ms;
    const Twohop__Admin__Event *event =
        world_event(module, fail_for_good(module, "once(fail(at first)) next(fail(later))"));

    EXPECT_CONTAINS(event->payload->json, "\"script\":\"once(fail(at first)) next(fail(later))\"");
    EXPECT_TEXT(event->destination, "component.a");
    EXPECT_TEXT(event->operation, "Run");
    cr_assert_eq(event->n_history, 6);
    EXPECT_NUMBER(event->history[0]->time_ms, sent_ms);
    EXPECT_TEXT(event->history[0]->destination, "export.in");
    EXPECT_TEXT(path_of(event->history[0]), "a");
    EXPECT_TEXT(event->history[0]->error, "at first");
    for (size_t index = 1; index < event->n_history; index++) {
        cr_expect_gt(event->history[index]->time_ms, event->history[index - 1]->time_ms);
        EXPECT_TEXT(event->history[index]->destination, "component.a");
        EXPECT_TEXT(path_of(event->history[index]), "a > b");
        EXPECT_TEXT(event->history[index]->error, "later");
    }
}

Test(failed_events, resubmit_returns_to_where_it_failed) {
    world *module = world_start(A_THEN_B("style: async, retry: {max_failed_deliveries: 2}"));
    const char *id = fail_for_good(module, "next(fail)");
    EXPECT_TEXT(world_resubmit(module, id), "");
    EXPECT_NUMBER(world_status(module)->failed, 0);

    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "b<component.b#1* b<component.b#2*");
    const Twohop__Admin__Event *event = world_only_event(module);
    EXPECT_TEXT(event->id, id);
    EXPECT_NUMBER(event->n_history, 4);
}

Test(failed_events, second_resubmission_is_refused_before_and_after_success) {
    world *module = world_start(LONE_A(""));
    const char *id = fail_for_good(module, "once(reject)");
    EXPECT_TEXT(world_resubmit(module, id), "");
    EXPECT_CONTAINS(world_resubmit(module, id), "has already been resubmitted");
    world_settle(module);
    EXPECT_CONTAINS(world_resubmit(module, id), "by tester, and is resolved");
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1*");
}

Test(failed_events, discarded_event_is_gone) {
    world *module = world_start(LONE_A(""));
    const char *id = fail_for_good(module, "reject");
    EXPECT_TEXT(world_discard(module, id), "");
    EXPECT_NUMBER(world_status(module)->failed, 0);
    EXPECT_CONTAINS(world_resubmit(module, id), "has been discarded by tester");
}

static const Probe__Job *last_delivered(const world *module) {
    return hop_arena_unpack(test_arena(), &probe__job__descriptor,
                            module->deliveries[module->delivery_count - 1]->payload);
}

Test(failed_events, edit_is_typed) {
    world *module = world_start(LONE_A(""));
    /* The script "reject", and field 99, which the schema does not have. */
    world_send_message(module,
                       wire_message("in", "Run", hop_bytes_of_text("\x0a\x06reject\x98\x06\x07")));
    world_run(module);
    const char *id = world_only_event(module)->id;

    EXPECT_CONTAINS(world_set_field(module, id, "cuont", "1"), "Did you mean \"count\"?");
    EXPECT_CONTAINS(world_set_field(module, id, "count", "many"), "field \"count\" takes");
    EXPECT_CONTAINS(world_set_field(module, id, "count", "-1"), "field \"count\" takes");
    EXPECT_CONTAINS(world_set_payload(module, id, "{\"colour\": 1}"), "no field \"colour\"");
    cr_expect_null(world_event(module, id)->original_payload);

    EXPECT_TEXT(world_set_payload(module, id, "{\"script\": \"say(mended)\"}"), "");
    EXPECT_TEXT(world_set_field(module, id, "count", "7"), "");
    EXPECT_CONTAINS(world_event(module, id)->original_payload->json, "\"script\":\"reject\"");

    EXPECT_TEXT(world_resubmit(module, id), "");
    world_settle(module);
    EXPECT_NUMBER(module->delivery_count, 2);
    const Probe__Job *job = last_delivered(module);
    EXPECT_TEXT(job->script, "say(mended)");
    EXPECT_NUMBER(job->count, 7);
    cr_assert_eq(job->base.n_unknown_fields, 1);
    EXPECT_NUMBER(job->base.unknown_fields[0].tag, 99);
}

/* The notes of the message, each with a star if it has a field that the schema does not know. */
static const char *notes_after_replacing_them(const char *notes_json) {
    world *module = world_start(LONE_A(""));
    /* The script "reject", the note "a" with field 99, and the note "b". */
    const char *payload = "\x0a\x06reject\x32\x06\x0a\x01\x61\x98\x06\x07\x32\x03\x0a\x01\x62";
    world_send_message(module, wire_message("in", "Run", hop_bytes_of_text(payload)));
    world_run(module);
    const char *id = world_only_event(module)->id;
    EXPECT_TEXT(world_set_payload(module, id, text_of("{\"notes\": [%s]}", notes_json)), "");
    world_resubmit(module, id);

    const Probe__Job *job = last_delivered(module);
    const char *notes = "";
    for (size_t index = 0; index < job->n_notes; index++)
        notes = text_of("%s%s%s", notes, job->notes[index]->text,
                        job->notes[index]->base.n_unknown_fields > 0 ? "*" : "");
    return notes;
}

Test(failed_events, unknown_fields_stay_with_their_own_item) {
    EXPECT_TEXT(notes_after_replacing_them("{\"text\": \"b\"}"), "b");
    EXPECT_TEXT(notes_after_replacing_them("{\"text\": \"b\"}, {\"text\": \"a\"}"), "ba*");
    EXPECT_TEXT(notes_after_replacing_them("{\"text\": \"c\"}, {\"text\": \"b\"}"), "c*b");
}

Test(failed_events, edit_reaches_into_messages_lists_and_maps) {
    world *module = world_start(LONE_A(""));
    const char *id = fail_for_good(module, "reject");
    const char *assignments[][2] = {
        {"note.inner.text", "42"}, {"notes", "[{\"text\": \"a\"}, {\"text\": \"b\"}]"},
        {"notes[1].text", "c"},    {"tags[colour]", "red"},
        {"tags[colour]", "blue"},  {"bigNumber", "9007199254740993"},
    };
    for (size_t index = 0; index < HOP_COUNT(assignments); index++)
        EXPECT_TEXT(world_set_field(module, id, assignments[index][0], assignments[index][1]), "");
    EXPECT_CONTAINS(world_set_field(module, id, "notes[2].text", "d"), "notes[0] to [1]");

    const char *json = world_event(module, id)->payload->json;
    EXPECT_CONTAINS(json, "\"inner\":{\"text\":\"42\"}");
    EXPECT_CONTAINS(json, "\"notes\":[{\"text\":\"a\"},{\"text\":\"c\"}]");
    EXPECT_CONTAINS(json, "\"tags\":{\"colour\":\"blue\"}");
    EXPECT_CONTAINS(json, "\"big_number\":\"9007199254740993\"");
}

Test(failed_events, large_payload_survives_retries_an_edit_and_a_resubmission) {
    world *module = world_start(LONE_A(""));
    const char *label = repeated("x", 100000);
    world_send_message(module, wire_message("in", "Run", probe_job(label, "fail", test_arena())));
    world_settle(module);

    const char *id = world_only_event(module)->id;
    EXPECT_TEXT(world_set_field(module, id, "script", ""), "");
    EXPECT_TEXT(world_resubmit(module, id), "");
    world_run(module);
    EXPECT_TEXT(last_delivered(module)->label, label);
    EXPECT_NUMBER(world_destination(module, "component.a")->completed, 1);
}
