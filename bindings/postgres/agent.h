/* One connection on which the engine's orders to a database are carried out. It blocks, but never
 * for long once its stop signal is readable. */
#pragma once

#include "bindings/postgres/server.h"
#include "runtime/engine/transactions/databases.h"

#include <sys/queue.h>

/* An order on its way to the database, and back as a report. */
typedef struct hop_commission {
    STAILQ_ENTRY(hop_commission) link;
    hop_database_report report;
    hop_arena arena; /* Of what that points to. */
} hop_commission;

typedef STAILQ_HEAD(hop_commissions, hop_commission) hop_commissions;

void hop_commissions_free(hop_commissions *commissions);

/* Start one with the first two set. */
typedef struct {
    const hop_database_url *url;
    int stop_signal;
    PGconn *connection; /* May be NULL. */
    uint64_t prepared_limit;
} hop_agent;

/* Does nothing if it is connected. It fails as hop_server_connect does. */
HOP_MUST_USE bool hop_agent_connect(hop_agent *agent, hop_error *error);
void hop_agent_disconnect(hop_agent *agent);

/* Fills in the report. */
void hop_agent_carry_out(hop_agent *agent, hop_commission *commission);
