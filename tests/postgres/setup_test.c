/* Mistakes in setting a database up, and what becomes of its password. */
#include "tests/postgres/probe_store.h"

#include <stdlib.h>

SUITE(database_setup);

#define SUPERUSER "postgres:" DATABASE_PASSWORD

static void expect_refusal(const char *url, const char *cause, const char *advice) {
    const char *errors = refusal_to_run(module_in(url), ".twohop");
    EXPECT_CONTAINS(errors, cause);
    EXPECT_CONTAINS(errors, advice);
    EXPECT_LACKS(errors, "sesame");
    EXPECT_NUMBER(count_of(errors, "\n"), 1);
}

Test(database_setup, wrong_address_password_or_database_is_named) {
    const database_server *server = database_start(NULL);
    int port = server->port;
    int closed_port = free_port();
    expect_refusal(database_url(SUPERUSER, closed_port, "postgres"),
                   text_of("at 127.0.0.1:%d: Connection refused", closed_port),
                   "Check the host and the port");
    expect_refusal(database_url("postgres:shut-sesame", port, "postgres"),
                   "password authentication failed", "Check the user and the password");
    expect_refusal(database_url("postgres", port, "postgres"), "no password", "PGPASSWORD");
    expect_refusal(database_url(SUPERUSER, port, "nowhere"), "\"nowhere\" does not exist",
                   "Create that database");
    expect_refusal(text_of("%s?sslmode=require", server->url), "does not support SSL", "sslmode");
    expect_refusal(text_of("%s?sslmode=bad", server->url), "sslmode", "Correct that parameter");
    expect_refusal(text_of("%s?connect_timeout=x", server->url), "connect_timeout",
                   "Correct that parameter");

    run_sql(server->url, "create database frozen");
    run_sql(server->url, "alter database frozen set default_transaction_read_only = on");
    expect_refusal(database_url(SUPERUSER, port, "frozen"), "read-only", "Name the primary");
}

Test(database_setup, missing_right_is_named_with_its_cure) {
    const database_server *server = database_start(NULL);
    const char *url = database_url("clerk:sesame", server->port, "postgres");
    run_sql(server->url, "create user clerk password 'sesame';"
                         "revoke connect on database postgres from public");
    expect_refusal(url, "permission denied for database", "Grant the user CONNECT");
    run_sql(server->url, "grant connect on database postgres to clerk");

    const char *cure = "create schema \"twohop_probe\" authorization \"clerk\"";
    expect_refusal(url, "no permission to create a schema", cure);
    run_sql(server->url, "%s", cure);
    stop_engine(start_engine(NULL));

    run_sql(server->url, "create user guest password 'sesame';"
                         "grant connect on database postgres to guest");
    cure = "grant all on schema \"twohop_probe\" to \"guest\"; "
           "grant all on all tables in schema \"twohop_probe\" to \"guest\"";
    expect_refusal(database_url("guest:sesame", server->port, "postgres"), "no permission to work",
                   cure);
    run_sql(server->url, "%s", cure);
    stop_engine(start_engine(NULL));
}

/* A constraint sees the settings under which the engine commits. */
Test(database_setup, settings_that_lose_commits_are_overridden_or_refused) {
    database_server *server = database_start(WORDS("synchronous_commit=off"));
    process *engine = start_engine(module_in(server->url));
    run_sql(server->url, "alter table twohop_probe.records add constraint is_synced "
                         "check (current_setting('synchronous_commit') = 'on') not valid");
    output_of(TWOHOP("send", "in", "Run", job_line("", ""), "--timeout", "5s"));
    stop_engine(engine);

    run_sql(server->url, "alter table twohop_probe.records set unlogged");
    expect_refusal(server->url, "unlogged table", "set logged");
    run_sql(server->url, "alter table twohop_probe.records set logged;"
                         "update twohop_probe.control set layout = 99");
    expect_refusal(server->url, "has layout 99", "Run the newer release");

    database_stop(server);
    server->settings = WORDS("fsync=off");
    database_start_again(server);
    expect_refusal(server->url, "has fsync off", "fsync = on");
}

Test(database_setup, malformed_url_is_a_mistake_that_quotes_nothing) {
    static const char *const urls[] = {
        "",
        "sesame",
        "mysql://clerk:sesame@127.0.0.1/shop",
        "postgresql://clerk:sesame%zz@127.0.0.1/shop",
        "postgresql://clerk:open@sesame@127.0.0.1/shop",
        "postgresql://clerk:sesame/open@127.0.0.1/shop",
        "postgresql://clerk:1/sesame@127.0.0.1/shop",
        "postgresql://127.0.0.1/shop?pasword=sesame",
    };
    for (size_t index = 0; index < HOP_COUNT(urls); index++) {
        const char *mistakes = mistakes_of(module_in(urls[index]));
        EXPECT_CONTAINS(mistakes, "module.yaml:3:19: postgres");
        EXPECT_LACKS(mistakes, "sesame");
    }
    EXPECT_CONTAINS(mistakes_of("store: {postgres: }\n" PLAIN_MODULE), "postgres");
}

Test(database_setup, password_stays_in_the_environment) {
    const database_server *server = database_start(NULL);
    setenv("DATABASE_URL", server->url, true);
    process *engine = start_engine(module_in("${DATABASE_URL}"));
    send_job("doomed", "reject(no)");
    wait_until_idle();
    EXPECT_LACKS(output_of(TWOHOP("status", "--json")), "sesame");
    EXPECT_LACKS(output_of(run_shell("ls -l /proc/$(pgrep -n -P %d)/fd", engine->pid)), "socket:");
    EXPECT_LACKS(stop_engine(engine), "sesame");
    EXPECT_LACKS(output_of(run_shell("cat .twohop/*")), "sesame");

    /* Looking raises no epoch, so it could not depose an engine that is cut off. */
    EXPECT_NUMBER(number_at(module_status(), "failed"), 1);
    EXPECT_TEXT(control_of(server, "epoch"), "1");
    output_of(TWOHOP("failed", "discard", "--all"));

    /* The variable now names another database, which is not the store's. */
    setenv("DATABASE_URL", database_url(SUPERUSER, server->port, "template1"), true);
    EXPECT_CONTAINS(errors_of(TWOHOP("status"), 1), "no password supplied");
    setenv("PGPASSWORD", DATABASE_PASSWORD, true);
    EXPECT_NUMBER(number_at(module_status(), "failed"), 0);
}

Test(database_setup, quota_makes_producers_wait) {
    const database_server *server = database_start(NULL);
    start_engine(text_of("store: {postgres: '%s', quota: 1MiB}\n" PLAIN_MODULE, server->url));
    output_of(TWOHOP("pause", "export.in"));
    const char *job = job_line(repeated("x", 1000), "");
    EXPECT_CONTAINS(
        errors_of(TWOHOP("send", "in", "Run", job, "--repeat", "2000", "--timeout", "1s"), 1),
        "store.quota of 1MiB");
    int64_t depth = number_at(destination_status("export.in"), "depth");
    cr_expect(depth > 600 && depth < 900, "%ld", (long)depth);
    output_of(TWOHOP("resume", "--all"));
    output_of(TWOHOP("send", "in", "Run", job, "--repeat", "1000"));
}

/* The message is larger than any buffer on its way, in both directions. */
Test(database_setup, connection_may_use_tls_and_name_several_hosts) {
    database_server *server = database_start(NULL);
    database_stop(server);
    output_of(run_shell("cd '%s' && openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 "
                        "-nodes -subj /CN=127.0.0.1 -keyout server.key -out server.crt && "
                        "chown --reference=. server.key",
                        server->folder));
    server->settings = WORDS("ssl=on");
    database_start_again(server);
    const char *url =
        text_of("postgresql://" SUPERUSER "@127.0.0.1:%d,127.0.0.1:%d/postgres?sslmode=verify-full",
                free_port(), server->port);
    expect_refusal(text_of("%s&sslrootcert=missing.crt", url), "root certificate", "Check sslmode");

    process *engine =
        start_engine(module_in(text_of("%s&sslrootcert=%s/server.crt", url, server->folder)));
    output_of(TWOHOP("send", "queue.kept", "Run", "--file",
                     write_scratch("large", job_line(repeated("x", 8000000), ""))));
    stop_engine(engine);
    EXPECT_CONTAINS(output_of(TWOHOP("verify")), "1 message");
}

Test(database_setup, directory_keeps_to_its_store) {
    const database_server *server = database_start(NULL);
    run_sql(server->url, "create database other");
    const char *other = module_in(database_url(SUPERUSER, server->port, "other"));
    const char *news = "has a new, empty store in database";
    EXPECT_CONTAINS(stop_engine(start_engine(module_in(server->url))), news);
    EXPECT_LACKS(stop_engine(start_engine(module_in(text_of("%s?sslmode=disable", server->url)))),
                 news);
    stop_engine(start_remote(other));

    EXPECT_CONTAINS(refusal_to_run(other, ".twohop"), "is not the one that this directory");
    output_of(run_shell("rm .twohop/store.postgres"));
    EXPECT_LACKS(stop_engine(start_engine(other)), news);
}

Test(database_setup, server_that_tracks_no_activities_gets_a_warning) {
    const database_server *server = database_start(WORDS("track_activities=off"));
    EXPECT_CONTAINS(stop_engine(start_engine(module_in(server->url))), "has track_activities off");
}

/* A long transaction leaves it with many pages, for good. Making the index is the one scan. */
Test(database_setup, control_table_is_never_scanned) {
    const database_server *server = database_start(NULL);
    process *engine = start_engine(module_in(server->url));
    send_job("any", "");
    stop_engine(engine);
    AWAIT(*run_sql(server->url,
                   "select 1 from pg_stat_activity where application_name = 'twohop'") == '\0');
    EXPECT_TEXT(run_sql(server->url, "select seq_scan <= 1 and n_tup_upd > 1 from "
                                     "pg_stat_user_tables where relname = 'control'"),
                "t");
}
