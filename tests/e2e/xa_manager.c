#include "tests/e2e/xa_manager.h"

#include "tests/support/suite.h"

#include <unistd.h>

#define FORMAT 4711
#define ASSERT_XA(call) cr_assert_eq(hop_xa_switch.call, XA_OK, "%s: %s", #call, hop_xa_error())

static void close_switch(void *self) {
    (void)self;
    hop_xa_switch.xa_close_entry("", RMID, TMNOFLAGS);
}

hop_session *open_switch(const char *settings) {
    at_test_end(close_switch, NULL);
    ASSERT_XA(xa_open_entry(text_of("address=%s; %s", scratch_path(".twohop"), settings), RMID,
                            TMNOFLAGS));
    return hop_xa_session(RMID);
}

XID *xid_named(const char *name) {
    XID *xid = HOP_NEW(test_arena(), XID);
    *xid = (XID){.formatID = FORMAT, .gtrid_length = (long)strlen(name), .bqual_length = 1};
    memcpy(xid->data, name, strlen(name) + 1);
    return xid;
}

/* One at a time, so that the scan has to keep its place. */
const char *recovered_names(void) {
    const char *names = "";
    XID xid;
    for (long flags = TMSTARTRSCAN; hop_xa_switch.xa_recover_entry(&xid, 1, RMID, flags) == 1;
         flags = TMNOFLAGS) {
        EXPECT_NUMBER(memcmp(&xid, xid_named(xid.data), sizeof xid), 0);
        names = text_of("%s%s ", names, xid.data);
    }
    ASSERT_XA(xa_recover_entry(NULL, 0, RMID, TMENDRSCAN));
    return names;
}

static const char *run(PGconn *database, const char *statement) {
    PGresult *result = PQexec(database, statement);
    bool has_failed = PQresultStatus(result) == PGRES_FATAL_ERROR;
    const char *field = text_of("%s", PQntuples(result) > 0 ? PQgetvalue(result, 0, 0) : "");
    PQclear(result);
    cr_assert_not(has_failed, "%s", PQerrorMessage(database));
    return field;
}

static const char *decision_of(const char *name) {
    return text_of("%s.commit", name);
}

static bool is_decided(const char *name) {
    return access(scratch_path(decision_of(name)), F_OK) == 0;
}

void manager_begin(PGconn *database, const char *name) {
    run(database, "begin");
    ASSERT_XA(xa_start_entry(xid_named(name), RMID, TMNOFLAGS));
}

void manager_commit(PGconn *database, const char *name, manager_stage last) {
    XID *xid = xid_named(name);
    ASSERT_XA(xa_end_entry(xid, RMID, TMSUCCESS));
    if (last >= MANAGER_PREPARED_ONE)
        ASSERT_XA(xa_prepare_entry(xid, RMID, TMNOFLAGS));
    run(database,
        last >= MANAGER_PREPARED_BOTH ? text_of("prepare transaction '%s'", name) : "rollback");
    if (last >= MANAGER_DECIDED)
        write_scratch(decision_of(name), "");
    if (last >= MANAGER_COMMITTED_ONE)
        run(database, text_of("commit prepared '%s'", name));
    if (last >= MANAGER_DONE)
        ASSERT_XA(xa_commit_entry(xid, RMID, TMNOFLAGS));
}

void manager_recover(PGconn *database) {
    for (const char *name; *(name = run(database, "select gid from pg_prepared_xacts")) != '\0';)
        run(database, text_of("%s prepared '%s'", is_decided(name) ? "commit" : "rollback", name));

    char *rest = text_of("%s", recovered_names());
    for (const char *name; *(name = strsep(&rest, " ")) != '\0';) {
        if (is_decided(name))
            ASSERT_XA(xa_commit_entry(xid_named(name), RMID, TMNOFLAGS));
        else
            ASSERT_XA(xa_rollback_entry(xid_named(name), RMID, TMNOFLAGS));
    }
}
