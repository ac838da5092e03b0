/* What the admin service does with messages that are in the midst of their delivery. */
#include "runtime/admin/admin.h"
#include "runtime/base/headers.h"
#include "runtime/schema/wire_headers.h"
#include "tests/support/descriptors.h"
#include "tests/support/world_sessions.h"

SUITE(messages);

#define QUEUES "queues: {any: {}, jobs: {service: probe.Step}, vaults: {service: probe.Vault}}\n"
#define ACTION(name) TWOHOP__ADMIN__MESSAGE_ORDER__ACTION__##name

static Twohop__Admin__Selection *select_from(const char *destination, const char *where) {
    Twohop__Admin__Selection *selection =
        hop_arena_message(test_arena(), &twohop__admin__selection__descriptor);
    selection->destination = (char *)destination;
    selection->where = (char *)where;
    return selection;
}

static Twohop__Admin__ListMessages *list_of(Twohop__Admin__Selection *selection) {
    Twohop__Admin__ListMessages *list =
        hop_arena_message(test_arena(), &twohop__admin__list_messages__descriptor);
    list->selection = selection;
    list->detail = TWOHOP__ADMIN__LIST_MESSAGES__DETAIL__WHOLE;
    return list;
}

/* The state of each, or the refusal. */
static const char *states_on(world *module, const char *destination, const char *where) {
    const Twohop__Admin__Response *response =
        WORLD_ADMIN(module, LIST_MESSAGES, list_of(select_from(destination, where)));
    const char *text = refusal_of(response);
    for (size_t index = 0; *refusal_of(response) == '\0' && index < response->messages->n_messages;
         index++)
        text = text_of("%s%s%s", text, index == 0 ? "" : " ",
                       response->messages->messages[index]->state);
    return text;
}

static Twohop__Admin__MessageOrder *order_for(Twohop__Admin__MessageOrder__Action action,
                                              Twohop__Admin__Selection *selection,
                                              const char *target) {
    Twohop__Admin__MessageOrder *order =
        hop_arena_message(test_arena(), &twohop__admin__message_order__descriptor);
    order->action = action;
    order->selection = selection;
    order->destination = (char *)target;
    return order;
}

/* How many were done, and then each refusal. */
static const char *outcome_of(const Twohop__Admin__Response *response) {
    cr_assert_str_empty(refusal_of(response), "%s", refusal_of(response));
    const Twohop__Admin__MessageResult *result = response->message_result;
    const char *text = text_of("%d", (int)result->done);
    for (size_t index = 0; index < result->n_refusals; index++)
        text = text_of("%s; %s", text, result->refusals[index]->text);
    return text;
}

static const char *move_all(world *module, const char *source, const char *target) {
    return outcome_of(WORLD_ADMIN(module, ACT_ON_MESSAGES,
                                  order_for(ACTION(MOVE), select_from(source, ""), target)));
}

static const char *delete_where(world *module, const char *source, const char *where) {
    return outcome_of(WORLD_ADMIN(module, ACT_ON_MESSAGES,
                                  order_for(ACTION(DELETE), select_from(source, where), "")));
}

static Twohop__Wire__Message *with_header(Twohop__Wire__Message *message, const char *name,
                                          const char *value) {
    HOP_PUSH(test_arena(), message->headers, message->n_headers,
             hop_header_to_wire((hop_header_field){name, value}, test_arena()));
    return message;
}

static const Twohop__Admin__Response *ask_engine(hop_engine *engine,
                                                 const Twohop__Admin__Request *request) {
    hop_bytes response = {0};
    hop_error error;
    cr_assert(hop_admin_call(engine, hop_arena_pack(test_arena(), &request->base), test_arena(),
                             &response, &error));
    return hop_arena_unpack(test_arena(), &twohop__admin__response__descriptor, response);
}

Test(messages, every_state_is_browsed_and_only_what_is_out_stays) {
    world *module = world_start("retry: {delay: 1m}\n" LONE_A("style: async") QUEUES);
    world_send_labelled(module, "retrying", "fail(not yet)");
    world_run(module);
    Twohop__Wire__Message *delayed = job_for("in", "delayed", "");
    delayed->delay_ms = 5000;
    world_send_labelled(module, "out", "");
    world_turn(module);
    module->has_no_room = true;
    world_send_labelled(module, "ready", "");
    world_send_message(module, delayed);
    world_turn(module);
    EXPECT_TEXT(states_on(module, "component.a", ""), "awaiting_retry in_process ready");
    EXPECT_TEXT(states_on(module, "export.in", ""), "scheduled");
    EXPECT_TEXT(
        states_on(module, "a", "attempts = 1 AND reason = 'exception' AND error = 'not yet'"),
        "awaiting_retry");
    EXPECT_TEXT(
        states_on(module, "a",
                  "state <> 'awaiting_retry' AND type = 'probe.Job' AND age < '1s' AND origin IS "
                  "NULL AND label = 'out'"),
        "in_process");
    EXPECT_CONTAINS(states_on(module, "a", "resumable"), "no message or payload has \"resumable\"");
    EXPECT_CONTAINS(states_on(module, "a", "state = 'open'"), "ready");

    const char *outcome = move_all(module, "component.a", "queue.jobs");
    EXPECT_CONTAINS(outcome, "2; ");
    EXPECT_CONTAINS(outcome, "out with a consumer");
    EXPECT_TEXT(move_all(module, "export.in", "queue.jobs"), "1");
    EXPECT_TEXT(world_consume(module, "queue.jobs"), "retrying#1* ready#1");
    module->has_no_room = false;
    world_advance_ms(module, 5000);
    EXPECT_TEXT(world_consume(module, "queue.jobs"), "delayed#1");
    EXPECT_NUMBER(world_destination(module, "component.a")->completed, 1);
    EXPECT_TEXT(world_destination(module, "component.a")->state, "active");
}

Test(messages, deleting_the_head_lets_the_rest_go_on) {
    world *module = world_start("retry: {delay: 1m}\n" LONE_A("exception_destination: none"));
    world_send_labelled(module, "head", "fail(never)");
    world_send_labelled(module, "tail", "");
    world_run(module);
    EXPECT_LACKS(world_log(module), "ran tail");
    EXPECT_TEXT(delete_where(module, "component.a", "label = 'head'"), "1");
    world_run(module);
    EXPECT_CONTAINS(world_log(module), "ran tail");
    EXPECT_NUMBER(world_destination(module, "component.a")->discarded, 1);
}

Test(messages, what_a_crash_left_out_can_be_moved_while_stopped) {
    world *module = world_start(LONE_A("exception_destination: none") QUEUES);
    world_send_labelled(module, "parked", "");
    world_turn(module);
    EXPECT_TEXT(states_on(module, "component.a", ""), "in_process");

    hop_error error;
    hop_engine *stopped = hop_engine_open(
        (hop_engine_options){.store = module->store, .clock = hop_system_clock()}, &error);
    cr_assert_not_null(stopped, "%s", error.text);
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_ACT_ON_MESSAGES;
    request.act_on_messages = order_for(ACTION(MOVE), select_from("a", ""), "jobs");
    EXPECT_TEXT(outcome_of(ask_engine(stopped, &request)), "1");
    hop_engine_close(stopped);
    world_restart(module, NULL);
    EXPECT_TEXT(world_consume(module, "queue.jobs"), "parked#1*");
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_RETRY), 0);
}

Test(messages, a_move_is_refused_where_the_message_has_no_place) {
    world *module = world_start(A_ASKS_Q("q", "style: async") QUEUES);
    world_send_message(module, job_for("queue.jobs", "", ""));
    EXPECT_CONTAINS(move_all(module, "jobs", ""),
                    "has no origin to go back to. Name a destination with --to");
    EXPECT_CONTAINS(move_all(module, "jobs", "vaults"), "does not fit queue.vaults");
    EXPECT_TEXT(delete_where(module, "jobs", ""), "1");

    world_send_message(module,
                       with_header(job_for("queue.jobs", "", ""), HOP_ORIGIN_HEADER, "queue.old"));
    world_send_message(module, with_header(with_header(job_for("queue.jobs", "", ""),
                                                       HOP_ORIGIN_HEADER, "queue.any"),
                                           HOP_ORIGIN_MODULE_HEADER, "other"));
    const char *outcome = move_all(module, "jobs", "");
    EXPECT_CONTAINS(outcome, "comes from queue.old, which is gone");
    EXPECT_CONTAINS(outcome, "of another module, other");
    EXPECT_CONTAINS(move_all(module, "jobs", "vaults"), "0; ");

    world_pause(module, "component.q");
    world_send(module, "call_back()");
    world_run(module);
    EXPECT_CONTAINS(move_all(module, "component.q", "any"), "it is a request");
    EXPECT_TEXT(delete_where(module, "component.q", ""), "1");
    world_run(module);
    EXPECT_CONTAINS(world_log(module), "an operator has deleted it");
}

Test(messages, what_may_have_crossed_a_link_stays) {
    world *module = world_start(
        "components: {a: {implementation: relay, references: {next: far}}}\n"
        "imports: {far: {service: probe.Step, zmq: 'tcp://127.0.0.1:1', export: in}}\n" EXPORT_IN);
    world_send(module, "next()");
    world_run(module);
    world_pause(module, "import.far");
    world_restart(module, NULL);
    world_send(module, "next()");
    world_run(module);
    const char *outcome = delete_where(module, "import.far", "");
    EXPECT_CONTAINS(outcome, "1; ");
    EXPECT_CONTAINS(outcome, "may have reached the other module");
}

static void send_two(world *module) {
    Twohop__Wire__Message *delayed = job_for("queue.jobs", "", "");
    delayed->delay_ms = 60000;
    world_send_message(module, delayed);
    world_send_message(module, job_for("queue.jobs", "", ""));
}

Test(messages, a_selection_ends_while_messages_keep_arriving) {
    world *module = world_start(QUEUES);
    send_two(module);
    send_two(module);
    Twohop__Admin__ListMessages *list = list_of(select_from("jobs", ""));
    list->page_size = 1;
    size_t count = 0;
    while (list->selection != NULL && count < 10) {
        const Twohop__Admin__MessagePage *page = WORLD_ADMIN(module, LIST_MESSAGES, list)->messages;
        count += page->n_messages;
        list->selection = page->next;
        send_two(module);
    }
    EXPECT_NUMBER(count, 4);
}

Test(messages, an_order_of_many_pages_has_one_audit_entry) {
    world *module = world_start(LONE_A("style: async") QUEUES);
    world_pause(module, "component.a");
    world_run_many(module, 2500, "");
    Twohop__Admin__MessageOrder *order = order_for(ACTION(MOVE), select_from("a", ""), "any");
    order->selection->audit_entry = 1; /* That of the pause. */
    size_t page_count = 0;
    for (; order->selection != NULL; page_count++)
        order->selection = WORLD_ADMIN(module, ACT_ON_MESSAGES, order)->message_result->next;
    cr_expect_gt(page_count, 1);
    EXPECT_TEXT(
        world_audit(module, ""),
        "tester pause component.a\ntester move component.a all, to queue.any: 2500 messages\n");
}

Test(messages, a_read_only_token_learns_no_secret) {
    world *module =
        world_start(A_AND_VAULT("style: async, exception_destination: system.exception"));
    world_pause(module, "component.v");
    world_send_secret(module, "{\"pin\": \"4711\"}");
    /* No type is known for this one, as it has no operation of the service. */
    world_send_message(module, wire_message("vault", "Kepe",
                                            hop_bytes_of_text("\x1a\x04"
                                                              "4711")));
    world_settle(module);

    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.is_read_only = true;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_LIST_MESSAGES;
    const char *const names[] = {"component.v", "system.exception"};
    for (size_t index = 0; index < HOP_COUNT(names); index++) {
        request.list_messages = list_of(select_from(names[index], ""));
        cr_expect(ask_engine(module->engine, &request)->messages->messages[0]->payload->is_masked);
        request.list_messages->detail = TWOHOP__ADMIN__LIST_MESSAGES__DETAIL__SAVED;
        EXPECT_CONTAINS(refusal_of(ask_engine(module->engine, &request)), "--reveal");
        request.list_messages->reveal = true;
        EXPECT_TEXT(refusal_of(ask_engine(module->engine, &request)), HOP_READ_ONLY_TEXT);
    }
    request.list_messages = list_of(select_from("v", "pin = '4711'"));
    EXPECT_CONTAINS(refusal_of(ask_engine(module->engine, &request)), "sensitive");
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_ACT_ON_MESSAGES;
    request.act_on_messages = order_for(ACTION(DELETE), select_from("v", ""), "");
    EXPECT_TEXT(refusal_of(ask_engine(module->engine, &request)), HOP_READ_ONLY_TEXT);
}

Test(messages, an_operator_removes_a_durable_subscription_that_nobody_consumes) {
    world *module = world_start("topics: {news: {service: probe.Step}}\n");
    session *reader = session_open(module);
    EXPECT_TEXT(session_subscribe(reader, "topic.news", "", "mine"), "");
    EXPECT_CONTAINS(refusal_of(WORLD_ADMIN(module, UNSUBSCRIBE, "mine")), "is being consumed");
    session_close(reader);
    world_send_message(module, job_for("topic.news", "", ""));
    world_run(module);
    EXPECT_TEXT(WORLD_ADMIN(module, GET_ASSEMBLY, NULL)->assembly->subscriptions[0]->topic, "news");

    EXPECT_TEXT(outcome_of(WORLD_ADMIN(module, UNSUBSCRIBE, "mine")), "1");
    world_run(module);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_QUEUED), 0);
    EXPECT_NUMBER(WORLD_ADMIN(module, GET_ASSEMBLY, NULL)->assembly->n_subscriptions, 0);
    EXPECT_TEXT(world_audit(module, ""), "tester unsubscribe subscription.mine with 1 message\n");
}
