/* Queues and topics as targets, and subscriptions. */
#include "probe.pb-c.h"
#include "runtime/base/headers.h"
#include "runtime/schema/wire_headers.h"
#include "runtime/sessions/lease.h"
#include "runtime/topics/client_queues.h"
#include "tests/support/descriptors.h"
#include "tests/support/reading.h"
#include "tests/support/world_sessions.h"

SUITE(topics);

#define NEWS(keys) "topics: {news: {service: probe.Step, " keys "}}\n"

#define FAN_OUT                                                                                    \
    "retry: {delay: 10ms}\n"                                                                       \
    "components:\n"                                                                                \
    "  a: {implementation: relay, references: {next: news}}\n"                                     \
    "  b: {implementation: leaf}\n"                                                                \
    "queues: {dead: {}}\n"                                                                         \
    "subscriptions:\n"                                                                             \
    "  hasty: {topic: news, target: b, retry: {max_failed_deliveries: 1}}\n"                       \
    "  patient: {topic: news, target: b, exception_destination: queue.dead}\n"                     \
    "  outside: {topic: news}\n"                                                                   \
    "  choosy: {topic: news, filter: \"label = 'rare'\"}\n" NEWS("") EXPORT_IN

static uint64_t depth_of(world *module, const char *name) {
    return world_destination(module, name)->depth;
}

/* As it is committed, whatever the engine has in memory. */
static uint64_t stored_depth_of(world *module, const char *name) {
    hop_directory directory = {0};
    hop_transaction *transaction = hop_store_begin(module->watch.memory, test_arena());
    hop_directory_load(&directory, transaction);
    hop_transaction_roll_back(transaction);
    uint64_t depth = hop_queue_record_of(hop_directory_find(&directory, name))->depth;
    hop_directory_free(&directory);
    return depth;
}

static void expect_all_or_none(void *argument) {
    world *module = argument;
    uint64_t count = stored_depth_of(module, "subscription.outside");
    EXPECT_NUMBER(stored_depth_of(module, "subscription.choosy"), count);
    EXPECT_NUMBER(stored_depth_of(module, "topic.news") + count, 1);
}

static bool refuse_commit(void *self, size_t size) {
    (void)self;
    return size > 0;
}

Test(topics, topic_copies_to_each_matching_subscription) {
    world *module = world_start(FAN_OUT);
    world_send_labelled(module, "common", "next(fail(no))");
    world_settle(module);
    EXPECT_NUMBER(count_of(world_log(module), "ran common subscription.hasty"), 1);
    EXPECT_NUMBER(count_of(world_log(module), "ran common subscription.patient"), 5);
    EXPECT_TEXT(world_only_event(module)->destination, "subscription.hasty");
    EXPECT_TEXT(header_of(world_consume_one(module, "queue.dead"), HOP_ORIGIN_HEADER),
                "subscription.patient");
    EXPECT_TEXT(world_consume(module, "subscription.outside"), "common#1");
    EXPECT_NUMBER(depth_of(module, "subscription.choosy"), 0);

    world_pause(module, "topic.news");
    world_send_message(module, job_for("topic.news", "rare", ""));
    module->watch.self = module;
    module->watch.has_committed = expect_all_or_none;
    world_resume(module, "topic.news");
    world_restart(module, NULL);
    world_settle(module);
    module->watch.has_committed = NULL;
    EXPECT_TEXT(world_consume(module, "subscription.choosy"), "rare#1");
    EXPECT_TEXT(world_consume(module, "subscription.outside"), "rare#1");
}

static const char *mistakes_with_filter(const char *filter) {
    return mistakes_in(text_of(
        "module: probe\n" NEWS("") "subscriptions: {s: {topic: news, filter: \"%s\"}}\n", filter));
}

static void publish(world *module, char *label, uint32_t count, char *note_text,
                    const char *region) {
    Probe__Note note = PROBE__NOTE__INIT;
    note.text = note_text;
    Probe__Job job = PROBE__JOB__INIT;
    job.label = label;
    job.count = count;
    job.note = note_text == NULL ? NULL : &note;
    Twohop__Wire__Message *message =
        wire_message("topic.news", "Run", hop_arena_pack(test_arena(), &job.base));
    HOP_PUSH(test_arena(), message->headers, message->n_headers,
             hop_header_to_wire((hop_header_field){"Region", region}, test_arena()));
    world_send_message(module, message);
}

Test(topics, filters_read_promoted_fields) {
    EXPECT_CONTAINS(mistakes_with_filter("script = 'x'"),
                    ":3:42: column 1 of the filter: field \"script\" is not promoted");
    EXPECT_CONTAINS(mistakes_with_filter("cuont < 5"), "Did you mean \"count\"?");
    EXPECT_CONTAINS(mistakes_with_filter("note.txet = 'x'"), "has no field");
    EXPECT_CONTAINS(mistakes_with_filter("count = 'many'"), "where a number is needed");
    EXPECT_CONTAINS(mistakes_with_filter("operation = 'Rnu'"), "Did you mean \"Run\"?");
    EXPECT_CONTAINS(mistakes_with_filter("count <"), "column 8");

    world *module = world_start(NEWS(
        "") "subscriptions:\n"
            "  small: {topic: news, filter: 'count < 500'}\n"
            "  noted: {topic: news, filter: \"note.text LIKE 'ur%'\"}\n"
            "  north: {topic: news, filter: \"headers.region = 'north' AND operation = 'Run'\"}\n");
    session *client = session_open(module);
    EXPECT_CONTAINS(session_subscribe(client, "news", "big_number > 1", ""), "is not promoted");
    EXPECT_TEXT(session_subscribe(client, "news", "count >= 500", ""), "");
    publish(module, "x", 499, NULL, "north");
    publish(module, "y", 500, "urgent", "south");
    EXPECT_TEXT(session_receive(client), "y#1");
    EXPECT_TEXT(world_consume(module, "small"), "x#1");
    EXPECT_TEXT(world_consume(module, "noted"), "y#1");
    EXPECT_TEXT(world_consume(module, "north"), "x#1");
}

#define RARE_ONLY "subscriptions: {s: {topic: news, filter: \"label = 'rare'\"}}\n"

Test(topics, unmatched_message_follows_the_topics_policy) {
    world *module = world_start(NEWS("") RARE_ONLY);
    world_send_message(module, job_for("topic.news", "common", ""));
    EXPECT_NUMBER(world_destination(module, "topic.news")->discarded, 1);
    EXPECT_NUMBER(world_status(module)->failed, 0);

    world_restart(module, NEWS("unrouted: fail") RARE_ONLY);
    world_send_message(module, job_for("topic.news", "common", repeated(" ", 4000)));
    const Twohop__Admin__Event *event = world_only_event(module);
    EXPECT_NUMBER(event->reason, TWOHOP__REASON__UNROUTED);
    EXPECT_TEXT(world_act(module, event->id, setting(ORDER(RESUBMIT), "label", "rare"), 0), "");
    EXPECT_TEXT(world_consume(module, "s"), "rare#1");
    EXPECT_TEXT(world_event(module, event->id)->state, "resolved");
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_PAYLOAD), 0);
}

Test(topics, check_proves_queues_topics_and_subscriptions) {
    const char *lines = mistakes_in(
        "module: probe\n"
        "components:\n"
        "  a: {implementation: relay, references: {next: any}}\n"
        "  b: {implementation: asker, references: {query: asks}}\n"
        "  c: {implementation: relay, references: {next: {target: news, style: sync}}}\n"
        "  v: {implementation: vault}\n"
        "queues: {any: {}, asks: {service: probe.Query}, a: {}}\n"
        "topics: {news: {service: probe.Step}, bare: {}}\n"
        "subscriptions:\n"
        "  s: {topic: nwes}\n"
        "  t: {topic: news, target: v}\n"
        "  u: {topic: news, target: asks}\n"
        "  w: {}\n");
    const char *const wanted[] = {"queue \"any\", which has no service",
                                  "probe.Query.Ask is two-way, and a queue",
                                  "this wire is sync, but \"news\" is a queue or a topic",
                                  "\"a\" is the name of a component already",
                                  "topic \"bare\" has no service",
                                  "Did you mean \"news\"?",
                                  "but \"v\" implements probe.Vault",
                                  "has to be a component or an import",
                                  "subscription \"w\" has no topic"};
    for (size_t index = 0; index < HOP_COUNT(wanted); index++)
        EXPECT_CONTAINS(lines, wanted[index]);
    EXPECT_NUMBER(count_of(lines, "\n"), HOP_COUNT(wanted));
}

Test(topics, a_queue_is_the_target_of_wires_and_exports) {
    world *module =
        world_start("components: {a: {implementation: relay, references: {next: jobs}}}\n"
                    "queues: {jobs: {service: probe.Step}}\n"
                    "exports: {in: {target: a}, direct: {target: jobs}}\n");
    world_send_labelled(module, "wired", "next()");
    world_run(module);
    world_send_message(module, job_for("direct", "exported", ""));
    EXPECT_TEXT(world_consume(module, "jobs"), "wired#1 exported#1");

    world_send(module, "next_sync()");
    world_run(module);
    EXPECT_CONTAINS(world_only_event(module)->error, "cannot be called directly");
}

Test(topics, a_queue_with_a_service_hands_out_only_that_and_replies) {
    world *module = world_start("queues: {jobs: {service: probe.Step}}\n");
    Twohop__Wire__Message *message = job_for("queue.jobs", "", "");
    message->payload = hop_field_of_bytes(hop_bytes_of_text("\xff"));
    world_send_message(module, message);
    EXPECT_TEXT(world_consume(module, "jobs"), "");

    message->terms->type = "probe.Note";
    const Twohop__Wire__Reply *reply =
        world_send_batch(module, world_enrol(module), 0, 1, MESSAGES(message));
    EXPECT_CONTAINS(reply->receipt->refusal, "takes a probe.Job, and this is a probe.Note");
    HOP_PUSH(test_arena(), message->headers, message->n_headers,
             hop_header_to_wire((hop_header_field){HOP_REPLY_HEADER, "answer"}, test_arena()));
    world_send_message(module, message);
    EXPECT_TEXT(world_consume_one(module, "jobs")->type, "probe.Note");
}

Test(topics, a_subscription_obeys_the_pause_and_rate_of_its_target) {
    world *module = world_start(
        "components: {b: {implementation: leaf, rate: 1/s}}\n"
        "subscriptions: {s: {topic: news, target: b}, t: {topic: news, target: b}}\n" NEWS(""));
    world_pause(module, "component.b");
    world_send_message(module, job_for("topic.news", "", ""));
    world_settle(module);
    EXPECT_TEXT(world_destination(module, "subscription.s")->state, "paused");
    world_resume(module, "component.b");
    world_advance_ms(module, 999);
    EXPECT_NUMBER(count_of(world_log(module), "ran "), 1);
    world_advance_ms(module, 1);
    EXPECT_NUMBER(count_of(world_log(module), "ran "), 2);
}

Test(topics, a_full_subscription_makes_publishers_wait) {
    world *module = world_start(NEWS("") "subscriptions: {s: {topic: news, max_depth: 1}}\n");
    world_send_message(module, job_for("topic.news", "", ""));
    const Twohop__Wire__Reply *reply = world_send_batch(module, world_enrol(module), 0, 1,
                                                        MESSAGES(job_for("topic.news", "", "")));
    EXPECT_CONTAINS(reply->receipt->wait_reason, "subscription.s is full");
}

Test(topics, a_durable_subscription_is_never_changed_silently) {
    world *module = world_start(NEWS("") RARE_ONLY);
    session *first = session_open(module);
    session *second = session_open(module);
    EXPECT_TEXT(session_subscribe(first, "news", "count > 1", "mine"), "");
    EXPECT_CONTAINS(session_subscribe(second, "news", "count > 2", "mine"),
                    "exists with another filter");
    EXPECT_CONTAINS(session_subscribe(second, "news", "", "no name"), "cannot be a name");
    EXPECT_CONTAINS(session_subscribe(second, "s", "count > 1", ""), "only a topic takes a filter");
    EXPECT_CONTAINS(session_unsubscribe(second, "mine"), "is being consumed");
    EXPECT_CONTAINS(session_unsubscribe(second, "s"), "is in the descriptor");
    EXPECT_TEXT(session_unsubscribe(first, "mine"), "");
    EXPECT_CONTAINS(session_unsubscribe(first, "mine"), "there is no durable subscription.mine");
}

Test(topics, a_durable_subscription_outlasts_changes_of_its_topic) {
    world *module = world_start(NEWS(""));
    session *client = session_open(module);
    client->allowed_through = 0;
    session_subscribe(client, "news", "label <> 'x'", "mine");
    world_send_message(module, job_for("topic.news", "before", ""));

    world_restart(module, "topics: {tidings: {service: probe.Step, renamed_from: news}}\n");
    world_send_message(module, job_for("topic.tidings", "after", ""));
    world_send_message(module, job_for("topic.tidings", "x", ""));
    world_restart(module, LONE_A(""));
    client = session_open(module);
    session_subscribe(client, "mine", "", "");
    EXPECT_TEXT(session_receive(client), "before#1 after#1");
    EXPECT_TEXT(client->deliveries[0]->type, "probe.Job");
}

Test(topics, the_places_of_clients_destinations_are_used_again) {
    world *module = world_start(NEWS(""));
    size_t record_count = 0;
    for (size_t round = 0; round < 10; round++) {
        session *client = session_open(module);
        client->allowed_through = 1;
        module->watch.refuses = refuse_commit;
        Twohop__Wire__Step step = TWOHOP__WIRE__STEP__INIT;
        step.kind_case = TWOHOP__WIRE__STEP__KIND_SUBSCRIBE;
        step.subscribe =
            hop_arena_message(test_arena(), &twohop__wire__step__subscribe__descriptor);
        EXPECT_NUMBER(session_step(client, step)->problem->code,
                      TWOHOP__WIRE__PROBLEM__CODE__TRY_AGAIN);
        module->watch.refuses = NULL;
        world_advance_ms(module, 1000);

        EXPECT_TEXT(session_subscribe(client, "news", "", ""), "");
        for (size_t count = 0; count < 3; count++)
            world_send_message(module,
                               job_for("topic.news", text_of("%zu", round), repeated(" ", 4000)));
        EXPECT_TEXT(session_receive(client), text_of("%zu#1", round));
        if (round % 2 == 0)
            world_restart(module, NULL);
        world_advance_ms(module, 2 * (uint64_t)HOP_LEASE_SILENCE_MS);
        record_count = round == 0 ? world_record_count(module, HOP_KEY_DESTINATION) : record_count;
        EXPECT_NUMBER(world_record_count(module, HOP_KEY_DESTINATION), record_count);
        EXPECT_NUMBER(world_record_count(module, HOP_KEY_QUEUED) +
                          world_record_count(module, HOP_KEY_PAYLOAD),
                      0);
    }
}

Test(topics, clients_destinations_have_a_limit) {
    world *module = world_start(NEWS(""));
    session *client = session_open(module);
    for (size_t count = 0; count < HOP_MAX_CLIENT_QUEUES; count++)
        EXPECT_TEXT(session_subscribe(client, "news", "", text_of("s%zu", count)), "");
    EXPECT_CONTAINS(session_subscribe(client, "", "", ""), "limit of 1024");
    session_unsubscribe(client, "s7");
    EXPECT_TEXT(session_subscribe(client, "", "", ""), "");
}

Test(topics, a_session_can_drain_a_full_store) {
    world *module = world_start("store: {quota: 256KiB}\nqueues: {jobs: {}}\n");
    char *producer = world_enrol(module);
    uint64_t count = 0;
    while (world_send_batch(module, producer, 0, count + 1, MESSAGES(job_for("queue.jobs", "", "")))
               ->receipt->stored_through > count)
        count++;
    for (size_t round = 0; round < 10; round++)
        world_enrol(module);
    cr_expect_neq(*world_consume(module, "jobs"), '\0');
}

#define THREE_COPIES "subscriptions: {x: {topic: news}, y: {topic: news}, z: {topic: news}}\n"

static void publish_large(world *module, const char *label, size_t size) {
    world_send_message(module, job_for("topic.news", label, repeated(" ", size)));
}

Test(topics, copies_wait_for_room_in_the_store) {
    world *module = world_start("store: {quota: 8MiB}\n" NEWS("") THREE_COPIES);
    publish_large(module, "huge", 3 << 20);
    EXPECT_CONTAINS(world_only_event(module)->error, "its 3 copies cannot be made");
    world_discard(module, world_only_event(module)->id);
    world_settle(module);

    publish_large(module, "first", 1800 << 10);
    publish_large(module, "second", 1000 << 10);
    world_send_message(module, job_for("topic.news", "third", ""));
    world_advance_ms(module, 10000);
    EXPECT_TEXT(world_destination(module, "topic.news")->state, "blocked");
    EXPECT_TEXT(world_consume(module, "x"), "first#1");
    world_advance_ms(module, 1000);
    EXPECT_TEXT(world_consume(module, "y"), "first#1 second#1 third#1");
}

Test(topics, a_subscription_keeps_the_order_of_its_target) {
    world *module =
        world_start("components: {b: {implementation: leaf, exception_destination: none}}\n"
                    "subscriptions: {s: {topic: news, target: b}}\n" NEWS(""));
    world_send_message(module, job_for("topic.news", "first", "fail(no)"));
    world_send_message(module, job_for("topic.news", "second", ""));
    world_settle(module);
    EXPECT_LACKS(world_log(module), "ran second");
    EXPECT_NUMBER(world_status(module)->failed, 0);
}

Test(topics, a_clients_subscription_takes_no_name_and_no_failed_event) {
    world *module = world_start(LONE_A("") NEWS(""));
    session *client = session_open(module);
    EXPECT_TEXT(session_subscribe(client, "news", "", "news"), "");
    EXPECT_TEXT(session_subscribe(client, "news", "", "a"), "");
    world_pause(module, "a");
    EXPECT_TEXT(world_destination(module, "component.a")->state, "paused");
    world_resume(module, "a");

    world_send(module, "reject(no)");
    world_run(module);
    Twohop__Remedy__Order *order = ORDER(RESUBMIT);
    order->destination = "subscription.a";
    EXPECT_CONTAINS(world_act(module, world_only_event(module)->id, order, 0), "is a client's");
}
