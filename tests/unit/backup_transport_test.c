/* The backup of an import. The test stands in for the workers that call the two APIs. */
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "tests/support/reading.h"
#include "tests/support/world.h"

SUITE(backup_transport);

#define IMPORTS(main_keys, spare_keys)                                                             \
    "retry: {max_failed_deliveries: 3, delay: 1s, factor: 1}\n"                                    \
    "components: {a: {implementation: leaf}}\n"                                                    \
    "imports:\n"                                                                                   \
    "  main: {service: probe.Step, http: 'http://127.0.0.1:1', " main_keys "}\n"                   \
    "  spare: {service: probe.Step, http: 'http://127.0.0.1:2', " spare_keys "}\n"
#define WITH_BACKUP IMPORTS("backup: spare", "") "exports: {in: {target: main}}\n"

typedef enum { WORKS, FAILS, REJECTS, IS_DOWN } conduct;

static hop_outcome *outcome_of(const hop_delivery *delivery, conduct api) {
    hop_outcome *outcome = hop_arena_message(test_arena(), &twohop__worker__outcome__descriptor);
    outcome->token = delivery->token;
    if (api == WORKS)
        return outcome;
    outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__FAILED;
    outcome->failure = hop_arena_message(test_arena(), &twohop__worker__failure__descriptor);
    outcome->failure->error = hop_field_of_bytes(hop_bytes_of_text("no luck"));
    outcome->failure->is_unavailable = api == IS_DOWN;
    if (api == REJECTS)
        outcome->failure->reason = TWOHOP__REASON__REJECTED;
    return outcome;
}

/* Returns the calls that were made meanwhile, each as "IMPORT:MESSAGE#ATTEMPT ". */
static const char *calls_in(world *module, uint64_t duration_ms, conduct primary, conduct spare) {
    const char *calls = "";
    for (;;) {
        uint64_t wait_ms = world_turn(module);
        if (module->next_delivery < module->delivery_count) {
            const hop_delivery *call = module->deliveries[module->next_delivery++];
            size_t import = module->assembly->destinations[call->destination].component;
            const char *name = module->assembly->components[import].name;
            calls = text_of("%s%s:%d#%d ", calls, name, (int)call->id_number, (int)call->attempt);
            hop_engine_report(module->engine,
                              outcome_of(call, hop_text_equals(name, "main") ? primary : spare));
        } else if (wait_ms > duration_ms) {
            fake_clock_advance(&module->clock, duration_ms);
            return calls;
        } else {
            fake_clock_advance(&module->clock, wait_ms);
            duration_ms -= wait_ms;
        }
    }
}

Test(backup_transport, message_moves_with_its_id_and_history_and_gets_fresh_retries) {
    world *module = world_start(WITH_BACKUP);
    world_send(module, "");
    EXPECT_TEXT(calls_in(module, 60000, FAILS, FAILS),
                "main:1#1 main:1#2 main:1#3 spare:1#4 spare:1#5 spare:1#6 ");
    const Twohop__Admin__Event *event = world_only_event(module);
    EXPECT_TEXT(event->destination, "import.spare");
    cr_assert_eq(event->n_history, 6);
    EXPECT_TEXT(event->history[2]->destination, "import.main");
}

Test(backup_transport, rejected_message_is_not_taken_over) {
    world *module = world_start(WITH_BACKUP);
    world_send(module, "");
    EXPECT_TEXT(calls_in(module, 60000, REJECTS, WORKS), "main:1#1 ");
    EXPECT_TEXT(world_only_event(module)->destination, "import.main");
}

Test(backup_transport, short_outage_is_waited_out) {
    world *module = world_start(WITH_BACKUP);
    world_send(module, "");
    EXPECT_TEXT(calls_in(module, 1000, IS_DOWN, WORKS), "main:1#1 main:1#1 ");
    EXPECT_TEXT(calls_in(module, 60000, WORKS, WORKS), "main:1#1 ");
}

Test(backup_transport, backup_stands_in_until_a_probe_succeeds) {
    world *module = world_start(WITH_BACKUP);
    for (size_t count = 0; count < 100; count++)
        world_send(module, "");
    const char *calls = calls_in(module, 2100, IS_DOWN, WORKS);
    EXPECT_NUMBER(count_of(calls, "main:"), 3);
    EXPECT_NUMBER(count_of(calls, "spare:"), 100);
    EXPECT_TEXT(world_destination(module, "import.main")->error,
                "its messages go to import.spare: no luck");

    world_send(module, "");
    EXPECT_TEXT(calls_in(module, 10000, IS_DOWN, WORKS), "spare:101#1 ");
    world_restart(module, NULL);
    world_send(module, "");
    EXPECT_TEXT(calls_in(module, 10000, IS_DOWN, WORKS), "main:102#1 spare:102#1 ");
    world_send(module, "");
    world_send(module, "");
    calls_in(module, 0, WORKS, WORKS);
    world_send(module, "");
    EXPECT_TEXT(calls_in(module, 0, WORKS, WORKS), "main:105#1 ");
    EXPECT_TEXT(world_destination(module, "import.main")->state, "active");
}

Test(backup_transport, subscription_has_the_backup_of_its_target) {
    world *module =
        world_start(IMPORTS("backup: spare", "") "topics: {t: {service: probe.Step}}\n"
                                                 "subscriptions: {s: {topic: t, target: main}}\n"
                                                 "exports: {in: {target: t}}\n");
    world_send(module, "");
    calls_in(module, 60000, FAILS, WORKS);
    EXPECT_NUMBER(world_destination(module, "import.spare")->completed, 1);
}

Test(backup_transport, lines_from_before_the_backup_go_over_too) {
    for (conduct primary = FAILS; primary <= IS_DOWN; primary += IS_DOWN - FAILS) {
        world *module = world_start(IMPORTS("key: label", "") "exports: {in: {target: main}}\n");
        for (size_t count = 0; count < 3; count++)
            world_send_labelled(module, "x", "");
        world_restart(module, WITH_BACKUP);
        EXPECT_NUMBER(count_of(calls_in(module, 60000, primary, WORKS), "spare:"), 3);
    }
}

Test(backup_transport, diagram_leads_to_the_backup) {
    const Twohop__Admin__Assembly *view =
        WORLD_ADMIN(world_start(WITH_BACKUP), GET_ASSEMBLY, NULL)->assembly;
    cr_assert_eq(view->n_diversions, 1);
    EXPECT_TEXT(view->diversions[0]->to, "import.spare");
}

Test(backup_transport, check_refuses_a_wrong_backup) {
    const char *const cases[][2] = {
        {IMPORTS("backup: spar", ""), "\"spar\" is none. Did you mean \"spare\"?"},
        {IMPORTS("backup: a", ""), "backup has to be another import"},
        {IMPORTS("backup: main", ""), "backup leads back to import.main"},
        {IMPORTS("backup: spare", "backup: import.main"), "backup leads back to import.spare"},
        {IMPORTS("backup: spare, exception_destination: none", ""), "import.main keeps order"},
        {IMPORTS("backup: spare", "exception_destination: none"), "import.spare keeps order"},
        {IMPORTS("backup: other", "") "  other: {service: probe.Query, http: 'http://127.0.0.1:3'}",
         "\"other\" has the service probe.Query. Name an import of probe.Step"},
        {IMPORTS("exception_destination: import.far",
                 "") "  far: {service: probe.Step, export: in, "
                     "zmq: 'tcp://127.0.0.1:3', backup: main}",
         "backup leads back to import.far"},
    };
    for (size_t index = 0; index < HOP_COUNT(cases); index++)
        EXPECT_CONTAINS(mistakes_in(text_of("module: probe\n%s", cases[index][0])),
                        cases[index][1]);
}
