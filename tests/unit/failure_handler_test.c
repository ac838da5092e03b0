/* on_failed_event. The probe's handler does the failed job's label, and decides by its error. */
#include "tests/support/descriptors.h"
#include "tests/support/world.h"

SUITE(failure_handler);

#define TRIAGED                                                                                    \
    "on_failed_event: t\n"                                                                         \
    "components:\n"                                                                                \
    "  a: {implementation: leaf}\n"                                                                \
    "  b: {implementation: leaf, style: async}\n"                                                  \
    "  t: {implementation: triage, references: {next: b}}\n" EXPORT_IN

static const char *state_after(world *module, const char *label, const char *script) {
    world_send_labelled(module, label, script);
    hop_delivery *delivery = module->deliveries[module->delivery_count - 1];
    world_settle(module);
    return world_event(module, hop_id_format((hop_id){delivery->id_run, delivery->id_number}).text)
        ->state;
}

Test(failure_handler, failure_handler_is_told) {
    world *module = world_start(TRIAGED);
    EXPECT_TEXT(state_after(module, "", "reject(leave)"), "open");
    EXPECT_CONTAINS(world_log(module), text_of("told of %s: rejected in a, a probe.Job",
                                               world_only_event(module)->id));
    EXPECT_TEXT(state_after(module, "", "reject(discard)"), "discarded");
    EXPECT_TEXT(state_after(module, "", "once(reject(resubmit))"), "resolved");
    EXPECT_NUMBER(count_of(world_log(module), "told of"), 3);
}

Test(failure_handler, resubmission_waits_its_delay_and_is_not_told_of_again) {
    world *module = world_start(TRIAGED);
    world_send(module, "reject(resubmit)");
    world_advance_ms(module, 4999);
    EXPECT_NUMBER(world_status(module)->failed, 0);
    EXPECT_NUMBER(world_destination(module, "export.in")->scheduled, 1);
    world_settle(module);
    EXPECT_NUMBER(world_only_event(module)->attempts, 2);
    EXPECT_NUMBER(count_of(world_log(module), "told of"), 1);
    EXPECT_CONTAINS(world_audit(module, world_only_event(module)->id), "on_failed_event resubmit");
}

Test(failure_handler, its_own_failures_cannot_loop) {
    world *module = world_start(TRIAGED);
    EXPECT_TEXT(state_after(module, "reject", "reject(discard)"), "open");
    EXPECT_NUMBER(world_status(module)->failed, 2);
    EXPECT_TEXT(state_after(module, "next(reject)", "reject"), "open");
    EXPECT_NUMBER(world_status(module)->failed, 4);
    EXPECT_NUMBER(count_of(world_log(module), "told of"), 2);
}

Test(failure_handler, notice_outlasts_a_crash_and_yields_to_an_operator) {
    world *module = world_start(TRIAGED);
    world_pause(module, "t");
    world_send(module, "reject(discard)");
    world_send(module, "reject(discard)");
    world_run(module);
    world_restart(module, NULL);
    const char *edited = world_events(module)->events[0]->id;
    world_set_field(module, edited, "count", "1");
    world_resume(module, "t");
    world_run(module);
    EXPECT_TEXT(world_only_event(module)->id, edited);
}
