/* The engine as the coordinator of its handlers' database transactions, for whoever speaks to the
 * databases on its behalf. They are named by their index in the assembly. */
#pragma once

#include "runtime/base/branch_name.h"
#include "runtime/engine/engine.h"

typedef enum { HOP_SURVEY, HOP_COMMIT_BRANCH, HOP_ROLL_BACK_BRANCH } hop_database_verb;

typedef struct {
    hop_database_verb verb;
    size_t database;
    hop_branch_name branch; /* A survey has none. */
} hop_database_order;

typedef struct {
    hop_database_order order;
    const char *failure; /* Why it may not have been carried out, or NULL. */
    bool was_gone;       /* The branch was not there when this order first came to it. */
    /* What a survey has found: the prepared branches of any store, and how many the server allows.
     */
    const hop_branch_name *prepared;
    size_t prepared_count;
    uint64_t prepared_limit;
} hop_database_report;

typedef struct {
    /* Does not block. Each order gets one report, but not from within this call. */
    void (*order)(void *self, hop_database_order order);
    void *self;
} hop_databases;

/* Only for a module that has some. Recovery begins after the next turn. */
void hop_engine_attach_databases(hop_engine *engine, hop_databases databases);

/* Between turns. */
void hop_engine_hear_database(hop_engine *engine, const hop_database_report *report);

/* The store and the epoch that the branches of this run are to be named by. */
hop_branch_name hop_engine_branch_origin(const hop_engine *engine);

/* Whether stopping now might leave a branch prepared in a database that answers. */
bool hop_engine_awaits_databases(const hop_engine *engine);

/* Whether a commit has been ordered, and has no report yet. */
bool hop_engine_expects_commits(const hop_engine *engine);
