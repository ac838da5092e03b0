/* Backups of a module under load. */

#include "tests/crash/load.h"
#include "tests/support/descriptors.h"
#include "tests/support/module.h"
#include "tests/support/suite.h"

#include <stdio.h>
#include <twohop/client.h>

SUITE(backup);

Test(backup, backup_restores_whole) {
    load *storm = load_start();
    AWAIT(load_confirmed(storm) > 1000);

    /* The audit will ask for all that was confirmed before the backup began. */
    output_of(run_shell("mkdir counts && cp count-* counts && $TWOHOP backup copy"));
    load_await_progress(storm);
    for (size_t place = 0; place < PRODUCERS_AT_ONCE; place++)
        load_kill_producer(storm, place);
    kill_engine(storm->engine);

    output_of(run_shell(
        "cp counts/* . && mv .twohop ruined && $TWOHOP verify copy && $TWOHOP restore copy"));
    storm->engine = start_engine(NULL);
    expect_clean_audit(load_audit(storm), "backups", 1);
}

static const char *id_in(const char *log, const char *event) {
    const char *line = strstr(log, event);
    cr_assert_not_null(line, "%s", log);
    while (line > log && line[-1] != '\n')
        line--;
    char id[64] = "";
    sscanf(line, "%*s %*s %63s", id);
    return text_of("%s", id);
}

static void close_client(void *client) {
    hop_client_close(client);
}

static hop_client_status send_empty_job(hop_client *client) {
    return hop_client_send_bytes(client, "in", "Run", "", 0, NULL);
}

Test(backup, restored_store_reuses_no_message_or_producer_id) {
    const char *endpoint = text_of("tcp://127.0.0.1:%d", free_port());
    process *engine = start_engine(text_of("listen: {zmq: \"%s\"}\n" LONE_A(""), endpoint));
    hop_client *client = NULL;
    EXPECT_NUMBER(hop_client_open(&client, endpoint, NULL), HOP_CLIENT_OK);
    at_test_end(close_client, client);
    output_of(TWOHOP("backup", "copy"));
    send_job("first", "");
    EXPECT_NUMBER(send_empty_job(client), HOP_CLIENT_OK);
    wait_until_idle();
    const char *first_id = id_in(stop_engine(engine), "ran first");

    output_of(run_shell("rm -r .twohop && $TWOHOP restore copy"));
    engine = start_engine(NULL);
    send_job("second", "");
    /* Its number 2 would be a gap for ever, if the store still knew it as having sent nothing. */
    EXPECT_NUMBER(send_empty_job(client), HOP_CLIENT_OK);
    wait_until_idle();
    cr_expect_str_neq(id_in(stop_engine(engine), "ran second"), first_id);
}

Test(backup, restored_message_is_flagged_as_it_may_have_run_since) {
    process *engine =
        start_engine("components: {a: {implementation: gate, properties: {key: key}}}\n" EXPORT_IN);
    send_job("waiting", "");
    stop_engine(engine);
    output_of(
        run_shell("$TWOHOP backup copy && rm -r .twohop && $TWOHOP restore copy && touch key"));

    engine = start_engine(NULL);
    wait_until_idle();
    EXPECT_CONTAINS(stop_engine(engine), "ran waiting component.a#1*");
}

Test(backup, restore_replaces_no_store) {
    stop_engine(start_engine(LONE_A("")));
    EXPECT_CONTAINS(errors_of(TWOHOP("restore", "nowhere"), 1), "there is no backup in nowhere");
    EXPECT_CONTAINS(errors_of(TWOHOP("backup", ".twohop"), 1), "is a data directory");
    output_of(TWOHOP("backup", "copy"));
    EXPECT_CONTAINS(errors_of(TWOHOP("restore", "copy"), 1), "has a store already");

    output_of(run_shell("truncate -s 12288 copy/backup.mdb"));
    EXPECT_CONTAINS(errors_of(TWOHOP("restore", "copy", "--data", "new"), 1), "truncated");
}

Test(backup, backup_of_another_module_is_not_replaced) {
    stop_engine(start_engine(LONE_A("")));
    output_of(TWOHOP("backup", "copy"));
    EXPECT_CONTAINS(errors_of(TWOHOP("restore", "copy", "--data", "copy"), 1), "holds a backup");

    output_of(run_shell("rm -r .twohop && sed -i 's/^module: .*/module: other/' module.yaml"));
    stop_engine(start_engine(NULL));
    EXPECT_CONTAINS(errors_of(TWOHOP("backup", "copy"), 1), "a backup of module \"probe\"");
}
