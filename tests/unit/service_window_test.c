/* Service windows: when they are open, what that does, and what `check` says of a wrong one. */
#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"
#include "runtime/engine/forwarder.h"
#include "tests/support/descriptors.h"
#include "tests/support/reading.h"
#include "tests/support/world.h"
#include "tests/support/world_instances.h"
#include "tests/support/world_sessions.h"

#include <stdlib.h>
#include <time.h>

SUITE(service_window);

#define MINUTE_MS INT64_C(60000)
#define WEEKEND_NIGHTS                                                                             \
    "service_window: {days: [sat, sun], from: '22:00', to: '06:00', zone: Europe/Oslo}"
/* A world begins at 08:00 in UTC, on Friday 15 January 2027. */
#define FROM_NINE "service_window: {from: '09:00', to: '10:00'}"
#define UNTIL_NINE "service_window: {to: '09:00'}"

static int64_t moment(const char *text) {
    int64_t wall_ms = 0;
    hop_error error;
    cr_assert(hop_parse_time(text, &wall_ms, &error), "%s", error.text);
    return wall_ms;
}

/* Lets the time pass in one leap. */
static void leap_to(world *module, const char *time) {
    fake_clock_advance(&module->clock, (uint64_t)(moment(time) - module->clock.wall_ms));
    world_run(module);
}

static const char *state_of(world *module, const char *destination) {
    const Twohop__Admin__Status__Destination *status = world_destination(module, destination);
    return status->opens_at_ms == 0 ? status->state
                                    : text_of("%s until %.16s", status->state,
                                              hop_format_time(status->opens_at_ms).text);
}

/* Sends a message two seconds before `opening`, and expects it to wait for exactly that long. */
static void expect_opening(world *module, const char *opening) {
    leap_to(module, hop_format_time(moment(opening) - 2000).text);
    world_send(module, "");
    world_advance_ms(module, 1999);
    EXPECT_TEXT(world_take_runs(module), "");
    world_advance_ms(module, 1);
    EXPECT_CONTAINS(world_take_runs(module), "a<component.a#1");
}

static void expect_closing(world *module, const char *closing) {
    leap_to(module, hop_format_time(moment(closing) - 1).text);
    world_send(module, "");
    world_advance_ms(module, 1);
    world_send(module, "");
    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1");
}

static void expect_resuming_to_pass_a_pause(void) {
    world *module = world_start(LONE_FLOW("", ""));
    world_step(module, "Begin", "x", "once(reject(no)) say(resumed)");
    world_pause(module, "component.f");
    world_step(module, "Go", "x", "say(next)");
    EXPECT_TEXT(world_steer(module, "x", STEER(RESUME)), "");
    world_settle(module);
    EXPECT_TEXT(world_said(module), "resumed");
}

Test(service_window, an_instance_is_scheduled_outside_its_window) {
    world *module = world_start(LONE_FLOW("", WEEKEND_NIGHTS));
    world_step(module, "Begin", "x", "say(x)");
    EXPECT_TEXT(world_instances(module, NULL), "x:scheduled");
    EXPECT_TEXT(world_messages(module, "component.f"), "say(x):scheduled");
}

Test(service_window, service_window_delays_delivery) {
    world *module = world_start(LONE_A(WEEKEND_NIGHTS));
    world_send(module, "");
    leap_to(module, "2027-01-16T03:00+01:00"); /* Saturday, but the night is Friday's. */
    world_restart(module, NULL);
    EXPECT_TEXT(state_of(module, "component.a"), "closed until 2027-01-16T21:00");
    EXPECT_NUMBER(world_destination(module, "component.a")->depth, 1);
    expect_opening(module, "2027-01-16T22:00+01:00");
    expect_closing(module, "2027-01-17T06:00+01:00");
    expect_opening(module, "2027-01-17T22:00+01:00");
    expect_closing(module, "2027-01-18T06:00+01:00");
    EXPECT_TEXT(state_of(module, "component.a"), "closed until 2027-01-23T21:00");

    /* These two nights have seven hours and nine. */
    expect_opening(module, "2027-03-27T22:00+01:00");
    expect_closing(module, "2027-03-28T06:00+02:00");
    expect_opening(module, "2027-10-30T22:00+02:00");
    expect_closing(module, "2027-10-31T06:00+01:00");
    EXPECT_LACKS(world_log(module), "#2");

    expect_resuming_to_pass_a_pause();
}

static const hop_window *window_of(const char *keys) {
    return sound(text_of("module: probe\n" LONE_A("service_window: {%s}"), keys))
        ->destinations[0]
        .window;
}

/* The next four changes, in UTC. */
static const char *changes_of(const char *keys, const char *start) {
    const hop_window *window = window_of(keys);
    const char *text = "";
    int64_t wall_ms = moment(start);
    for (size_t count = 0; count < 4; count++) {
        hop_window_phase phase = hop_window_at(window, wall_ms);
        wall_ms = phase.ends_ms;
        text = text_of("%s%s%.8s ", text, phase.is_closed ? "+" : "-",
                       hop_format_time(wall_ms).text + strlen("2027-01-"));
    }
    return text;
}

Test(service_window, skipped_hour_is_not_made_up_for) {
    EXPECT_TEXT(changes_of("from: '02:30', to: '04:00', zone: Europe/Oslo", "2027-03-28"),
                "+28T01:00 -28T02:00 +29T00:30 -29T02:00 ");
    EXPECT_TEXT(changes_of("from: '01:30', to: '02:30', zone: Europe/Oslo", "2027-03-28"),
                "+28T00:30 -28T01:00 +28T23:30 -29T00:30 ");
    EXPECT_TEXT(changes_of("days: sun, from: '2:00', to: '2:30', zone: Europe/Oslo", "2027-03-22"),
                "+04T00:00 -04T00:30 +11T00:00 -11T00:30 ");
}

Test(service_window, repeated_hour_counts_twice) {
    EXPECT_TEXT(changes_of("from: '02:15', to: '02:45', zone: Europe/Oslo", "2027-10-31"),
                "+31T00:15 -31T00:45 +31T01:15 -31T01:45 ");
}

Test(service_window, whole_days_run_together) {
    EXPECT_TEXT(changes_of("days: [sat, sun]", "2027-01-15"),
                "+16T00:00 -18T00:00 +23T00:00 -25T00:00 ");
    EXPECT_NUMBER(hop_window_at(window_of("days: daily"), 0).ends_ms, HOP_END_OF_TIME);
}

static bool is_weekend_night(int64_t wall_ms) {
    time_t second = wall_ms / 1000;
    struct tm local;
    localtime_r(&second, &local);
    if (local.tm_hour >= 22)
        return local.tm_wday == 6 || local.tm_wday == 0;
    return local.tm_hour * 60 + local.tm_min < 150 && local.tm_wday <= 1;
}

/* Among them are changes of half an hour, changes at midnight, and a day that was skipped. */
Test(service_window, window_follows_the_clocks_of_any_zone) {
    const char *const zones[] = {"America/Santiago",  "Australia/Lord_Howe", "Pacific/Apia",
                                 "Africa/Casablanca", "Asia/Kathmandu",      "Europe/Dublin"};
    for (size_t index = 0; index < HOP_COUNT(zones); index++) {
        const hop_window *window =
            window_of(text_of("days: weekend, from: '22:00', to: '02:30', zone: %s", zones[index]));
        setenv("TZ", zones[index], true);
        tzset();
        size_t wrong_count = 0;
        const int64_t end_ms = moment("2045-01-01");
        for (int64_t wall_ms = moment("2011-01-01"); wall_ms < end_ms;) {
            hop_window_phase phase = hop_window_at(window, wall_ms);
            for (; wall_ms < phase.ends_ms; wall_ms += 173 * MINUTE_MS)
                wrong_count += is_weekend_night(wall_ms) == phase.is_closed;
            wall_ms = phase.ends_ms;
            wrong_count += is_weekend_night(wall_ms - 1) == phase.is_closed;
            wrong_count += is_weekend_night(wall_ms) != phase.is_closed;
        }
        cr_expect_eq(wrong_count, 0, "%s", zones[index]);
    }
}

Test(service_window, loading_a_zone_leaves_that_of_the_process) {
    setenv("TZ", "Asia/Tokyo", true);
    window_of("days: mon, zone: Europe/Oslo");
    EXPECT_TEXT(getenv("TZ"), "Asia/Tokyo");
}

Test(service_window, window_follows_a_step_of_the_clock) {
    world *module = world_start(LONE_A(FROM_NINE));
    world_send(module, "");
    uint64_t wait_ms = world_turn(module);
    module->clock.wall_ms += 90 * MINUTE_MS;
    cr_expect_leq(wait_ms, 5000);
    world_advance_ms(module, wait_ms);
    EXPECT_TEXT(world_take_runs(module), "a<component.a#1");

    module->clock.wall_ms -= 90 * MINUTE_MS;
    world_send(module, "");
    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "");
    EXPECT_CONTAINS(world_log(module), "window is open until 2027-01-15T10:00");
}

Test(service_window, closing_takes_back_what_has_not_begun) {
    world *module = world_start(LONE_A(UNTIL_NINE));
    world_send(module, "");
    fake_clock_advance(&module->clock, 60 * MINUTE_MS);
    world_turn(module);
    world_advance_ms(module, 1000);
    EXPECT_TEXT(world_take_runs(module), "");
    leap_to(module, "2027-01-16");
    EXPECT_TEXT(world_take_runs(module), "a<component.a#1");
}

Test(service_window, calls_of_components_are_queued) {
    world *module = world_start(A_THEN_B(FROM_NINE));
    world_send(module, "next()");
    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1");
    leap_to(module, "2027-01-15T09:00");
    EXPECT_TEXT(world_take_runs(module), "b<component.b#1");
}

Test(service_window, waiting_for_a_closed_target_costs_no_attempt) {
    world *module = world_start(A_ASKS_Q("{target: q, timeout: 1s}", FROM_NINE));
    world_send(module, "ask()");
    world_advance_ms(module, 50 * MINUTE_MS);
    EXPECT_CONTAINS(world_log(module), "\"q\" is closed until 2027-01-15T09:00");
    EXPECT_LACKS(world_log(module), "forty-two");
    world_advance_ms(module, 20 * MINUTE_MS);
    EXPECT_CONTAINS(world_log(module), "answer forty-two");
    EXPECT_LACKS(world_log(module), "#2");
}

Test(service_window, call_from_outside_is_told_when_to_come_back) {
    world *module = world_start("components: {q: {implementation: answerer, " FROM_NINE "}}\n"
                                "exports: {ask: {target: q}}\n");
    const world_reply *reply = world_call(module, "", "");
    world_run(module);
    EXPECT_NUMBER(reply->answer->kind, HOP_ANSWER(UNAVAILABLE));
    EXPECT_TEXT(reply->answer->error, "component.q is closed until 2027-01-15T09:00:00.000Z");
    EXPECT_NUMBER(reply->answer->retry_after_ms, 60 * MINUTE_MS);
}

Test(service_window, each_destination_on_the_way_has_its_own) {
    world *module =
        world_start("components: {a: {implementation: leaf, service_window: {from: '11:30'}}}\n"
                    "topics: {t: {service: probe.Step, service_window: {from: '10:00'}}}\n"
                    "subscriptions: {s: {topic: t, target: a, service_window: {from: '11:00'}}}\n"
                    "exports: {in: {target: t, " FROM_NINE "}}\n");
    EXPECT_TEXT(state_of(module, "subscription.s"), "closed until 2027-01-15T11:30");
    world_send(module, "");
    const char *const stops[][2] = {{"2027-01-15T08:59", "export.in"},
                                    {"2027-01-15T09:59", "topic.t"},
                                    {"2027-01-15T11:29", "subscription.s"}};
    for (size_t index = 0; index < HOP_COUNT(stops); index++) {
        leap_to(module, stops[index][0]);
        EXPECT_NUMBER(world_destination(module, stops[index][1])->depth, 1);
    }
    leap_to(module, "2027-01-15T11:30");
    EXPECT_TEXT(world_take_runs(module), "a<subscription.s#1");
}

Test(service_window, closed_queue_gives_sessions_nothing) {
    world *module = world_start("queues: {jobs: {service: probe.Step, " FROM_NINE "}}\n");
    world_send_message(module, job_for("queue.jobs", "early", ""));
    EXPECT_TEXT(world_consume(module, "queue.jobs"), "");
    leap_to(module, "2027-01-15T09:00");
    EXPECT_CONTAINS(world_consume(module, "queue.jobs"), "early");
}

Test(service_window, closed_link_sends_nothing_that_it_holds) {
    world *module = world_start(
        "components: {a: {implementation: leaf}}\n"
        "imports: {far: {service: probe.Step, zmq: 'tcp://127.0.0.1:1', export: in, " UNTIL_NINE
        "}}\n"
        "exports: {in: {target: far}}\n");
    hop_forwarder *link = hop_engine_forwarder(module->engine, 1);
    world_send(module, "");
    leap_to(module, "2027-01-15T08:30");
    cr_expect_not_null(hop_forwarder_next(link, test_arena()));
    leap_to(module, "2027-01-15T09:00");
    cr_expect_null(hop_forwarder_next(link, test_arena()));
    leap_to(module, "2027-01-16");
    cr_expect_not_null(hop_forwarder_next(link, test_arena()));
}

Test(service_window, days_read_as_people_type_them) {
    const char *const weekends[] = {
        "[sat, sun]", "[Saturday, SUNDAY]",   "[Sa, Su]", "'Sat., Sun.'",
        "sat-sun",    "[Sundays, saturdays]", "Weekend"};
    for (size_t index = 0; index < HOP_COUNT(weekends); index++)
        EXPECT_NUMBER(window_of(text_of("days: %s", weekends[index]))->days, 0x60);
    EXPECT_NUMBER(window_of("days: [Mon, Tues, Weds, Thurs, fri]")->days, 0x1F);
    EXPECT_NUMBER(window_of("days: Fri - Mon")->days, 0x71);
}

Test(service_window, check_names_a_wrong_window) {
    const char *const cases[][2] = {
        {"days: mon, zone: Europe/Olso", "has no zone \"Europe/Olso\""},
        {"days: mon, zone: Europe", "has no zone \"Europe\""},
        {"days: mon, zone: leapseconds", "has no zone \"leapseconds\""},
        {"days: [mon, s]", "days: \"s\" is not a day"},
        {"days: mon tue", "is not a day"},
        {"days: []", "days is empty"},
        {"from: '25:00'", "from: \"25:00\" is not a time of day"},
        {"to: 10pm", "to: \"10pm\" is not a time of day"},
        {"to: '10:00 pm'", "is not a time of day"},
        {"from: '06:00', to: '6:00'", "so it is empty"},
        {"from: '24:00'", "so it is empty"},
        {"zone: UTC", "does not say when it is open"},
        {"form: '06:00'", "Did you mean \"from\"?"},
    };
    for (size_t index = 0; index < HOP_COUNT(cases); index++)
        EXPECT_CONTAINS(
            mistakes_in(text_of("module: probe\n" LONE_A("service_window: {%s}"), cases[index][0])),
            cases[index][1]);
    EXPECT_CONTAINS(mistakes_in("module: probe\n" A_THEN_B("style: sync, " FROM_NINE)),
                    "would call \"b\" outside its service_window");
}
