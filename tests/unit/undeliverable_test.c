/* Where a message goes that cannot be delivered. */
#include "runtime/base/bounds.h"
#include "runtime/base/headers.h"
#include "runtime/schema/wire_headers.h"
#include "tests/support/descriptors.h"
#include "tests/support/reading.h"
#include "tests/support/world_sessions.h"

SUITE(undeliverable);

#define TWO_TRIES "retry: {max_failed_deliveries: 2, delay: 10ms}\n"
#define ASYNC_A(keys) TWO_TRIES LONE_A("style: async, " keys)

static uint64_t depth_of(world *module, const char *name) {
    return world_destination(module, name)->depth;
}

static const char *mistakes_with(const char *exception_destination) {
    return mistakes_in(
        text_of("module: probe\n"
                "components: {a: {implementation: leaf, exception_destination: %s}}\n"
                "imports:\n"
                "  web: {service: probe.Step, http: 'http://127.0.0.1:1'}\n"
                "  other: {service: probe.Vault, zmq: 'tcp://127.0.0.1:1', export: in}\n"
                "queues: {dead: {}}\n"
                "topics: {news: {service: probe.Step}}\n" EXPORT_IN,
                exception_destination));
}

Test(undeliverable, specific_exception_destination_must_be_a_queue) {
    const char *const others[] = {"component.a", "export.in", "topic.news", "import.web"};
    for (size_t index = 0; index < HOP_COUNT(others); index++)
        EXPECT_CONTAINS(mistakes_with(others[index]),
                        ":2:63: exception_destination has to be a queue");
    EXPECT_CONTAINS(mistakes_with("queue.daed"), "does not exist. Did you mean \"queue.dead\"?");
    EXPECT_CONTAINS(mistakes_with("import.other"), "takes only messages of probe.Vault");
    EXPECT_CONTAINS(mistakes_in("module: probe\n"
                                "queues:\n"
                                "  x: {exception_destination: queue.y}\n"
                                "  y: {exception_destination: queue.x}\n"),
                    ":3:30: exception_destination leads back to queue.x");

    world *module =
        world_start(ASYNC_A("exception_destination: queue.dead") "queues: {dead: {}}\n");
    world_send_labelled(module, "bad", "fail(no)");
    world_settle(module);
    EXPECT_NUMBER(world_status(module)->failed, 0);
    EXPECT_TEXT(world_consume_one(module, "queue.dead")->type, "probe.Job");

    /* When the component goes, so has the queue that it named. */
    world_pause(module, "component.a");
    world_send(module, "");
    world_run(module);
    world_restart(module, "components: {b: {implementation: leaf}}\n");
    EXPECT_NUMBER(world_only_event(module)->reason, TWOHOP__REASON__REMOVED);
}

Test(undeliverable, a_bypass_that_is_rejected_ends_where_its_target_would) {
    world *module = world_start(LONE_A("exception_destination: system.exception"));
    world_send(module, "reject(never)");
    world_run(module);
    const session_delivery *moved = world_consume_one(module, "system.exception");
    EXPECT_TEXT(header_of(moved, HOP_ORIGIN_HEADER), "export.in");
    EXPECT_TEXT(header_of(moved, HOP_ORIGIN_ERROR_HEADER), "never");
}

Test(undeliverable, none_retries_for_ever) {
    world *module = world_start(TWO_TRIES LONE_A("exception_destination: none"));
    world_send_labelled(module, "first", text_of("requires(%s)", scratch_path("cure")));
    world_send_labelled(module, "second", "");
    world_send_labelled(module, "third", "once(reject(no))");
    world_send_labelled(module, "fourth", "");
    world_settle(module);
    world_restart(module, NULL);
    world_settle(module);
    cr_expect_gt(count_of(world_log(module), "ran first"), 20);
    EXPECT_LACKS(world_log(module), "ran second");
    EXPECT_NUMBER(world_status(module)->failed, 0);

    world_take_runs(module);
    write_scratch("cure", "");
    world_settle(module);
    EXPECT_CONTAINS(world_take_runs(module),
                    "* a<component.a#1 a<component.a#1 a<component.a#2* a<component.a#1");
    EXPECT_NUMBER(depth_of(module, "component.a"), 0);
}

Test(undeliverable, none_gives_sessions_one_message_at_a_time) {
    world *module = world_start(TWO_TRIES "queues: {jobs: {exception_destination: none}}\n");
    world_send_message(module, job_for("queue.jobs", "1", ""));
    world_send_message(module, job_for("queue.jobs", "2", ""));
    session *consumer = session_open(module);
    session_subscribe(consumer, "jobs", "", "");
    for (size_t attempt = 1; attempt <= 4; attempt++) {
        EXPECT_TEXT(session_receive(consumer), text_of("1#%zu%s", attempt, attempt > 1 ? "*" : ""));
        session_roll_back(consumer);
        world_advance_ms(module, 100);
    }
    EXPECT_TEXT(session_receive(consumer), "1#5*");
    session_acknowledge(consumer);
    EXPECT_TEXT(session_receive(consumer), "2#1");
}

Test(undeliverable, full_exception_destination_blocks) {
    world *module = world_start(
        ASYNC_A("exception_destination: queue.dead") "queues: {dead: {max_depth: 2}}\n");
    world_run_many(module, 3, "reject(no)");
    world_send_labelled(module, "good", "");
    world_settle(module);
    EXPECT_NUMBER(depth_of(module, "queue.dead"), 2);
    EXPECT_NUMBER(depth_of(module, "component.a"), 2);
    EXPECT_TEXT(world_destination(module, "component.a")->state, "blocked");
    EXPECT_CONTAINS(world_destination(module, "component.a")->error,
                    "exception destination queue.dead is full");
    EXPECT_LACKS(world_log(module), "ran good");

    world_restart(module, NULL);
    world_settle(module);
    EXPECT_TEXT(world_consume(module, "queue.dead"), "0#1* 1#1*");
    world_settle(module);
    EXPECT_TEXT(header_of(world_consume_one(module, "queue.dead"), HOP_ORIGIN_REASON_HEADER),
                "rejected");
    EXPECT_NUMBER(count_of(world_log(module), "ran 2 "), 1);
    EXPECT_NUMBER(count_of(world_log(module), "ran good"), 1);
    EXPECT_NUMBER(world_status(module)->failed, 0);
}

Test(undeliverable, deleted_queue_moves_its_messages) {
    world *module =
        world_start("queues:\n"
                    "  named: {service: probe.Step, exception_destination: queue.dead}\n"
                    "  plain: {}\n"
                    "  orphan: {exception_destination: queue.plain}\n"
                    "  old: {}\n"
                    "  dead: {max_depth: 1}\n");
    Twohop__Wire__Message *delayed = job_for("queue.named", "delayed", "");
    delayed->delay_ms = 60000;
    world_send_message(module, delayed);
    const char *const names[] = {"named", "plain", "orphan", "old"};
    for (size_t index = 0; index < HOP_COUNT(names); index++)
        world_send_message(module, job_for(text_of("queue.%s", names[index]), names[index], ""));

    world_restart(module, "queues: {dead: {max_depth: 1}, new: {renamed_from: old}}\n");
    EXPECT_TEXT(world_consume(module, "system.exception"), "plain#1 orphan#1");
    EXPECT_TEXT(world_consume(module, "queue.new"), "old#1");
    session *consumer = session_open(module);
    session_subscribe(consumer, "queue.dead", "", "");
    EXPECT_TEXT(session_receive(consumer), "delayed#1 named#1");
    EXPECT_TEXT(header_of(consumer->deliveries[1], HOP_ORIGIN_HEADER), "queue.named");
    EXPECT_TEXT(header_of(consumer->deliveries[1], HOP_ORIGIN_REASON_HEADER), "removed");
    EXPECT_TEXT(consumer->deliveries[1]->type, "probe.Job");
}

#define WITH_REPORTS                                                                               \
    ASYNC_A("exception_destination: queue.dead")                                                   \
    "queues: {dead: {}, reports: {exception_destination: queue.dead}}\n"

static void send_bad_job(world *module, bool report, bool discard) {
    Twohop__Wire__Message *message = job_for("in", "bad", "fail(no)");
    message->terms->reply_to = "queue.reports";
    message->terms->report = report;
    message->terms->discard = discard;
    world_send_message(module, message);
    world_settle(module);
}

Test(undeliverable, report_options_are_honoured) {
    world *module = world_start(WITH_REPORTS);
    send_bad_job(module, true, false);
    const session_delivery *report = world_consume_one(module, "queue.reports");
    const session_delivery *moved = world_consume_one(module, "queue.dead");
    EXPECT_TEXT(header_of(report, HOP_REPLY_HEADER), "report");
    EXPECT_TEXT(header_of(report, HOP_CORRELATION_HEADER), moved->id);
    EXPECT_TEXT(header_of(report, HOP_ORIGIN_ERROR_HEADER), "no");
    EXPECT_TEXT(report->type, "probe.Job");

    send_bad_job(module, false, true);
    EXPECT_NUMBER(depth_of(module, "queue.reports") + depth_of(module, "queue.dead"), 0);
    send_bad_job(module, true, true);
    EXPECT_NUMBER(depth_of(module, "queue.dead"), 0);
    EXPECT_NUMBER(world_destination(module, "component.a")->discarded, 2);

    session *consumer = session_open(module);
    session_subscribe(consumer, "queue.reports", "", "");
    for (size_t attempt = 0; attempt < 2; attempt++) {
        EXPECT_CONTAINS(session_receive(consumer), "bad#");
        session_roll_back(consumer);
        world_advance_ms(module, 100);
    }
    EXPECT_NUMBER(depth_of(module, "queue.reports"), 0);
    EXPECT_TEXT(header_of(world_consume_one(module, "queue.dead"), HOP_ORIGIN_HEADER),
                "queue.reports");
}

static const char *refusal_of_send(world *module, Twohop__Wire__Message *message) {
    return world_send_batch(module, world_enrol(module), 0, 1, MESSAGES(message))->receipt->refusal;
}

Test(undeliverable, wrong_terms_are_refused) {
    world *module = world_start(WITH_REPORTS);
    Twohop__Wire__Message *message = job_for("in", "", "");
    message->terms->report = true;
    EXPECT_CONTAINS(refusal_of_send(module, message), "Set reply_to");
    message->terms->reply_to = "reports";
    EXPECT_CONTAINS(refusal_of_send(module, message), "which is no queue");
    message->terms->reply_to = "queue.nowhere";
    EXPECT_CONTAINS(refusal_of_send(module, message), "It has: queue.dead, queue.reports");

    message = job_for("in", "", "");
    message->delay_ms = 10;
    message->terms->expires_ms = 10;
    EXPECT_CONTAINS(refusal_of_send(module, message), "expire before its delay");
    EXPECT_CONTAINS(refusal_of_send(module, job_for("system.exception", "", "")),
                    "no queue or topic");
}

Test(undeliverable, best_effort_is_discarded) {
    world *module =
        world_start(ASYNC_A("exception_destination: queue.dead") "queues: {dead: {}}\n");
    world_run(module);
    uint64_t commit_count = module->watch.commit_count;
    EXPECT_NUMBER(world_offer(module, job_for("in", "lost", ""))->kind_case,
                  TWOHOP__WIRE__REPLY__KIND_TAKEN);
    world_turn(module);
    EXPECT_NUMBER(module->watch.commit_count, commit_count);
    world_restart(module, NULL);

    world_offer(module, job_for("in", "good", ""));
    world_offer(module, job_for("in", "bad", "fail(no)"));
    EXPECT_CONTAINS(world_offer(module, job_for("out", "", ""))->problem->text, "no export");
    world_settle(module);
    EXPECT_LACKS(world_log(module), "ran lost");
    EXPECT_NUMBER(count_of(world_log(module), "ran good"), 1);
    EXPECT_NUMBER(count_of(world_log(module), "ran bad"), 2);
    EXPECT_NUMBER(world_destination(module, "component.a")->discarded, 1);
    EXPECT_NUMBER(depth_of(module, "queue.dead") + world_status(module)->failed, 0);
}

static void send_expiring(world *module, const char *entrance, const char *label,
                          uint64_t expires_ms) {
    Twohop__Wire__Message *message = job_for(entrance, label, "");
    message->terms->expires_ms = expires_ms;
    world_send_message(module, message);
}

Test(undeliverable, expired_message_is_not_delivered) {
    world *module = world_start(ASYNC_A("") "queues: {jobs: {}}\n");
    send_expiring(module, "queue.jobs", "lasting", 5000);
    send_expiring(module, "queue.jobs", "brief", 1000);
    world_advance_ms(module, 999);
    EXPECT_NUMBER(depth_of(module, "queue.jobs"), 2);
    world_restart(module, NULL);
    world_advance_ms(module, 1000);
    EXPECT_TEXT(world_consume(module, "queue.jobs"), "lasting#1");
    world_settle(module);
    const session_delivery *expired = world_consume_one(module, "system.exception");
    EXPECT_TEXT(header_of(expired, HOP_ORIGIN_REASON_HEADER), "expired");
    EXPECT_NUMBER(hop_terms_or_defaults(expired->message->terms)->expires_ms, 0);

    /* This one is with a worker already, which has not begun it. */
    send_expiring(module, "in", "fetched", 1000);
    world_turn(module);
    EXPECT_NUMBER(world_destination(module, "component.a")->in_flight, 1);
    fake_clock_advance(&module->clock, 1000);
    world_turn(module);
    world_settle(module);
    EXPECT_LACKS(world_log(module), "ran fetched");
    const Twohop__Admin__Event *event = world_only_event(module);
    EXPECT_NUMBER(event->reason, TWOHOP__REASON__EXPIRED);
    EXPECT_TEXT(world_resubmit(module, event->id), "");
    world_run(module);
    EXPECT_CONTAINS(world_log(module), "ran fetched");
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_EXPIRY), 0);
}

Test(undeliverable, a_handler_sets_the_terms_of_its_send) {
    world *module = world_start(A_THEN_B("style: async") "queues: {reports: {}}\n");
    world_pause(module, "component.b");
    world_send(module, "fleeting()");
    world_settle(module);
    const session_delivery *report = world_consume_one(module, "queue.reports");
    EXPECT_TEXT(header_of(report, HOP_CORRELATION_HEADER), "mine");
    EXPECT_TEXT(header_of(report, HOP_ORIGIN_REASON_HEADER), "expired");
    EXPECT_TEXT(world_discard(module, world_only_event(module)->id), "");

    world_restart(module, A_THEN_B("style: async"));
    world_send(module, "fleeting()");
    world_run(module);
    EXPECT_CONTAINS(world_only_event(module)->error,
                    "reply_to is queue.reports, which the descriptor");
}

Test(undeliverable, what_arrives_expired_is_in_one_place_only) {
    world *module = world_start("queues: {jobs: {}}\n");
    session *consumer = session_open(module);
    session_subscribe(consumer, "jobs", "", "");
    Twohop__Wire__Message *message = job_for("queue.jobs", "late", "");
    message->delay_ms = 10;
    message->terms->expires_ms = 11;
    world_send_message(module, message);
    fake_clock_advance(&module->clock, 20);
    EXPECT_TEXT(session_receive(consumer), "");
    EXPECT_TEXT(world_consume(module, "system.exception"), "late#1");
    EXPECT_NUMBER(depth_of(module, "queue.jobs"), 0);
}

Test(undeliverable, a_suspect_that_expires_does_not_run) {
    world *module = world_start(ASYNC_A(""));
    send_expiring(module, "in", "suspect", 1000);
    for (size_t stop = 0; stop < 2; stop++) {
        world_turn(module);
        world_restart(module, NULL);
    }
    world_turn(module);
    fake_clock_advance(&module->clock, 1000);
    world_settle(module);
    EXPECT_LACKS(world_log(module), "runs alone");
    EXPECT_NUMBER(world_only_event(module)->reason, TWOHOP__REASON__EXPIRED);
}

Test(undeliverable, a_change_to_none_keeps_what_waited_for_room) {
    world *module = world_start(
        ASYNC_A("exception_destination: queue.dead") "queues: {dead: {max_depth: 1}}\n");
    world_run_many(module, 2, "once(reject(no))");
    world_settle(module);
    world_restart(module, ASYNC_A("exception_destination: none") "queues: {dead: {}}\n");
    world_settle(module);
    EXPECT_NUMBER(world_status(module)->failed, 0);
    EXPECT_NUMBER(world_destination(module, "component.a")->completed, 1);
}

Test(undeliverable, expiry_stays_within_the_quota) {
    world *module = world_start("store: {quota: 256KiB}\nqueues: {jobs: {}}\n");
    char *producer = world_enrol(module);
    Twohop__Wire__Message *message = job_for("queue.jobs", "", "");
    message->terms->expires_ms = 1000;
    uint64_t count = 0;
    while (world_send_batch(module, producer, 0, count + 1, MESSAGES(message))
               ->receipt->stored_through > count)
        count++;
    world_advance_ms(module, 60000);
    cr_expect_gt(depth_of(module, "system.exception"), 0);
    cr_expect_lt(world_status(module)->store_size, 256 << 10);
}

Test(undeliverable, the_sender_of_a_discarded_request_is_told) {
    world *module = world_start("queues: {jobs: {}, answers: {}}\n");
    Twohop__Wire__Message *message = job_for("queue.jobs", "", "");
    message->terms->expires_ms = 1;
    message->terms->discard = true;
    message->terms->reply_to = "queue.answers";
    world_send_message(module, message);
    world_settle(module);
    EXPECT_TEXT(header_of(world_consume_one(module, "answers"), HOP_REPLY_HEADER), "error");
}

Test(undeliverable, an_exception_with_many_headers_can_enter_again) {
    world *module = world_start("queues: {jobs: {}}\n");
    Twohop__Wire__Message *message = job_for("queue.jobs", "", "");
    message->terms->expires_ms = 1;
    for (size_t index = 0; index < HOP_MAX_HEADER_COUNT; index++)
        HOP_PUSH(test_arena(), message->headers, message->n_headers,
                 hop_header_to_wire((hop_header_field){text_of("h%zu", index), ""}, test_arena()));
    world_send_message(module, message);
    world_settle(module);
    message = world_consume_one(module, "system.exception")->message;
    message->export_name = "queue.jobs";
    EXPECT_TEXT(refusal_of_send(module, message), "");
}
