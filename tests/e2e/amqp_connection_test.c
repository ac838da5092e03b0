/* Reaching a broker, losing it, and sharing it. */
#include "runtime/base/text.h"
#include "tests/e2e/amqp.h"

#include <unistd.h>

SUITE(amqp_connection);

static bool is_in_state(const char *destination, const char *state) {
    return hop_text_equals(text_at(destination_status(destination), "state"), state);
}

static void expect_outage(const char *url, const char *queue, const char *more, const char *cause) {
    process *engine = start_reader(ONE_LEAF, url, queue, more);
    AWAIT(logged(engine, cause) > 0);
    const char *status = output_of(TWOHOP("status"));
    EXPECT_CONTAINS(status, "export.in is held: ");
    EXPECT_LACKS(status, "sesame");
    EXPECT_LACKS(stop_engine(engine), "sesame");
}

Test(amqp_connection, wrong_address_password_or_queue_is_named) {
    broker_server *broker = broker_shared();
    const char *place = text_of("127.0.0.1:%d", broker->port);
    int silent_port = free_port();
    expect_outage(broker_url(silent_port), "jobs", "",
                  text_of("the broker at 127.0.0.1:%d: nothing answers there", silent_port));
    expect_outage(text_of("amqp://twohop:shut-sesame@%s", place), "jobs", "",
                  "refuses the user \"twohop\" or the password");
    expect_outage(text_of("%s/other", broker->url), "jobs", "", "no virtual host \"other\"");
    expect_outage(broker->url, "absent", "", "has no queue \"absent\" in the virtual host \"/\"");
    expect_outage(broker_url(broker->tls_port), "jobs", "", "write amqps:// if it has TLS");

    const char *mistakes =
        mistakes_of(text_of(ONE_LEAF "%s", amqp_export("amqp://me:open/sesame@host", "jobs", "")));
    EXPECT_CONTAINS(mistakes, "url is not of the form");
    EXPECT_LACKS(mistakes, "sesame");
}

Test(amqp_connection, queue_that_comes_later_and_a_second_address_are_found) {
    broker_server *broker = broker_shared();
    const char *queue = broker_name("late");
    process *engine = start_engine(
        text_of(ONE_LEAF "exports: {in: {target: a, amqp: {url: ['%s', '%s/'], queue: %s}}}\n",
                broker_url(free_port()), broker->url, queue));
    AWAIT(logged(engine, "has no queue") == 1);
    broker_declare(broker, queue, "quorum", 0);
    broker_publish(broker, queue, job_message("found", ""));
    AWAIT(logged(engine, "ran found") == 1);
    cr_expect(is_in_state("export.in", "active"));
}

Test(amqp_connection, tls_checks_both_ends) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    const char *url = text_of("amqps://twohop:" BROKER_PASSWORD "@localhost:%d", broker->tls_port);
    const char *trust = text_of(", ca_file: %s/ca.pem", broker->folder);
    const char *own = text_of(", certificate_file: %s/client.pem, key_file: %s/client.key",
                              broker->folder, broker->folder);
    const char *both = text_of("%s%s", trust, own);
    expect_outage(url, queue, own, "its certificate is not trusted");
    expect_outage(url, queue, trust, "whether the broker wants a certificate_file");
    expect_outage(text_of("amqps://twohop:" BROKER_PASSWORD "@127.0.0.1:%d", broker->tls_port),
                  queue, both, "its certificate is for another host");

    const char *out = broker_queue(broker, "out");
    start_reader(text_of("components: {a: {implementation: relay, references: {next: out}}}\n"
                         "imports: {out: {service: probe.Step, amqp: {url: '%s', queue: %s%s}}}\n",
                         url, out, both),
                 url, queue, both);
    broker_message large = job_message(repeated("x", 300000), "next()");
    large.id = NULL;
    broker_publish(broker, queue, large);
    cr_expect_gt(broker_take(broker, out).size, 300000);
}

#define ROUND 40

typedef struct {
    broker_server *broker;
    process *engine;
    size_t published_count;
} passage;

static void publish_round(passage *self) {
    broker_message messages[ROUND];
    for (size_t index = 0; index < ROUND; index++)
        messages[index] =
            job_message(text_of("n%zu.", self->published_count++), "await(go) next()");
    unlink(scratch_path("go"));
    broker_publish_all(self->broker, "jobs", messages, ROUND);
    AWAIT(count_on("export.in", "in_flight") > 0);
}

static void expect_no_stall(const passage *self, const char *label) {
    write_scratch("go", "");
    AWAIT(is_in_state("import.out", "held"));
    send_jobs("local", 1, label, "");
    AWAIT(logged(self->engine, text_of("ran %s", label)) == 1);
}

Test(amqp_connection, broker_outage_loses_nothing) {
    passage self = {.broker = broker_start()};
    int port = free_port();
    process *relay = start_relay(port, self.broker);
    broker_declare(self.broker, "jobs", "quorum", 0);
    broker_declare(self.broker, "out", "quorum", 0);
    self.engine = start_engine(text_of("retry: {delay: 20ms, max_delay: 200ms}\n"
                                       "workers: {max: 4}\n"
                                       "components: {a: {implementation: relay, references: {next: "
                                       "out}}, b: {implementation: leaf}}\n"
                                       "imports: {out: {service: probe.Step, timeout: 2s, amqp: "
                                       "{url: &url '%s', queue: out, format: json}}}\n"
                                       "exports: {in: {target: a, amqp: {url: *url, queue: jobs, "
                                       "heartbeat: 1s}}, local: {target: b}}\n",
                                       broker_url(port)));

    publish_round(&self);
    broker_kill(self.broker);
    expect_no_stall(&self, "during a restart");
    broker_start_again(self.broker);
    wait_until_idle();

    publish_round(&self);
    broker_control(self.broker, "set_vm_memory_high_watermark 0");
    expect_no_stall(&self, "while it blocks");
    AWAIT(logged(self.engine, "blocks publishers") > 0);
    broker_control(self.broker, "set_vm_memory_high_watermark 0.6");
    wait_until_idle();

    publish_round(&self);
    write_scratch("mute", "");
    expect_no_stall(&self, "on a cut network");
    AWAIT(logged(self.engine, "it does not answer") > 0);
    kill_engine(relay);
    unlink(scratch_path("mute"));
    start_relay(port, self.broker);
    wait_until_idle();

    EXPECT_NUMBER(number_at(module_status(), "failed"), 0);
    EXPECT_NUMBER(count_on("import.out", "completed"), self.published_count);
    const char *bodies = "";
    while (broker_depth(self.broker, "out") > 0)
        bodies = text_of("%s%s", bodies, broker_take(self.broker, "out").body);
    for (size_t number = 0; number < self.published_count; number++)
        EXPECT_CONTAINS(bodies, text_of("n%zu.", number));
}

static process *start_competitor(const char *data) {
    process *engine =
        start_process(WORDS(TWOHOP_COMMAND, "run", text_of("%s.yaml", data), "--data", data));
    AWAIT(logged(engine, "connected to its broker") == 1);
    return engine;
}

Test(amqp_connection, competing_engines_share_a_queue) {
    enum { COUNT = 600 };
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    const char *const names[] = {"one", "two", "three"};
    process *engines[4];
    for (size_t index = 0; index < HOP_COUNT(names); index++) {
        write_scratch(text_of("%s.yaml", names[index]),
                      text_of("module: probe\nlibrary: " PROBE_LIBRARY
                              "\nworkers: {max: 2}\n" A_THEN_ASYNC_B "%s",
                              amqp_export(broker->url, queue, "")));
        engines[index] = start_competitor(names[index]);
    }
    broker_publish_jobs(broker, queue, COUNT, "await(go) nap(5) next()");
    for (size_t index = 0; index < HOP_COUNT(names); index++)
        AWAIT(logged(engines[index], "export.in#1") > 0);
    write_scratch("go", "");
    AWAIT(logged(engines[0], "component.b#1") > 0);
    kill_engine(engines[0]);
    engines[3] = start_competitor(names[0]);

    for (size_t round = 0; round < 2 * HOP_COUNT(names); round++)
        output_of(TWOHOP("wait", "--idle", "--data", names[round % HOP_COUNT(names)]));
    const char *logs = "";
    for (size_t index = 0; index < HOP_COUNT(engines); index++)
        logs = text_of("%s%s", logs, log_of(engines[index]));
    for (size_t number = 0; number < COUNT; number++)
        cr_expect(strstr(logs, text_of("ran %zu component.b", number)) != NULL, "%zu is lost",
                  number);
}

Test(amqp_connection, header_frame_that_a_redelivery_makes_too_large_is_read) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    broker_message large = {.body = "{}", .headers = WORDS("trace", repeated("x", 131030))};
    broker_publish(broker, queue, large);
    broker_publish(broker, queue, job_message("sound", ""));
    process *engine = start_reader(ONE_LEAF, broker->url, queue, "");
    AWAIT(count_on("backout.in", "depth") == 1 || logged(engine, "invalid AMQP data") > 0);
    EXPECT_LACKS(log_of(engine), "invalid AMQP data");
    AWAIT(logged(engine, "ran sound") == 1);
}

Test(amqp_connection, message_that_ends_its_connection_wears_no_neighbour_out) {
    broker_server *broker = broker_shared();
    const char *queue = broker_queue(broker, "jobs");
    broker_message messages[] = {job_message("poison", ""), job_message("behind", "")};
    broker_publish_all(broker, queue, messages, 2);
    int port = free_port();
    write_scratch("allergic", "");
    start_relay(port, broker);
    process *engine = start_reader(ONE_LEAF, broker_url(port), queue, ", prefetch: 8");
    AWAIT(logged(engine, "connected to its broker") >= 5);
    if (count_of(stop_engine(engine), "ran behind") == 0)
        cr_expect_leq(broker_look(broker, queue, 2), 2);
}

Test(amqp_connection, backlog_of_large_messages_starves_no_heartbeat) {
    enum { COUNT = 60 };
    broker_server *broker = broker_shared();
    const char *queue = broker_declare(broker, broker_name("jobs"), "classic", 0);
    const char *body = text_of("{\"cards\": [%s{}]}", repeated("{},", 40000));
    broker_message messages[COUNT];
    for (size_t index = 0; index < COUNT; index++)
        messages[index] = (broker_message){.body = body, .type = "Keep"};
    broker_publish_all(broker, queue, messages, COUNT);
    process *engine = start_reader("components: {a: {implementation: vault}}\n", broker->url, queue,
                                   ", format: json, prefetch: 100, heartbeat: 1s");
    AWAIT(logged(engine, "ran ") >= COUNT || logged(engine, "connected to its broker") > 1);
    EXPECT_NUMBER(logged(engine, "connected to its broker"), 1);
}

Test(amqp_connection, settings_that_cannot_work_are_refused) {
    const char *export = amqp_export("amqp://a", "x", ", heartbeat: 10m, backout_queue: x");
    const char *mistakes = mistakes_of(text_of(ONE_LEAF "%s", export));
    EXPECT_CONTAINS(mistakes, "heartbeat: make it at most 1m");
    EXPECT_CONTAINS(mistakes, "backout_queue is the export's own queue");
}
