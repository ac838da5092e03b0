/* The credit sample on RabbitMQ and PostgreSQL. */
#include "tests/e2e/amqp.h"
#include "tests/support/database.h"

#include <stdlib.h>
#include <unistd.h>

SUITE(servers_sample);

static broker_message application(const char *name, const char *drill) {
    return (broker_message){
        .body =
            text_of("{\"id\": \"E-2\", \"first_name\": \"%s\", \"amount\": 2500%s}", name, drill),
        .id = name};
}

Test(servers_sample, credit_sample_runs_on_a_broker_and_a_database) {
    broker_server *broker = broker_shared();
    broker_declare(broker, "applications", "quorum", 0);
    broker_declare(broker, "scores", "quorum", 0);
    const char *answers = broker_queue(broker, "answers");
    const char *shared = shared_database_url("credit");
    const char *database = shared != NULL ? shared : database_start(NULL)->url;
    setenv("AMQP_URL", broker->url, true);
    setenv("DATABASE_URL", database, true);
    setenv("CREDIT_CONSOLE", text_of("127.0.0.1:%d", free_port()), true);
    process *engine = start_process(
        WORDS(TWOHOP_COMMAND, "run", BUILD_DIR "/samples/credit-service/servers.yaml"));
    output_of(TWOHOP("wait", "--ready"));

    broker_publish(broker, "applications", application("Sound", ""));
    broker_publish(broker, "applications",
                   application("Crashing", ", \"should_segfault\": \"SCORING\""));
    broker_publish(broker, "scores",
                   (broker_message){.body = "{\"id\": \"E-2\"}", .reply_to = answers});
    EXPECT_TEXT(broker_take(broker, answers).type, "credit.Rating");
    wait_until_idle();
    EXPECT_NUMBER(count_on("component.approval", "completed"), 1);
    const json_t *event = only_event();
    EXPECT_TEXT(text_at(event, "reason"), "crash");

    output_of(TWOHOP("failed", "resubmit", text_at(event, "id"), "--set", "should_segfault=NONE"));
    wait_until_idle();
    EXPECT_NUMBER(count_on("component.approval", "completed"), 2);
    stop_engine(engine);
    cr_expect_neq(access(scratch_path(".twohop/store.mdb"), F_OK), 0);
}
