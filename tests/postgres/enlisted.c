#include "tests/postgres/enlisted.h"

enlisted enlisted_open(const char *limit) {
    const char **settings = HOP_NEW_ARRAY(test_arena(), const char *, 2);
    settings[0] = limit;
    enlisted self = {.server = database_start(settings)};
    run_sql(self.server->url, "create database postgres2");
    self.urls[ONE] = self.server->url;
    self.urls[TWO] = text_of("%s2", self.server->url);
    for (int database = ONE; database < DATABASE_COUNT; database++) {
        run_sql(self.urls[database], "create table rows (text text)");
        self.relays[database] = commit_relay_start(self.server);
    }
    self.setting = text_of("databases: {one: '%s', two: '%s2'}\n",
                           commit_relay_url(self.relays[ONE]), commit_relay_url(self.relays[TWO]));
    return self;
}

enlisted enlisted_start(const char *descriptor) {
    enlisted self = enlisted_open(PREPARED_TRANSACTIONS);
    self.engine = start_engine(text_of("%s%s", self.setting, descriptor));
    return self;
}

const char *rows_in(const enlisted *self, int database) {
    return run_sql(self->urls[database], "select string_agg(text, ' ' order by text) from rows");
}

void send_until_held(const enlisted *self, int database, const char *mark, commit_mishap mishap,
                     const char *job) {
    commit_relay_spoil(self->relays[database], mark, mishap, false);
    send_lines(job);
    AWAIT(commit_relay_has_spoilt(self->relays[database]));
}
