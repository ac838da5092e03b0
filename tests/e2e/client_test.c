/* <twohop/client.h>, against a real engine. */
#include "runtime/base/clock.h"
#include "tests/e2e/frame_relay.h"
#include "tests/support/descriptors.h"
#include "tests/support/module.h"
#include "twohop/wire.pb-c.h"

#include <signal.h>
#include <twohop/client.h>
#include <zmq.h>

SUITE(client);

static void close_client(void *client) {
    hop_client_close(client);
}

static hop_client *open_client(const char *address, const hop_client_options *options) {
    hop_client *client = NULL;
    hop_client_status status = hop_client_open(&client, address, options);
    at_test_end(close_client, client);
    cr_assert_eq(status, HOP_CLIENT_OK, "%s", hop_client_error(client));
    return client;
}

static hop_client_status send_label(hop_client *client, const char *export_name,
                                    const char *label) {
    const char *job = text_of("\x12%c%s", (char)strlen(label), label);
    return hop_client_send_bytes(client, export_name, "Run", job, strlen(job), NULL);
}

static int64_t completed_count(void) {
    wait_until_idle();
    return number_at(destination_status("export.in"), "completed") +
           number_at(destination_status("component.a"), "completed");
}

Test(client, resend_after_a_lost_confirmation_is_stored_once) {
    process *engine = start_engine(LONE_A(""));
    frame_relay *between = frame_relay_start();
    hop_client *client =
        open_client(frame_relay_endpoint(between), HOP_CLIENT(.window = 8, .timeout_ms = 120000));

    frame_relay_lose(between, LOSE_RECEIPTS, false);
    EXPECT_NUMBER(send_label(client, "in", "stored"), HOP_CLIENT_OK);
    AWAIT(frame_relay_lost_count(between) > 0);
    kill_engine(engine);
    EXPECT_NUMBER(send_label(client, "in", "unstored"), HOP_CLIENT_OK);
    EXPECT_NUMBER(hop_client_confirmed(client), 0);

    engine = start_engine(NULL);
    frame_relay_lose(between, LOSE_NOTHING, false);
    EXPECT_NUMBER(hop_client_flush(client), HOP_CLIENT_OK);
    EXPECT_NUMBER(hop_client_confirmed(client), 2);
    EXPECT_NUMBER(completed_count(), 2);
    stop_engine(engine);
}

Test(client, paced_messages_travel_together_while_the_engine_is_behind) {
    const int message_count = 200;
    process *engine = start_engine(LONE_A(""));
    frame_relay *between = frame_relay_start();
    hop_client *client = open_client(frame_relay_endpoint(between),
                                     HOP_CLIENT(.window = 1024, .timeout_ms = 120000));

    frame_relay_lose(between, LOSE_RECEIPTS, false);
    for (int count = 0; count < message_count; count++) {
        EXPECT_NUMBER(send_label(client, "in", "paced"), HOP_CLIENT_OK);
        hop_system_sleep_ms(1); /* So that they are no burst. */
    }
    AWAIT(completed_count() == message_count);
    cr_expect_lt(frame_relay_lost_count(between),
                 message_count / 2); /* Each batch has had one receipt. */

    frame_relay_lose(between, LOSE_NOTHING, false);
    EXPECT_NUMBER(hop_client_flush(client), HOP_CLIENT_OK);
    EXPECT_NUMBER(completed_count(), message_count);
    stop_engine(engine);
}

Test(client, refused_message_takes_those_behind_it_along) {
    process *engine = start_engine(LONE_A(""));
    hop_client *client = open_client(scratch_path(".twohop"), HOP_CLIENT(.window = 8));
    kill(engine->pid, SIGSTOP); /* So that all three are on their way before the refusal. */
    EXPECT_NUMBER(send_label(client, "in", "before"), HOP_CLIENT_OK);
    EXPECT_NUMBER(send_label(client, "out", "refused"), HOP_CLIENT_OK);
    EXPECT_NUMBER(send_label(client, "in", "behind"), HOP_CLIENT_OK);
    kill(engine->pid, SIGCONT);

    EXPECT_NUMBER(hop_client_flush(client), HOP_CLIENT_REFUSED);
    EXPECT_CONTAINS(hop_client_error(client), "no export \"out\"");
    EXPECT_NUMBER(hop_client_confirmed(client), 1);
    EXPECT_NUMBER(send_label(client, "in", "afresh"), HOP_CLIENT_OK);
    EXPECT_NUMBER(hop_client_flush(client), HOP_CLIENT_OK);
    EXPECT_NUMBER(completed_count(), 2);
    EXPECT_LACKS(stop_engine(engine), "ran behind");
}

Test(client, forgotten_client_is_told_that_the_outcome_is_unknown) {
    keep_store_in_directory();
    process *engine = start_engine(LONE_A(""));
    frame_relay *between = frame_relay_start();
    hop_client *client =
        open_client(frame_relay_endpoint(between), HOP_CLIENT(.window = 8, .timeout_ms = 120000));
    frame_relay_lose(between, LOSE_RECEIPTS, false);
    EXPECT_NUMBER(send_label(client, "in", "doubtful"), HOP_CLIENT_OK);
    AWAIT(frame_relay_lost_count(between) > 0);

    stop_engine(engine);
    output_of(run_shell("rm .twohop/store.mdb*"));
    engine = start_engine(NULL);
    EXPECT_NUMBER(hop_client_flush(client), HOP_CLIENT_OUTCOME_UNKNOWN);
    EXPECT_LACKS(stop_engine(engine), "ran doubtful");
}

Test(client, message_after_an_unknown_outcome_is_not_taken_for_a_duplicate) {
    process *engine = start_engine(LONE_A(""));
    frame_relay *between = frame_relay_start();
    hop_client *client = open_client(frame_relay_endpoint(between), HOP_CLIENT(.timeout_ms = 3000));
    frame_relay_lose(between, LOSE_RECEIPTS, false);
    EXPECT_NUMBER(send_label(client, "in", "doubtful"), HOP_CLIENT_OUTCOME_UNKNOWN);

    frame_relay_lose(between, LOSE_NOTHING, false);
    EXPECT_NUMBER(send_label(client, "in", "next"), HOP_CLIENT_OK);
    EXPECT_NUMBER(completed_count(), 2);
    stop_engine(engine);
}

Test(client, message_in_a_window_leaves_without_a_flush) {
    process *engine = start_engine(LONE_A(""));
    hop_client *client = open_client(scratch_path(".twohop"), HOP_CLIENT(.window = 1024));
    EXPECT_NUMBER(send_label(client, "in", "lone"), HOP_CLIENT_OK);
    AWAIT(logged(engine, "ran lone") == 1);
    AWAIT(hop_client_confirmed(client) == 1);
    stop_engine(engine);
}

Test(client, full_module_makes_the_client_wait) {
    process *engine =
        start_engine("components: {a: {implementation: gate, properties: {key: key}}}\n"
                     "exports: {in: {target: a, max_depth: 2}}\n");
    hop_client *impatient = open_client(scratch_path(".twohop"), HOP_CLIENT(.timeout_ms = 3000));
    EXPECT_NUMBER(send_label(impatient, "in", "one"), HOP_CLIENT_OK);
    EXPECT_NUMBER(send_label(impatient, "in", "two"), HOP_CLIENT_OK);
    hop_client *patient =
        open_client(scratch_path(".twohop"), HOP_CLIENT(.window = 8, .timeout_ms = 120000));
    EXPECT_NUMBER(send_label(patient, "in", "three"), HOP_CLIENT_OK);

    EXPECT_NUMBER(send_label(impatient, "in", "never"), HOP_CLIENT_FULL);
    EXPECT_CONTAINS(hop_client_error(impatient), "export.in is full");
    write_scratch("key", "");
    EXPECT_NUMBER(hop_client_flush(patient), HOP_CLIENT_OK);
    EXPECT_NUMBER(completed_count(), 3);
    stop_engine(engine);
}

Test(client, absent_engine_is_named) {
    hop_client *client = NULL;
    EXPECT_NUMBER(hop_client_open(&client, scratch_path("absent"), HOP_CLIENT(.timeout_ms = 50)),
                  HOP_CLIENT_UNREACHABLE);
    EXPECT_CONTAINS(hop_client_error(client), "no engine answered at ");
    hop_client_close(client);
}
