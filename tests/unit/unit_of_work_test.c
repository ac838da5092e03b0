/* What a unit of work keeps and drops as its handlers answer, fault and fail. */
#include "tests/support/descriptors.h"
#include "tests/support/world.h"

SUITE(unit_of_work);

/* `a` asks `b`, which may ask itself, or send to `c`. */
#define A_ASKS_B                                                                                   \
    "components:\n"                                                                                \
    "  a: {implementation: asker, references: {query: b}}\n"                                       \
    "  b: {implementation: oracle, references: {query: b, next: c}}\n"                             \
    "  c: {implementation: leaf, style: async}\n" EXPORT_IN

Test(unit_of_work, sends_commit_with_the_acknowledgement) {
    world *module = world_start(A_THEN_B("style: async"));
    world_send(module, "next()");
    hop_engine_report(module->engine, world_handle(module));
    uint64_t earlier_count = module->watch.commit_count;
    world_turn(module);
    EXPECT_NUMBER(module->watch.commit_count - earlier_count, 1);

    world_restart(module, NULL);
    EXPECT_NUMBER(world_destination(module, "export.in")->depth, 0);
    EXPECT_NUMBER(world_destination(module, "component.b")->depth, 1);
}

Test(unit_of_work, failed_unit_sends_nothing) {
    world *module = world_start(A_THEN_B("style: async"));
    world_send(module, "next() once(fail)");
    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1 a<component.a#2* b<component.b#1");
}

Test(unit_of_work, exception_unwinds_to_the_last_async_boundary) {
    world *module = world_start(A_THEN_B_THEN_C("style: async", "style: sync"));
    world_send(module, "next(next(fail(no luck)))");
    world_settle(module);

    const char *runs = world_take_runs(module);
    EXPECT_NUMBER(count_of(runs, "a<"), 1);
    EXPECT_NUMBER(count_of(runs, "b<component.b"), 5);
    EXPECT_NUMBER(count_of(runs, "c<component.b"), 5);

    const Twohop__Admin__Event *event = world_only_event(module);
    EXPECT_TEXT(event->destination, "component.b");
    EXPECT_TEXT(event->component, "c");
    EXPECT_TEXT(path_of(event->history[0]), "b > c");
}

Test(unit_of_work, caught_exception_drops_the_callees_sends) {
    world *module = world_start(A_THEN_B_THEN_C("", "style: async"));
    world_send(module, "next(next(say(before))) try(next(next(say(dropped)) fail(no luck))) "
                       "next(next(say(after)))");
    world_settle(module);

    const char *log = world_log(module);
    EXPECT_CONTAINS(log, "caught no luck");
    EXPECT_CONTAINS(log, "said before");
    EXPECT_CONTAINS(log, "said after");
    EXPECT_LACKS(log, "said dropped");
    EXPECT_NUMBER(count_of(world_take_runs(module), "a<"), 1);
}

Test(unit_of_work, fault_is_an_answer) {
    world *module = world_start(A_ASKS_B);
    world_send(module, "try(ask(ask(next() fault(too poor))))");
    world_settle(module);
    EXPECT_CONTAINS(world_log(module), "caught refusal too poor");
    EXPECT_TEXT(world_take_runs(module),
                "a<export.in#1 b<export.in#1 b<export.in#1 c<component.c#1");
}

Test(unit_of_work, messages_may_live_on_the_stack) {
    world *module = world_start(A_ASKS_B);
    world_send(module, "ask(next_async(say(sent))) try(ask(fault(raised)))");
    world_settle(module);

    const char *log = world_log(module);
    EXPECT_CONTAINS(log, "answer forty-two");
    EXPECT_CONTAINS(log, "said sent");
    EXPECT_CONTAINS(log, "caught refusal raised");
}

Test(unit_of_work, two_way_handler_with_no_answer_is_rejected) {
    world *module = world_start(A_ASKS_B);
    world_send(module, "ask_plainly()");
    world_run(module);

    const Twohop__Admin__Event *event = world_only_event(module);
    EXPECT_NUMBER(event->reason, TWOHOP__REASON__REJECTED);
    EXPECT_CONTAINS(event->error, "AskPlainly returned no answer");
}

Test(unit_of_work, stray_fault_is_a_system_exception) {
    world *module = world_start(A_ASKS_B);
    world_send(module, "ask_plainly(fault(undeclared))");
    world_send(module, "ask(fault(passed to a one-way operation))");
    world_run(module);

    const Twohop__Admin__EventPage *page = world_events(module);
    cr_assert_eq(page->n_events, 2);
    EXPECT_NUMBER(page->events[0]->reason, TWOHOP__REASON__REJECTED);
    EXPECT_TEXT(page->events[0]->component, "b");
    EXPECT_CONTAINS(page->events[0]->error, "probe.Refusal {note: {text: \"undeclared\"}}");
    EXPECT_NUMBER(page->events[1]->reason, TWOHOP__REASON__REJECTED);
    EXPECT_TEXT(page->events[1]->component, "a");
    EXPECT_CONTAINS(page->events[1]->error, "passed to a one-way operation");
}

Test(unit_of_work, endless_recursion_is_an_exception) {
    world *module =
        world_start("components: {a: {implementation: relay, references: {next: a}}}\n" EXPORT_IN);
    world_send(module, "loop");
    world_run(module);
    EXPECT_NUMBER(count_of(world_take_runs(module), "a<"), 64);

    world_settle(module);
    const Twohop__Admin__Event *event = world_only_event(module);
    EXPECT_NUMBER(event->reason, TWOHOP__REASON__EXCEPTION);
    EXPECT_CONTAINS(event->error, "depth limit of 64");
}
