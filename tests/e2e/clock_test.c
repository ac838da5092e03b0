/* A step of the wall clock under a real engine and its workers, by libfaketime. */
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

#include <stdlib.h>

SUITE(clock);

static process *start_engine_on_a_false_clock(const char *descriptor) {
    write_scratch("offset", "+0");
    setenv("TZ", "UTC", true);
    setenv("ASAN_OPTIONS", "abort_on_error=1:verify_asan_link_order=0", true);
    setenv("FAKETIME_TIMESTAMP_FILE", scratch_path("offset"), true);
    setenv("FAKETIME_NO_CACHE", "1", true);
    setenv("FAKETIME_DONT_FAKE_MONOTONIC", "1", true);
    setenv("LD_PRELOAD", FAKETIME_LIBRARY, true);
    process *engine = start_engine(descriptor);
    unsetenv("LD_PRELOAD");
    return engine;
}

static void set_clock(const char *offset) {
    output_of(run_shell("echo %s >next && mv next offset", offset));
}

Test(clock, clock_step_harms_nothing) {
    process *engine = start_engine_on_a_false_clock("retry: {delay: 2s}\n" LONE_A("timeout: 1h"));
    send_job("long", "await(go) say(finished)");
    AWAIT(logged(engine, "ran long") == 1);
    set_clock("+400d");
    AWAIT(json_real_value(json_object_get(destination_status("export.in"), "oldest_age")) >
          399.0 * 24 * 3600);

    send_job("retried", "once(fail)");
    AWAIT(logged(engine, "attempt 1 failed") == 1);
    set_clock("-400d");
    AWAIT(logged(engine, "ran retried component.a#2") == 1);

    write_scratch("go", "");
    wait_until_idle();
    EXPECT_NUMBER(logged(engine, "ran long"), 1);
    EXPECT_LACKS(stop_engine(engine), "timeout");
}

Test(clock, service_window_opens_when_the_clock_is_set) {
    process *engine = start_engine_on_a_false_clock(
        LONE_A("service_window: {days: sun, from: '22:00', to: '06:00', zone: Europe/Oslo}"));
    set_clock("'2031-07-05 12:00:00'");
    send_job("nightly", "");
    EXPECT_TEXT(text_at(destination_status("component.a"), "opens_at"), "2031-07-06T20:00:00.000Z");
    EXPECT_CONTAINS(output_of(TWOHOP("status")), "component.a is closed until 2031-07-06T20:00");
    EXPECT_CONTAINS(errors_of(TWOHOP("wait", "--idle", "--timeout", "1ms"), 1),
                    "component.a is closed, and has 1 message");

    set_clock("'2031-07-07 01:00:00'");
    AWAIT(logged(engine, "ran nightly component.a#1") == 1);
}
