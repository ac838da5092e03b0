/* A store in PostgreSQL, with an engine and its standby: SIGKILL for either of those, for the
 * database or for one of its connections, at any moment. */
#include "tests/crash/load.h"
#include "tests/support/database.h"
#include "tests/support/module.h"

#include <signal.h>

SUITE(database_kills);

#define ROUND_COUNT 3

typedef struct {
    const char *data;
    const char *endpoint;
    const char *descriptor;
} site;

typedef struct {
    database_server *server;
    load *load;
    site sites[2];
    size_t active; /* The site of the load's engine. The standby has the other. */
    process *standby;
} storm;

static void start_the_standby(storm *self) {
    const site *other = &self->sites[1 - self->active];
    self->standby = start_standby(other->data, other->descriptor);
}

static void kill_the_database(storm *self) {
    database_kill(self->server);
    database_start_again(self->server);
}

static void end_connections(storm *self) {
    for (size_t count = 0; count < 5; count++) {
        run_sql(self->server->url, "select pg_terminate_backend(pid) from pg_stat_activity "
                                   "where application_name = 'twohop'");
        load_await_progress(self->load);
    }
}

static void kill_the_engine(storm *self) {
    kill_engine(self->load->engine);
    await_takeover(self->standby);
    self->load->engine = self->standby;
    self->active = 1 - self->active;
    start_the_standby(self);
}

static storm start_storm(void) {
    storm self = {.server = database_start(NULL),
                  .sites = {{.data = ".twohop"}, {.data = "standby"}}};
    for (size_t index = 0; index < HOP_COUNT(self.sites); index++) {
        site *next = &self.sites[index];
        next->endpoint = text_of("tcp://127.0.0.1:%d", free_port());
        next->descriptor =
            text_of("%s%s", store_in(self.server->url), load_descriptor(next->endpoint));
    }
    self.load = load_start_on(start_engine(self.sites[0].descriptor),
                              text_of("%s,%s", self.sites[0].endpoint, self.sites[1].endpoint));
    start_the_standby(&self);
    return self;
}

Test(database_kills, database_and_engine_kills_lose_nothing) {
    static void (*const faults[])(storm *) = {kill_the_database, end_connections, kill_the_engine};
    storm self = start_storm();
    for (size_t round = 0; round < ROUND_COUNT; round++) {
        size_t first = load_draw(self.load, HOP_COUNT(faults));
        for (size_t count = 0; count < HOP_COUNT(faults); count++) {
            load_await_progress(self.load);
            faults[(first + count) % HOP_COUNT(faults)](&self);
        }
    }
    load_await_progress(self.load);
    load_stop_producers(self.load);

    /* The audit looks into the first site. */
    stop_engine(self.standby);
    kill_engine(self.load->engine);
    self.load->engine = start_engine(NULL);
    expect_clean_audit(load_audit(self.load), "database-kills", ROUND_COUNT * HOP_COUNT(faults));
}
